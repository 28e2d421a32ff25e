import pytest

from kpipe.metrics.at_k import scores_at_k


def test_a_worked_example():
    predicted = [["Neural Networks", "neural network", "a", "b", "c", "graphs", "trees"], ["cats"]]
    gold = [["neural network", "neural networks", "graph", "tree", "absent"], ["dog", "cat"]]
    scores = {metric.metric: metric for metric in scores_at_k("example", predicted, gold)}
    # Once repeats are gone, the top 5 hold 2 + 1 hits among 5 + 1 phrases, against 4 + 2 gold ones.
    assert [scores[f"{name}@5"].value for name in ("precision", "recall", "f1")] == pytest.approx([0.5] * 3)
    assert scores["f1@10"].value == pytest.approx(2 * 4 / (7 + 6))
    assert (scores["precision@5"].low, scores["precision@5"].high) == pytest.approx((2 / 5, 1))
