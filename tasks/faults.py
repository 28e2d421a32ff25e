"""Telling a passing fault from a lasting one, and recovering from a broken GPU context."""

import errno
import os
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from kpipe.encoding.memory import is_out_of_memory

RETRY_DELAYS = (1.0, 4.0, 16.0)  # seconds
_PASSING = {errno.EIO, errno.EAGAIN, errno.EBUSY, errno.ESTALE, errno.ETIMEDOUT}


def is_passing(error: BaseException) -> bool:
    """Whether trying again may help.

    Networks, shared file systems and shared GPUs recover, and a killed worker process is replaced.
    Bad input and a full disk do not.
    """
    return (
        isinstance(error, ConnectionError | TimeoutError | MemoryError | BrokenExecutor)
        or (isinstance(error, OSError) and error.errno in _PASSING)
        or is_out_of_memory(error)
    )


@contextmanager
def new_process_after_cuda_error() -> Iterator[None]:
    """After a CUDA error every later call in the process fails, so a Dask worker exits on one.

    Its supervisor (Dask's nanny) starts a new worker, and the scheduler runs the task again
    there, three times at most.
    """
    try:
        yield
    except RuntimeError as error:
        is_cuda_error = any(sign in str(error) for sign in ("CUDA error", "CUBLAS_STATUS", "CUDNN_STATUS"))
        worker = current_worker()
        if is_cuda_error and worker and worker.nanny:
            print(f"Restarting this worker after: {error}", file=sys.stderr, flush=True)
            os._exit(1)
        raise


def current_worker() -> Any:
    """The Dask worker that this code runs on, or None. Asking does not import Dask."""
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].get_worker()
    except ValueError:
        return None
