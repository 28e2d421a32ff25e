import numpy as np

from kpipe.extraction.spans import Spans
from kpipe.scienceie.decoding import suppress_overlaps


def test_likely_spans_may_nest_but_never_cross():
    spans = Spans(np.array([0, 1, 2, 0, 9]), np.array([3, 3, 5, 1, 10]))
    is_kept = suppress_overlaps(spans, np.array([0.9, 0.6, 0.8, 0.3, 0.1]), 0.2)
    assert is_kept.tolist() == [True, True, False, False, False]
