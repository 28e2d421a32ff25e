"""Tidying up before a command dies of SIGTERM or SIGHUP."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TIDY_SECONDS = 30


class Terminated(BaseException):
    """Raised in the main thread by a signal, as Ctrl-C raises `KeyboardInterrupt`."""


@contextmanager
def tidy_exit_on_signals() -> Iterator[None]:
    """SIGTERM or SIGHUP unwinds the block, which removes unfinished files, and then kills the process.

    So whoever sent the signal sees a process that died of it. A signal that is being ignored, as under
    `nohup`, stays ignored.
    """
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        if not received:  # a second signal must not cut the tidying short
            received.append(number)
            signal.alarm(_TIDY_SECONDS)  # which kills the process if the tidying hangs
            raise Terminated(f"Stopped by {signal.Signals(number).name}.")

    def die_of_signal() -> None:
        if received:
            signal.signal(received[0], signal.SIG_DFL)
            signal.raise_signal(received[0])

    atexit.register(die_of_signal)  # registered first, so it runs after the libraries' own tidying
    handled = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            sys.exit(128 + received[0])  # whatever the exception: DuckDB, for one, raises its own instead
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def interrupting_on_signals(interrupt: Callable[[], object]) -> Iterator[None]:
    """During the block, Ctrl-C or SIGTERM makes another thread call `interrupt`.

    This is for a DuckDB query, which may never return to Python for the signal's handler to run.
    """
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    def watch() -> None:
        while os.read(reading, 1):
            interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    previous = signal.set_wakeup_fd(writing)
    try:
        yield
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # as DuckDB reports it
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.set_wakeup_fd(previous)
        os.close(writing)
        watcher.join()
        os.close(reading)
