import numpy as np

from kpipe.scienceie.data.analysis import Analysis
from kpipe.scienceie.generator.span_scores import SpanScores
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.features import features_of


def proposed(texts, data, first, stop):
    scores = SpanScores(np.array(first), np.array(stop), np.ones((len(first), 1)), np.ones(len(first), bool))
    return Candidates(Analysis(texts, data.knowledge), scores, ["generator"])


def test_an_abbreviation_has_no_long_form_in_the_text_before(data):
    assert len(proposed(["copper wire (CW)"], data, [0, 3], [2, 4]).abbreviations[0]) == 1
    assert len(proposed(["copper wire", "(CW)"], data, [0, 3], [2, 4]).abbreviations[0]) == 0


def test_offsets_count_in_each_candidates_own_text(data):
    candidates = proposed(["copper wire", "none", "a laser"], data, [0, 1, 4], [2, 2, 5])
    assert candidates.offsets() == [((0, 11), (7, 11)), (), ((2, 7),)]


def test_a_candidate_gets_the_place_of_its_phrase_in_its_own_text_in_any_inflection(data):
    texts = ["Copper wires bend. We cut a copper wire.", "They bend."]
    candidates = proposed(texts, data, [0, 7, 11], [2, 9, 12])
    plural, singular, verb = features_of(candidates, ["unsupervised", "salience"])
    assert plural.tolist() == singular.tolist()
    assert plural[-1] < 100
    assert verb.tolist() == [100, 100, 100]
