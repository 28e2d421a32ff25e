from dataclasses import replace

import numpy as np
import pytest

from kpipe.scienceie.data.brat import Span
from kpipe.scienceie.generator.span_scores import SpanScores
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.examples import LabelledCandidates
from kpipe.scienceie.ranking.fitting import fit_ranker
from kpipe.scienceie.ranking.ranker import Ranker
from kpipe.scienceie.recipes import RECIPES


def candidates_of(data, probabilities):
    """The generator proposes "copper wire" with these probabilities, or nothing."""
    n = len(probabilities)
    scores = SpanScores(np.full(n, 4), np.full(n, 6), np.reshape(probabilities, (n, 2)), np.ones(n, bool))
    return Candidates(data.analyse(data.corpus.splits["dev"]), scores, ["generator"])


@pytest.mark.parametrize("gold_type", ["Material", "Process"])
def test_a_rare_type_wins_a_close_call_only_if_dev_bears_that_out(data, tmp_path, gold_type):
    (passage,) = data.corpus.splits["dev"]
    train = [replace(passage, spans=(Span(19, 30, name),)) for name in ["Material"] * 3 + ["Process"]]
    candidates = candidates_of(data, [[0.5, 0.4]])
    dev = LabelledCandidates(candidates, [replace(passage, spans=(Span(19, 30, gold_type),))])
    corpus = replace(data.corpus, splits={"train": train})
    fit_ranker([], [], dev, corpus, RECIPES["fast"].ranker, seed=0).save(tmp_path)
    ranker = Ranker.load(tmp_path)
    assert ranker.predict(candidates).types == [gold_type]
    assert ranker.predict(candidates_of(data, [])).types == []
