"""The choice of device, precision and kernels."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from kpipe import settings
from kpipe.errors import InputError, unknown
from kpipe.system.parallel import n_cores

# The type of a network's values. In int8, only the products of its linear layers are rounded.
_PRECISIONS = {
    "float32": torch.float32,
    "bfloat16": torch.bfloat16,
    "float16": torch.float16,
    "int8": torch.float32,
}
_kernel_choice = threading.RLock()


@dataclass(frozen=True)
class Hardware:
    """Where a network runs.

    Attributes:
        device: A torch device, such as `cpu` or `cuda:1`.
        precision: `float32`, `bfloat16`, `float16` or `int8`.
    """

    device: str
    precision: str

    @classmethod
    def detect(cls, *, int8: bool = False) -> "Hardware":
        """CUDA in half precision if there is one; else the CPU, in bf16 only if it has it.

        A model that is known to keep its results in `int8` gets that on other x86 CPUs, where it is faster.

        Raises:
            InputError: If `KPIPE_DEVICE` or `KPIPE_PRECISION` asks for what this machine cannot do.
        """
        device = settings.device() or ("cuda" if n_usable_gpus() else "cpu")
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"KPIPE_DEVICE: torch cannot use {device!r}: {error}") from error
        if torch.get_num_threads() > n_cores():  # torch does not know of a container's quota
            torch.set_num_threads(n_cores())
        features = torch.cpu.get_capabilities()
        has_int8 = has_onednn(device)
        if device != "cpu":
            fastest = "float16"
        elif features.get("avx512_bf16") or features.get("amx_bf16"):
            fastest = "bfloat16"
        else:
            fastest = "int8" if int8 and has_int8 and not _is_first_zen(features) else "float32"
        precision = settings.precision() or fastest
        if precision not in _PRECISIONS:
            raise unknown("KPIPE_PRECISION", precision, _PRECISIONS)
        if precision == "int8" and not has_int8:
            raise InputError("KPIPE_PRECISION: int8 needs an x86 CPU with AVX2 as the device.")
        return cls(device, precision)

    @property
    def dtype(self) -> torch.dtype:
        """The type of a network's values."""
        return _PRECISIONS[self.precision]

    @property
    def is_half(self) -> bool:
        """Whether those values have 16 bits."""
        return self.dtype.itemsize == 2

    @property
    def is_cpu(self) -> bool:
        """Whether the device is the CPU."""
        return self.device == "cpu"


def has_onednn(device: str) -> bool:
    """Whether a device is an x86 CPU with AVX2, for which torch has oneDNN's kernels."""
    has_avx2 = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))
    return has_avx2 and torch.backends.mkldnn.is_available()


def _is_first_zen(features: Mapping[str, object]) -> bool:
    """AMD's CPUs before Zen 2 multiply integers no faster than floats. They have SSE4a, and no CLWB."""
    return bool(features.get("sse4a")) and not features.get("clwb")


@cache
def n_usable_gpus() -> int:
    """The CUDA GPUs that torch can compute on. It warns, once, if there are GPUs and it can use none."""
    n_present = torch.cuda.device_count()  # asks the driver alone, so counts them under too old a driver
    if n_present and not torch.cuda.is_available():
        logging.getLogger(__name__).warning(
            "Running on the CPU: torch, built for CUDA %s, cannot use this machine's GPU. Update the NVIDIA "
            "driver or install a torch that matches it. KPIPE_DEVICE=cpu hides this warning.",
            torch.version.cuda,
        )
        return 0
    return n_present


@contextmanager
def attention_kernels(device: torch.device) -> Iterator[None]:
    """During the block, attention does not use cuDNN, which builds a graph for each new shape of batch.

    The choice is the whole process's, so on a CUDA device threads take turns.
    """
    if device.type != "cuda":
        yield
        return
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with _kernel_choice, sdpa_kernel(kernels):
        yield
