import pytest

from kpipe.scienceie.data.brat import Span
from kpipe.scienceie.scoring import candidate_recall, score


def test_the_scorer_on_a_worked_example():
    gold = [[Span(0, 5, "A"), Span(0, 13, "B"), Span(20, 21, "B")], [Span(0, 5, "A")]]
    said = [[Span(0, 5, "A"), Span(0, 5, "B"), Span(0, 13, "A"), Span(6, 13, "B")], []]
    scores = score(said, gold)
    assert (scores["identification_precision"], scores["identification_recall"]) == pytest.approx(
        (2 / 3, 2 / 4)
    )
    assert (scores["typed_f1"], scores["A_f1"], scores["B_f1"]) == pytest.approx((2 / 7, 1 / 2, 0))
    assert (scores["A_hits"], scores["A_misses"], scores["A_false_alarms"]) == (1, 1, 1)


def test_candidate_recall_needs_the_same_offsets_in_the_same_text():
    gold = [[Span(0, 5, "A"), Span(6, 9, "B")], [Span(0, 5, "A"), Span(6, 9, "A")]]
    assert candidate_recall([[(0, 5), (6, 8)], [(6, 9)]], gold) == pytest.approx(
        {"A_candidate_recall": 2 / 3, "B_candidate_recall": 0, "candidate_recall": 2 / 4}
    )
