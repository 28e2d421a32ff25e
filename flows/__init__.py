"""Prefect flows: wiring only, one file a flow."""

from importlib import import_module
from typing import Any

import kpipe.tasks  # noqa: F401 (turns Prefect's usage reports off before it is imported)

NAMES = (
    "label-wikipedia",
    "label-documents",
    "train-tagger",
    "train-scienceie",
    "scienceie-tables",
    "evaluate",
    "calibrate-heads",
    "build-all",
)


def load_flow(name: str) -> Any:
    module = name.replace("-", "_")
    return getattr(import_module(f"{__name__}.{module}"), module)
