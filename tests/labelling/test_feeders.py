import os
import signal
from concurrent.futures import BrokenExecutor

import pytest

from kpipe.labelling.feeders import map_around_device


def test_errors_come_out_as_themselves_and_a_killed_feeder_is_replaced():
    def before(number):
        if number < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return number, 12 // number

    def fed(*numbers):
        steps = {"before": before, "on_device": str, "after": lambda kept, output: (kept, output)}
        return list(map_around_device(iter(numbers), **steps, n_workers=1, spacy_needs_torch=True))

    with pytest.raises(ZeroDivisionError):
        fed(1, 0, 2)
    with pytest.raises(BrokenExecutor):
        fed(1, -1, 2)
    assert fed(1, 2, 3, 4, 6, 12) == [(1, "12"), (2, "6"), (3, "4"), (4, "3"), (6, "2"), (12, "1")]
