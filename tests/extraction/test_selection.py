import pytest

import kpipe

TEXT = (
    "Neural networks learn. Deep neural networks beat shallow neural networks. Neural networks need "
    "data. A garden hose needs water."
)


def phrases(**options):
    return [keyphrase.text for keyphrase in kpipe.load("noun-phrases").extract([TEXT], **options)[0]]


def test_top_and_length():
    assert phrases(top=1) == ["Neural networks"]
    assert set(phrases(max_words=1)) == {"data", "water"}
    assert set(phrases(min_words=3)) == {"Deep neural networks", "shallow neural networks"}


def test_exclusion_ignores_case_and_inflection_and_refills_the_top():
    assert phrases(top=1, exclude=["NEURAL NETWORK"]) == phrases(top=2)[1:]


def test_diversity_holds_back_phrases_that_repeat_words():
    assert "neural" in phrases(top=2)[1]
    assert phrases(top=2, diversity=0.7) == ["Neural networks", "garden hose"]
    assert sorted(phrases(top=None, diversity=1)) == sorted(phrases(top=None))


def test_an_acronym_counts_for_its_phrase():
    model, text = (
        kpipe.load("noun-phrases"),
        "We use a Kalman filter (KF). It is the {0} that helps, as the {0} does.",
    )
    with_acronym, without = (
        {found.text: found.score for found in model.extract([text.format(name)])[0]}
        for name in ("KF", "thing")
    )
    assert with_acronym["Kalman filter"] > without["Kalman filter"]


@pytest.mark.parametrize("options", [{"top": 0}, {"diversity": 2}, {"min_words": 3, "max_words": 2}])
def test_impossible_options_are_refused(options):
    with pytest.raises(kpipe.InputError, match=next(iter(options))):
        phrases(**options)
