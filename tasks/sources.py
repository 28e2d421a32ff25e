"""Where a corpus or model comes from, and the name that it gets by default."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kpipe.storage import runs
from kpipe.storage.files import DamagedFileError
from kpipe.storage.names import Names
from kpipe.system.progress import printable
from kpipe.system.urls import hide_credentials, is_url

SAMPLE = "sample"
_GLOB_CHARACTER = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Source:
    """What a name stands for from run to run, however its content changes.

    Attributes:
        location: An absolute path or glob, a URL, a built-in source, or the names of corpora.
        default_name: The name of what is made from it, unless the user gives one.
        is_certain: False if `location` is a relative path, taken from a folder that may be the wrong one.
    """

    location: str
    default_name: str
    is_certain: bool = True

    @classmethod
    def of_files(cls, source: str) -> "Source":
        """A file, a folder, a glob or a URL, which is kept without its credentials."""
        if is_url(source):
            location = printable(hide_credentials(source)).rstrip("/")
            return cls(location, _name_after(location))
        return cls(printable(str(Path(source).expanduser().resolve())), _name_after(source))

    @classmethod
    def of_wiki(cls, source: str) -> "Source":
        """The `source` of `label-wikipedia`."""
        if source in (SAMPLE, "random"):
            return cls(source, source)
        is_wikis_name = re.fullmatch(r"[a-z_]+", source) and not Path(source).exists()
        return cls(source, source) if is_wikis_name else cls.of_files(source)

    @classmethod
    def of_corpora(cls, corpora: list[str]) -> "Source":
        """The corpora that a tagger learns from."""
        return cls(" and ".join(f"the corpus {corpus!r}" for corpus in corpora), "-".join(corpora))

    @classmethod
    def of_gold(cls, dataset: str) -> "Source":
        """The `dataset` of `train-labeller`. Its plain name is left for a tagger of the same file."""
        files = cls.of_files(dataset)
        return cls(files.location, f"{files.default_name}-labeller")

    @classmethod
    def of_gold_for(cls, corpus: str) -> "Source":
        """The gold with which `build-documents` labels a corpus, in whichever file."""
        return cls(f"the gold of the corpus {corpus!r}", f"{corpus}-labeller")

    @classmethod
    def of_brat(cls, data: str | None) -> "Source":
        """The `data` of `train-scienceie`."""
        return cls(cls.of_files(data).location if data else "ScienceIE 2017", "scienceie")


def source_of(names: Names, name: str) -> Source | None:
    """Where the name's current build or model came from, or None if the store cannot tell.

    Where the pointer does not say, as in stores of format 1, the records of the runs do.
    """
    run_id = None
    with suppress(DamagedFileError):
        if location := names.entries(name)[-1].source:
            return Source(location, name)
        run_id = names.history(name)[-1].manifest.run_id
    for run in reversed(runs.read_runs(names.store)):
        space, given_name, source = _made_by(run)
        if source and space == names.space:
            named_it = run.state == "completed" and (given_name or source.default_name) == name
            if run.run_id == run_id or (run_id is None and named_it):
                return source
    return None


def _made_by(run: runs.Run) -> tuple[str | None, str | None, Source | None]:
    """The space of what a run named, the name that its user gave, and its source."""
    parameters = run.parameters
    if run.flow == "train-tagger" and "corpus" in parameters:
        return "model", parameters.get("name"), Source.of_corpora(parameters["corpus"])
    if run.flow == "train-scienceie":
        return "model", parameters.get("name"), Source.of_brat(parameters.get("data"))
    if run.flow not in ("label-documents", "label-wikipedia") or "source" not in parameters:
        return None, None, None
    given = str(parameters["source"])
    source = Source.of_wiki(given) if run.flow == "label-wikipedia" else Source.of_files(given)
    if source.location != given and not is_url(given) and not Path(given).expanduser().is_absolute():
        if run.folder:
            source = Source.of_files(str(Path(run.folder, given)))
        else:
            source = Source(source.location, source.default_name, is_certain=False)
    return "corpus", parameters.get("corpus"), source


def _name_after(source: str) -> str:
    """`dumps/enwiki-2022-07.xml.bz2` as `enwiki-2022-07`; a glob as its last plain part."""
    plain = source if Path(source).exists() else _GLOB_CHARACTER.split(source)[0]
    stem = re.sub(r"(\.[A-Za-z][\w-]*)+$", "", Path(plain).expanduser().resolve().name)
    return re.sub(r"[^A-Za-z0-9._-]+", "-", stem).strip("._-")[:100] or "corpus"
