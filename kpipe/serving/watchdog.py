"""Runs a command until standard input closes, then ends it and all that it started.

The pipe closes however the parent ends, even by `kill -9`, so nothing is left behind.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

_GRACE_SECONDS = 10


def main(command: list[str]) -> int:
    """Run the command, and return its exit status. Processes that outlast SIGTERM get SIGKILL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a worker that inherits "ignore" hangs
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    over = threading.Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=end_after, args=[wait], daemon=True).start()
    over.wait()
    family = psutil.Process().children(recursive=True)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        _, family = psutil.wait_procs(family, _GRACE_SECONDS)
    return child.returncode or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
