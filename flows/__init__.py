"""Prefect flows: wiring only, one file a flow."""

from importlib import import_module
from typing import Any

import kpipe.tasks  # noqa: F401 (turns Prefect's usage reports off before it is imported)

NAMES = (
    "label-wikipedia",
    "label-documents",
    "train-labeller",
    "train-tagger",
    "train-scienceie",
    "scienceie-tables",
    "evaluate",
    "calibrate-heads",
    "build-documents",
    "build-all",
)


def load_flow(name: str) -> Any:
    """The Prefect flow with this name, one of `NAMES`. Only now are its libraries imported."""
    module = name.replace("-", "_")
    return getattr(import_module(f"{__name__}.{module}"), module)


def looks_like_json(value: str) -> bool:
    """Whether a value on the command line is a list, a quoted text or null, as Prefect takes them."""
    return value.startswith(("[", '"')) or value == "null"
