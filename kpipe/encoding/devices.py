"""What can be told of the device without loading torch, which takes seconds."""

import ctypes
from importlib.metadata import version

from kpipe import settings


def may_have_gpu() -> bool:
    """False if torch is built for the CPU alone, or for CUDA and there is no driver."""
    if version("torch").endswith("+cpu"):
        return False
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "rocm" in version("torch")
    return True


def runs_on_cpu() -> bool:
    """Whether `Hardware.detect` chooses the CPU.

    Raises:
        InputError: As that does.
    """
    if not (settings.device() or settings.precision() or may_have_gpu()):
        return True
    from kpipe.encoding.hardware import Hardware

    return Hardware.detect().is_cpu
