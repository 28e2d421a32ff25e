"""Importing libraries at less cost."""

import atexit
import gc
import sys
from importlib import import_module

_GPU_LIBRARIES = ("torch", "cupy")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own figure is 700


def collect_garbage_seldom() -> None:
    """Imports make a million objects that last, and looking through them takes a tenth of a short command.

    This changes the whole process, so only kpipe's own may call it.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # so that the interpreter does not look through them as it ends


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
