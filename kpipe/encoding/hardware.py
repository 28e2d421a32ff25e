"""The choice of device and precision, and recovery when the device runs out of memory."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import torch

from kpipe import settings
from kpipe.arrays import Ints
from kpipe.errors import InputError, unknown

T = TypeVar("T")

_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str

    @classmethod
    def detect(cls) -> "Hardware":
        """CUDA in half precision if there is one; else the CPU, in bf16 only if it has it."""
        device = settings.device() or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"KPIPE_DEVICE: torch cannot use {device!r}: {error}") from error
        if device == "cpu":
            features = torch.cpu.get_capabilities()
            has_bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
            fastest = "bfloat16" if has_bf16 else "float32"
        else:
            fastest = "float16"
        precision = settings.precision() or fastest
        if precision not in _PRECISIONS:
            raise unknown("KPIPE_PRECISION", precision, _PRECISIONS)
        return cls(device, precision)

    @property
    def dtype(self) -> torch.dtype:
        return _PRECISIONS[self.precision]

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
