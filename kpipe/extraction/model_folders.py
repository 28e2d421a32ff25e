"""The `config.json` that makes a folder a kpipe model."""

import json
from pathlib import Path
from typing import Any

from kpipe.errors import InputError

# The format in which each kind is written. From 2, a tagger may have a scorer and says its language. From 3,
# a ScienceIE ranker may weigh its types, and may have no forests.
_FORMATS = {"tagger": 2, "labeller": 2, "scienceie": 3}
FORMAT = max(_FORMATS.values())
FITTED_KIND = "labeller"  # what `kpipe.fit` gives
OWN_ENCODER = "encoder"  # the folder in such a model whose config names no encoder


def write_config(folder: Path, kind: str, **fields: object) -> None:
    """Mark a folder as a model of this kind, a key of `TRAINED`, with any settings of its own."""
    config = {"kpipe_model": kind, "format": _FORMATS.get(kind, FORMAT), **fields}
    (folder / "config.json").write_text(json.dumps(config, indent=2), "utf-8")


def read_config(folder: Path) -> dict[str, Any]:
    """What `write_config` wrote.

    Raises:
        InputError: If the folder holds no model, or one of a newer format.
    """
    try:
        config: dict[str, Any] = json.loads((folder / "config.json").read_text("utf-8"))
        version, _ = config["format"], config["kpipe_model"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{folder} is not a kpipe model: it has no config.json of kpipe's.") from error
    if version > FORMAT:
        raise InputError(f"{folder} is a model of format {version}, newer than {FORMAT}: upgrade kpipe.")
    return config


def is_fitted_labeller(folder: Path) -> bool:
    """Whether the folder holds what `kpipe.fit` gives."""
    try:
        return bool(read_config(folder)["kpipe_model"] == FITTED_KIND)
    except InputError:
        return False
