"""Importing libraries at less cost."""

import sys
from importlib import import_module

_GPU_LIBRARIES = ("torch", "cupy")


def import_spacy_alone() -> None:
    """Import spaCy without torch and CuPy, which cost seconds and much memory.

    This process can then run no spaCy pipeline that is built on them, so only kpipe's own may call this.
    """
    hidden = [name for name in _GPU_LIBRARIES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        import_module("spacy")
    finally:
        for name in hidden:
            del sys.modules[name]
