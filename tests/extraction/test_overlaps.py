from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kpipe.extraction.overlaps import choose_labels, nested_pairs
from kpipe.extraction.spans import Spans

PLACES = st.sets(st.tuples(st.integers(0, 12), st.integers(1, 5)).map(lambda s: (s[0], sum(s)))).map(sorted)


def spans_at(places):
    return Spans(*np.array(places, int).reshape(-1, 2).T)


@given(PLACES)
def test_nested_pairs_match_brute_force(places):
    expected = {
        (i, j) for (i, (a, b)), (j, (c, d)) in permutations(enumerate(places), 2) if a <= c and d <= b
    }
    assert set(zip(*nested_pairs(spans_at(places)), strict=True)) == expected


@given(PLACES, st.randoms())
def test_labels_never_overlap_and_leave_room_for_no_other(places, random):
    phrase_ids = np.array([random.randrange(4) for _ in places], int)
    is_label = choose_labels(spans_at(places), phrase_ids, np.array([0.2, 0.9, 0.5, 0.5])[phrase_ids])
    taken = [word for place, kept in zip(places, is_label, strict=True) if kept for word in range(*place)]
    assert len(taken) == len(set(taken))
    assert all(set(range(*place)) & set(taken) for place in places)


def test_a_better_part_gives_way_only_if_it_also_stands_alone():
    def labels(places, phrase_ids):
        return choose_labels(
            spans_at(places), np.array(phrase_ids), np.array([0.3, 0.8])[phrase_ids]
        ).tolist()

    assert labels([(0, 2), (1, 2), (5, 6)], [0, 1, 1]) == [True, False, True]
    assert labels([(0, 2), (1, 2)], [0, 1]) == [False, True]
