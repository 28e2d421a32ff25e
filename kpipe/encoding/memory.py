"""Recovery when a device runs out of memory."""

import logging
from collections.abc import Callable, Iterator
from typing import TypeVar

from kpipe.text.arrays import Ints

T = TypeVar("T")

# Only torch's CUDA allocator has an error of its own. MPS, the driver and cuBLAS raise a RuntimeError.
_SIGNS = ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED")


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an error says that a GPU's memory is full."""
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in _SIGNS)


class MemoryGuard:
    """Halves a batch that does not fit in memory, and keeps later batches as small."""

    def __init__(self) -> None:
        self._fits = float("inf")

    def run(self, work: Callable[[Ints], T], batch: Ints, lengths: Ints) -> Iterator[tuple[Ints, T]]:
        """`work` on the batch, or on parts of it, each given with its result.

        Args:
            work: Takes some of the batch. If memory runs out, it must leave nothing changed.
            batch: Indices into `lengths`.
            lengths: The size of each example.

        Raises:
            RuntimeError: The device's own, if even one example does not fit.
        """
        size = int(lengths[batch].sum())
        if size <= self._fits or len(batch) == 1:
            try:
                result = work(batch)
            except RuntimeError as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
                self._fits = size / 2
                logging.getLogger(__name__).warning("Out of memory: halving the batch.")
            else:
                yield batch, result
                return
            _free_cached_memory()  # outside the handler, whose traceback holds the tensors
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            yield from self.run(work, half, lengths)


def _free_cached_memory() -> None:
    import torch

    torch.cuda.empty_cache()
