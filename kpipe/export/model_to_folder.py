"""A model as the folder that `kpipe.load` reads."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kpipe.storage.artifacts import Artifact


def write(model: "Artifact", folder: Path) -> None:
    """Make `folder`, with the model's files in it."""
    model.copy_to(folder)
