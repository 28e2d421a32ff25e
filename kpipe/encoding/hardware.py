"""The choice of device and precision, and recovery when the device runs out of memory."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import torch

from kpipe import settings
from kpipe.errors import InputError, unknown
from kpipe.system.parallel import n_cores
from kpipe.text.arrays import Ints

T = TypeVar("T")

# The type of a network's values. In int8, only the products of its linear layers are rounded.
_PRECISIONS = {
    "float32": torch.float32,
    "bfloat16": torch.bfloat16,
    "float16": torch.float16,
    "int8": torch.float32,
}


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str

    @classmethod
    def detect(cls, *, int8: bool = False) -> "Hardware":
        """CUDA in half precision if there is one; else the CPU, in bf16 only if it has it.

        A model that is known to keep its results in `int8` gets that on other x86 CPUs.
        """
        device = settings.device() or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"KPIPE_DEVICE: torch cannot use {device!r}: {error}") from error
        if torch.get_num_threads() > n_cores():  # torch does not know of a container's quota
            torch.set_num_threads(n_cores())
        features = torch.cpu.get_capabilities()
        has_int8 = device == "cpu" and features.get("avx2")
        if device != "cpu":
            fastest = "float16"
        elif features.get("avx512_bf16") or features.get("amx_bf16"):
            fastest = "bfloat16"
        else:
            fastest = "int8" if int8 and has_int8 else "float32"
        precision = settings.precision() or fastest
        if precision not in _PRECISIONS:
            raise unknown("KPIPE_PRECISION", precision, _PRECISIONS)
        if precision == "int8" and not has_int8:
            raise InputError("KPIPE_PRECISION: int8 needs an x86 CPU with AVX2 as the device.")
        return cls(device, precision)

    @property
    def dtype(self) -> torch.dtype:
        return _PRECISIONS[self.precision]

    @property
    def is_half(self) -> bool:
        return self.dtype.itemsize == 2

    @property
    def is_cpu(self) -> bool:
        return self.device == "cpu"


class MemoryGuard:
    """Halves a batch that does not fit in memory, and keeps later batches as small."""

    def __init__(self) -> None:
        self._fits = float("inf")

    def run(self, work: Callable[[Ints], T], batch: Ints, lengths: Ints) -> Iterator[tuple[Ints, T]]:
        """`work` on the batch, or on parts of it, each given with its result."""
        size = int(lengths[batch].sum())
        if size <= self._fits or len(batch) == 1:
            try:
                result = work(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._fits = size / 2
                logging.getLogger(__name__).warning("Out of memory: halving the batch.")
            else:
                yield batch, result
                return
            torch.cuda.empty_cache()  # outside the handler, whose traceback holds the tensors
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            yield from self.run(work, half, lengths)
