"""Choosing the labellers of a run: one for each language of its texts."""

from pathlib import Path
from typing import NamedTuple

from prefect import runtime

from kpipe import settings
from kpipe.corpus.languages import write_languages
from kpipe.errors import InputError, unknown
from kpipe.extraction.registry import LABELLERS
from kpipe.labelling.spec import LabellerSpec
from kpipe.languages import AUTO, ENGLISH, LANGUAGES, chosen_language
from kpipe.languages.identification import name_of, unread_languages
from kpipe.languages.pipelines import fixed_language
from kpipe.metrics.datasets import Dataset
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.lookup import find_model
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from kpipe.tasks.stages import InputFile, stage, step
from kpipe.tasks.workers import Workers


class Choice(NamedTuple):
    """A labeller as the user named it.

    Attributes:
        name: That name.
        folder: Where it lies, if it is a fitted one.
        stored: Its artefact, for the lineage, if it is a model of the store.
    """

    name: str
    folder: Path | None
    stored: list[Artifact]


class Labellers(NamedTuple):
    """What labels a corpus.

    Attributes:
        labeller: That of its commonest language.
        other_labellers: Those of its other languages.
        languages: The artefact from `identify_languages`. With none, `labeller` labels every text.
    """

    labeller: LabellerSpec
    other_labellers: list[LabellerSpec] = []  # noqa: RUF012 (never changed)
    languages: list[Artifact] = []  # noqa: RUF012

    @property
    def specs(self) -> list[LabellerSpec]:
        """All the labellers."""
        return [self.labeller, *self.other_labellers]

    @property
    def languages_file(self) -> Path | None:
        """The file with each text's language, if they were identified."""
        return self.languages[0].files()[0] if self.languages else None

    def unread(self) -> dict[str, int]:
        """By language, the number of documents that none of them reads."""
        counts = self.languages[0].manifest.counts if self.languages else {}
        return {code: n for code, n in counts.items() if all(spec.language != code for spec in self.specs)}


@step
def find_labeller(name: str) -> Choice:
    """A built-in labeller, or a fitted one by its name or folder. It is kept until this run completes.

    Raises:
        InputError: If the name is unknown.
    """
    trained = Names(Store.open(), "model").all()
    if name not in (*LABELLERS, *trained) and not Path(name).expanduser().is_dir():
        raise unknown(
            "labeller", name, LABELLERS, "Or give a model from train-labeller, by its name or folder."
        )
    found = find_model(name)
    if isinstance(found, str):
        return Choice(name, None, [])
    if isinstance(found, Artifact):
        Store(found.root).pin(runtime.flow_run.id, [found.key])
        return Choice(name, found.folder, [found])
    return Choice(found.name, found, [])


@step
def choose_labeller(
    choice: Choice, encoder: str | None, heads: str | None, pipeline: str | None, language: str = AUTO
) -> LabellerSpec:
    """Settle the labeller's settings. Run it on a worker, whose hardware decides the shards' size.

    With `auto` for the `language`, a fitted labeller has its own, and a built-in one English.

    Raises:
        InputError: If a fitted labeller is given an encoder, heads or another language.
    """
    if choice.folder is None:
        return LabellerSpec.resolve(
            choice.name, encoder, heads, pipeline, chosen_language(language) or ENGLISH
        )
    if encoder or heads:
        raise InputError(f"The fitted labeller {choice.name!r} has its own `encoder` and `heads`.")
    spec = LabellerSpec.of_fitted(choice.folder, choice.name, pipeline)
    if language not in (AUTO, spec.language):
        raise InputError(
            f"The labeller {choice.name!r} reads {name_of(spec.language)}, not {name_of(language)}."
        )
    return spec


@stage("languages", version=1)
def identify_languages(draft: Draft, documents: Artifact, default: str, known: list[str]) -> None:
    """Tell each document's language. `default` is for where nothing tells, and `known` are kpipe's own."""
    draft.counts = write_languages(documents.files(), default, draft.folder / "languages.parquet")


def choose_labellers(
    pool: Workers, choice: Choice, encoder: str | None, heads: str | None, documents: Artifact, language: str
) -> Labellers:
    """`choose_labeller` for each language of the documents that the labeller reads.

    Args:
        pool: Where they will be labelled.
        choice: As for `choose_labeller`, like `encoder` and `heads`.
        documents: A user's documents.
        language: The code of the one that all are in, or `auto`.

    Raises:
        InputError: If no document is in such a language.
    """

    def choose(code: str) -> LabellerSpec:
        return pool.run(choose_labeller, choice, encoder, heads, settings.spacy_pipeline(), code)

    if fixed := fixed_language(language):
        return Labellers(choose(fixed.code))
    readable = [choose(AUTO).language] if choice.folder else LANGUAGES
    identified = identify_languages(documents, readable[0] if choice.folder else ENGLISH.code, LANGUAGES)
    counts = identified.manifest.counts
    codes = sorted(counts.keys() & set(readable), key=lambda code: (-counts[code], code))
    if not codes:
        raise unread_languages("Of the documents", counts, readable)
    main, *others = map(choose, codes)
    return Labellers(main, others, [identified])


@step
def language_of_gold(dataset: InputFile, text_column: str | None, language: str) -> str:
    """The code of the language to fit: that of the option `language`, or else the dataset's commonest."""
    return (fixed_language(language) or Dataset.read(dataset.path, text_column).language()).code
