"""Prefect flows: wiring only, one file a flow."""

import kpipe.tasks  # noqa: F401 (turns Prefect's usage reports off before it is imported)

NAMES = (
    "label-wikipedia",
    "label-documents",
    "train-tagger",
    "train-scienceie",
    "scienceie-tables",
    "evaluate",
    "build-all",
    "calibrate-heads",
)
