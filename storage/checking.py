"""Finding all that is missing or damaged in a store."""

from collections.abc import Iterator
from pathlib import Path

from kpipe.storage import runs
from kpipe.storage.artifacts import Artifact
from kpipe.storage.files import DamagedFileError
from kpipe.storage.held import held_files, read_held
from kpipe.storage.names import every_name
from kpipe.storage.needs import ancestry
from kpipe.storage.store import Store
from kpipe.system.progress import counted


def find_faults(store: Store) -> Iterator[str]:
    """A line for each missing or damaged file, which names it and says what mends it.

    Every file of every artefact is hashed. An artefact with a fault is made anew by its flow's next run.
    """
    try:
        store.read_format()
    except DamagedFileError as error:
        yield str(error)
    current = []
    for names, name in every_name(store):
        try:
            current.append(names.history(name)[-1])
        except DamagedFileError as error:
            yield str(error)
    for path in held_files(store):
        try:
            current += [move.artifact(store) for move in read_held(path).moves]
        except DamagedFileError as error:
            yield str(error)
    yield from _artifact_faults(store, needed=ancestry(current))
    for record in runs.damaged_records(store):
        yield f"{record} is damaged. The next run of any flow sets it aside."
    for checkpoint in sorted(store.root.glob("work/*/*.safetensors")):
        if _is_damaged(checkpoint):
            yield f"{checkpoint} is damaged. The next run of its flow trains from the start."


def _artifact_faults(store: Store, needed: set[Artifact]) -> Iterator[str]:
    artifacts = sorted({*store.artifacts(), *needed}, key=lambda artifact: artifact.folder)
    for artifact in counted(artifacts, "Verifying", "artefacts", len(artifacts)):
        for fault in artifact.verify():
            if artifact in needed:
                yield f"{fault}. Run its flow again."
            elif artifact.folder.exists():  # or else `kpipe gc` has just freed it
                yield f"{fault}. No current build or model is known to need it: see `kpipe gc`."


def _is_damaged(checkpoint: Path) -> bool:
    from kpipe.training.checkpoints import read_checkpoint

    try:
        read_checkpoint(checkpoint)
    except FileNotFoundError:  # its training has just ended
        return False
    except ValueError:
        return True
    return False
