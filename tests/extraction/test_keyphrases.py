"""The phrases of `salience`, with its real encoder and the scorer that ships."""

from itertools import pairwise

import pytest

import kpipe
from kpipe.extraction import nesting
from kpipe.languages import ENGLISH

ABSTRACT = (
    "Offshore wind farms feed the power grid through undersea cables. In this paper we study the use of "
    "floating turbines, which let wind farms stand in deep water. Our results show that dynamic power cables "
    "fail sooner in this area. In principle, a better mooring system would halve the number of cable faults."
)


@pytest.fixture(scope="module")
def model():
    return kpipe.load()


def texts_of(model, text, **options):
    return [keyphrase.text for keyphrase in model.extract([text], **options)[0]]


@pytest.mark.parametrize(
    ("text", "term", "pieces"),
    [
        ("The Bank of Canada cut rates. Markets trust the Bank of Canada.", "Bank of Canada", "Bank|Canada"),
        (
            "Crohn's disease inflames the gut. Crohn’s disease has no cure.",
            "Crohn's disease",
            "Crohn|disease",
        ),
        ("She has stage 4 cancer. Drugs for stage 4 cancer are costly.", "stage 4 cancer", "stage|cancer"),
        ("Hepatitis A spreads in food. A vaccine prevents hepatitis A.", "Hepatitis A", "Hepatitis"),
        (
            "We solve the shortest path problem. The shortest path problem is old.",
            "shortest path problem",
            "path",
        ),
        ("Courts guard the rule of law. Trade needs the rule of law.", "rule of law", "law|rule"),
        ("He scored The Empire Strikes Back in London.", "The Empire Strikes Back", "Empire|Back"),
    ],
)
def test_terms_stay_whole(model, text, term, pieces):
    found = texts_of(model, text)
    assert term in found[:3]
    assert not set(pieces.split("|")) & set(found)


def test_it_accepts_the_topics_and_not_the_filler(model):
    accepted = texts_of(model, ABSTRACT, top=None)
    assert {"floating turbines", "mooring system"} <= set(accepted)
    assert not {"paper", "use", "results", "area", "principle", "number"} & set(accepted)


def test_min_score_is_a_cut_off_on_one_list_of_probabilities(model):
    (everything,) = model.extract([ABSTRACT], top=None, min_score=0)
    assert all(0 < keyphrase.score < 1 for keyphrase in everything)
    assert model.extract([ABSTRACT], top=5) == [everything[:5]]
    assert model.extract([ABSTRACT], top=None, min_score=everything[2].score) == [everything[:3]]
    assert len(texts_of(model, ABSTRACT, top=None)) < len(everything) - 5


def test_no_mention_lies_inside_a_better_one_and_labels_never_overlap(model):
    spans = [m[:2] for k in model.extract([ABSTRACT], top=None, min_score=0)[0] for m in k.mentions]
    assert not [(a, b) for i, (a, b) in enumerate(spans) for c, d in spans[:i] if c <= a and b <= d]
    labels = sorted(m[:2] for k in model.extract([ABSTRACT], top=None)[0] for m in k.mentions)
    assert all(earlier[1] < later[0] for earlier, later in pairwise(labels))


def test_max_words_finds_parts_and_exclusion_does_not(model):
    text = "We train a convolutional neural network. The convolutional neural network is small."
    assert "neural network" not in texts_of(model, text)
    assert "neural network" in texts_of(model, text, max_words=2)
    assert "neural network" not in texts_of(model, text, exclude=["convolutional neural networks"])


def test_a_title_is_evidence_and_offsets_stay_in_the_text(model):
    plain, titled, untitled = model.extract(
        [ABSTRACT] * 3, 30, titles=[None, "Anchors for a mooring system", float("nan")]
    )
    before, after = ({k.text: k for k in found}["mooring system"] for found in (plain, titled))
    assert after.score > before.score
    assert after.mentions == before.mentions
    assert "Anchors" not in [keyphrase.text for keyphrase in titled]
    assert (titled.text, [k.text for k in untitled]) == (ABSTRACT, [k.text for k in plain])
    with pytest.raises(kpipe.InputError, match="one title"):
        model.extract([ABSTRACT], titles=[])


def test_the_scorers_that_ship_are_small_files_of_numbers():
    assert sum(path.stat().st_size for path in ENGLISH.scorers) < 1_000_000


def test_an_acronym_does_not_crowd_the_top_beside_its_long_form(model, monkeypatch):
    text = "Chronic kidney disease (CKD) is common after transplants. Chronic kidney disease needs dialysis."
    held_back = dict(keyphrase[:2] for keyphrase in model.extract([text])[0])
    monkeypatch.setattr(nesting, "_ACRONYM_PENALTY", 0)
    free = dict(keyphrase[:2] for keyphrase in model.extract([text])[0])
    assert {phrase for phrase in free if free[phrase] > held_back.get(phrase, 0)} == {"CKD"}
