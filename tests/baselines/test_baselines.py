import numpy as np
import pytest

import kpipe
from kpipe.baselines.base import pagerank
from kpipe.baselines.sgrank import _closeness


def test_rake_sums_degree_over_frequency():
    # "linear" has degree 5 in 2 mentions; "systems" has degree 3 in 2.
    (found,) = kpipe.load("rake").extract(["linear diophantine equations, linear systems and systems"])
    assert {keyphrase.text: keyphrase.score for keyphrase in found} == pytest.approx(
        {"linear diophantine equations": 2.5 + 3 + 3, "linear systems": 2.5 + 1.5, "systems": 1.5}
    )


def test_pagerank_solves_its_equation():
    one, other, weights = np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([1.0, 2.0, 5.0])
    edges = np.zeros((3, 3))
    edges[one, other] = edges[other, one] = weights
    expected = np.linalg.solve(np.eye(3) - 0.85 * edges / edges.sum(0), np.full(3, 0.15))
    np.testing.assert_allclose(pagerank(one, other, weights, 4), [*expected, 0.15], atol=1e-3)


def test_textrank_favours_the_word_with_most_neighbours():
    text = (
        "We saw a steel bridge, a steel mill, a steel pipe and a garden hose. "
        "We like steel, and we like a hose."
    )
    scores = {found.text: found.score for found in kpipe.load("textrank").extract([text])[0]}
    assert scores["steel"] > scores["hose"]


def test_sgrank_discounts_words_that_only_occur_inside_a_longer_term():
    text = "The wind farm has a crane. The wind farm has a road. The wind farm is new."
    ranked = [found.text for found in kpipe.load("sgrank").extract([text])[0]]
    assert ranked[0] == "wind farm"
    assert ranked.index("crane") < ranked.index("farm")


def test_sgranks_closeness_is_the_sum_over_pairs_of_mentions():
    random = np.random.default_rng(0)
    first, terms = np.sort(random.choice(5000, 700, replace=False)), random.integers(4, size=700)
    distances = np.abs(first[:, None] - first)
    is_near, is_term = distances < 1500, np.eye(4)[terms]
    sums, counts = _closeness(first, terms)
    np.testing.assert_allclose(sums, is_term.T @ (is_near * np.log(1500 / distances.clip(1))) @ is_term)
    np.testing.assert_allclose(counts, is_term.T @ is_near @ is_term)
