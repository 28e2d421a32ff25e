"""Settings, each read from an environment variable when it is needed."""

import os
from pathlib import Path

import platformdirs


def store_folder() -> Path:
    """`KPIPE_STORE`: where builds and models are kept."""
    return _folder("KPIPE_STORE", platformdirs.user_data_dir("kpipe"))


def cache_folder() -> Path:
    """`KPIPE_CACHE`: where downloads are kept."""
    return _folder("KPIPE_CACHE", platformdirs.user_cache_dir("kpipe"))


def spacy_pipeline() -> str | None:
    """`KPIPE_SPACY`: an installed spaCy pipeline or a folder, in place of en_core_web_sm."""
    return os.environ.get("KPIPE_SPACY") or None


def device() -> str | None:
    """`KPIPE_DEVICE`: a torch device such as `cpu` or `cuda:1`."""
    return os.environ.get("KPIPE_DEVICE") or None


def precision() -> str | None:
    """`KPIPE_PRECISION`: `float32`, `bfloat16` or `float16`."""
    return os.environ.get("KPIPE_PRECISION") or None


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
