"""Prefect flows: wiring only, one file a flow."""

import kpipe.tasks  # noqa: F401 (turns Prefect's usage reports off before it is imported)

NAMES = ("label-wikipedia", "label-documents", "train-tagger", "evaluate", "calibrate-heads")
