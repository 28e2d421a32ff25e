"""An artefact's manifest: what it holds, and how it was made."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from kpipe.corpus.drops import DropCount
from kpipe.storage.files import from_json
from kpipe.system.hashing import hash_file

if TYPE_CHECKING:
    from kpipe.metrics.records import Metric

T = TypeVar("T")


@dataclass(frozen=True)
class StoredInput:
    """An artefact that another was made from. `role` is the name of the stage's argument."""

    role: str
    kind: str
    key: str
    content: str


@dataclass(frozen=True)
class StoredFile:
    """The size and hash that a file had when it was published."""

    bytes: int
    sha256: str


def describe_files(folder: Path) -> dict[str, StoredFile]:
    """The files in a folder, as a manifest lists them."""
    return {
        path.relative_to(folder).as_posix(): StoredFile(path.stat().st_size, hash_file(path))
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


@dataclass(frozen=True, kw_only=True)
class StoredMetric:
    """A measured figure: a row of the `metrics` view."""

    model: str | None = None  # None for a figure about the model that holds it
    dataset: str
    metric: str
    value: float
    low: float | None = None  # with `high`, the 95% interval
    high: float | None = None
    step: int | None = None  # the epoch or round, for a figure taken during training


def stored_metrics(metrics: Iterable["Metric"], model: str | None = None) -> list[StoredMetric]:
    """The figures as a draft takes them. Give `model` unless they are about the draft itself."""
    return [StoredMetric(model=model, **asdict(metric)) for metric in metrics]


@dataclass(frozen=True, kw_only=True)
class StoredLabeller:
    """What labelled a build. `encoder` is the name it had then, and `revision` stands for its content."""

    method: str
    encoder: str
    revision: str
    heads: str | None
    precision: str
    language: str = "en"  # format 1 had no other
    fitted: str | None = None  # the name of a fitted labeller

    @property
    def name(self) -> str:
        """What the user called it."""
        return self.fitted or self.method


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """An artefact's `manifest.json`. Get it from `Artifact.manifest`."""

    format: int
    key: str
    kind: str
    version: int  # of the stage
    parameters: dict[str, Any]  # the stage's arguments that are in the key
    notes: dict[str, Any]  # those that are recorded only
    inputs: list[StoredInput]
    content: str  # a hash of the key and the files, as they were first published
    files: dict[str, StoredFile]  # by their paths within the artefact's folder
    bytes: int
    counts: dict[str, int]
    drops: list[DropCount]
    metrics: list[StoredMetric]
    environment: dict[str, str]
    run_id: str | None
    created_at: str
    seconds: float
    is_emptied: bool = False  # `kpipe gc` has deleted its files, and it stays for the lineage alone

    def argument(self, name: str, wanted: type[T]) -> T:
        """The stage's argument `name`, as the type `wanted`. A dataclass gets its noted fields too."""
        value = self.parameters[name]
        if isinstance(value, dict):
            value = value | self.notes.get(name, {})
        return from_json(value, wanted)

    @property
    def labeller(self) -> StoredLabeller:
        """What labelled a shard of labels, or a build's commonest language."""
        return self.argument("labeller", StoredLabeller)

    @property
    def labellers(self) -> dict[str, StoredLabeller]:
        """What labelled each of a build's languages, by their codes, the commonest first."""
        others = zip(
            *(each.get("other_labellers", []) for each in (self.parameters, self.notes)), strict=True
        )
        found = [self.labeller, *(from_json(keyed | noted, StoredLabeller) for keyed, noted in others)]
        return {labeller.language: labeller for labeller in found}

    @property
    def is_from_wiki(self) -> bool:
        """Whether a build's texts are the sentences of a MediaWiki dump, and not a user's documents."""
        return self.inputs[0].kind == "sentences"

    @property
    def n_texts(self) -> int:
        """How many texts a corpus's texts or a shard of labels has."""
        return self.counts.get("texts", 0)

    @property
    def n_sentences(self) -> int:
        """How many sentences a build has."""
        return self.counts["sentences"]
