"""What every task has in common: its key, skipping, lineage, publishing and retries."""

import dataclasses
import inspect
import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, wraps
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from prefect import Task, runtime
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.store import Derivation, Store
from kpipe.system.hashing import hash_file, hash_json
from kpipe.tasks.changes import unchanged
from kpipe.tasks.faults import RETRY_DELAYS, is_passing, new_process_after_cuda_error
from kpipe.tasks.reuse import is_only_reusing, stop_if_only_reusing

P = ParamSpec("P")
R = TypeVar("R")

_LIBRARIES = (
    "kpipe",
    "torch",
    "transformers",
    "tokenizers",
    "spacy",
    "scikit-learn",
    "duckdb",
    "pyarrow",
    "prefect",
)


@dataclass(frozen=True)
class InputFile:
    """A file from outside the store. A stage that takes it is refused if the file changes."""

    path: Path
    artifact: Artifact = field(repr=False)

    @classmethod
    def of(cls, path: Path) -> "InputFile":
        """Hash the file, and record it in the store as a source."""
        parameters = {"sha256": hash_file(path), "bytes": path.stat().st_size}
        return cls(path.resolve(), _record("file", path.name, parameters))


@dataclass(frozen=True)
class RecordedFiles(Artifact):
    """The artefact of some outside files. A stage that takes it is refused if one of them changes."""

    hashes: dict[Path, str] = field(compare=False, repr=False)


def record_files(name: str, files: dict[str, Path]) -> RecordedFiles:
    """Hash any number of outside files, and record them in the store as one source.

    Args:
        name: What the lineage calls them.
        files: Their paths, by the names that they are known by. The names are keyed too.

    Returns:
        Their artefact, which every stage that reads them must take as an argument.
    """
    hashes = {path: hash_file(path) for path in files.values()}
    digest = hash_json({known_as: hashes[path] for known_as, path in files.items()})
    artifact = _record("files", name, {"sha256": digest, "files": len(files)})
    return RecordedFiles(artifact.root, artifact.kind, artifact.key, hashes)


def for_lineage_only(source: InputFile | Artifact) -> Artifact:
    """A source's plain artefact, for a stage that descends from outside files and does not read them."""
    artifact = source.artifact if isinstance(source, InputFile) else source
    return Artifact(artifact.root, artifact.kind, artifact.key)


def _record(kind: str, name: str, parameters: dict[str, Any]) -> Artifact:
    derivation = Derivation(kind=kind, version=1, parameters=parameters, notes={"name": name}, inputs=[])
    return Store.open().produce(derivation, lambda _: stop_if_only_reusing(), runtime.flow_run.id)


def step(function: Callable[P, R]) -> Task[P, R]:
    """A task that retries passing faults. The store, not Prefect's cache, decides what is done."""
    return _Step(
        function,
        name=function.__name__.replace("_", "-"),
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_DELAYS),
        retry_delay_seconds=list(RETRY_DELAYS),
        retry_condition_fn=_should_retry,
    )


class _Step(Task[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.fn(*args, **kwargs) if is_only_reusing() else super().__call__(*args, **kwargs)


def stage(kind: str, *, version: int) -> Callable[[Callable[Concatenate[Draft, P], None]], Task[P, Artifact]]:
    """Make a task of a function that fills a draft. The task returns the artefact.

    Arguments that are artefacts or input files, or lists of them, are its inputs. The others are its
    parameters: JSON values, dataclasses or lists of them. Of a dataclass, a field with `compare=False`
    is recorded but not keyed, and one with `repr=False` too is neither. A named tuple stands for its
    fields. Raise `version` whenever the same arguments come to give another result.

    The task raises `InputError`, and stores nothing, if an outside file is not as it was when it was hashed.
    """

    def decorate(make: Callable[Concatenate[Draft, P], None]) -> Task[P, Artifact]:
        whole = inspect.signature(make)
        signature = whole.replace(parameters=list(whole.parameters.values())[1:], return_annotation=Artifact)

        @wraps(make)
        def produce(*args: P.args, **kwargs: P.kwargs) -> Artifact:
            def fill(draft: Draft) -> None:
                stop_if_only_reusing()
                draft.environment |= _environment()
                with unchanged(_outside_files(bound.arguments)), new_process_after_cuda_error():
                    make(draft, *args, **kwargs)

            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            derivation = _derivation(kind, version, bound.arguments)
            # A cluster's workers need no setting: the inputs say where the store is.
            store = Store(derivation.inputs[0][1].root) if derivation.inputs else Store.open()
            return store.produce(derivation, fill, runtime.flow_run.id)

        produce.__signature__ = signature  # type: ignore[attr-defined]
        return step(produce)

    return decorate


def keyed_fields(value: Any) -> dict[str, Any]:
    """The part of a dataclass parameter that goes into the key."""
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.compare}


def _noted_fields(value: Any) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.repr and not f.compare}


def _derivation(kind: str, version: int, arguments: dict[str, Any]) -> Derivation:
    inputs: list[tuple[str, Artifact]] = []
    parameters: dict[str, Any] = {}
    notes: dict[str, Any] = {}
    for name, value in _unbundled(arguments):
        values = value if isinstance(value, list) else [value]
        if values and all(isinstance(each, Artifact | InputFile) for each in values):
            inputs += [(name, each if isinstance(each, Artifact) else each.artifact) for each in values]
        elif dataclasses.is_dataclass(value):
            parameters[name], notes[name] = keyed_fields(value), _noted_fields(value)
        elif values and all(map(dataclasses.is_dataclass, values)):
            parameters[name], notes[name] = list(map(keyed_fields, values)), list(map(_noted_fields, values))
        else:
            parameters[name] = value
    return Derivation(kind=kind, version=version, parameters=parameters, notes=notes, inputs=inputs)


def _outside_files(arguments: dict[str, Any]) -> dict[Path, str]:
    """The files that a stage may read from outside the store, with the hashes that are in its key."""
    hashes = {}
    for _, value in _unbundled(arguments):
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, InputFile):
                hashes[each.path] = each.artifact.manifest.argument("sha256", str)
            elif isinstance(each, RecordedFiles):
                hashes |= each.hashes
    return hashes


def _unbundled(arguments: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if hasattr(value, "_asdict"):  # a named tuple
            yield from value._asdict().items()
        else:
            yield name, value


def _should_retry(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.data, Exception) and is_passing(state.data)


@cache
def _environment() -> dict[str, str]:
    import kpipe

    sources = [path for folder in kpipe.__path__ for path in _source_files(Path(folder))]
    return {
        "code": hash_json(sorted(map(hash_file, set(sources))))[:20],
        "python": platform.python_version(),
        **{name: installed_version(name) for name in _LIBRARIES},
    }


def _source_files(folder: Path) -> list[Path]:
    is_package = (folder / "__init__.py").exists()  # or else it is the root of a checkout
    packages = [folder] if is_package else [folder / name for name in ("flows", "tasks", "storage")]
    return [path for package in packages for path in package.rglob("*.py")]
