"""Prefect tasks. Each resolves its inputs, calls the library and publishes an artefact."""

import os

# Prefect and Hugging Face read these when they are imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
