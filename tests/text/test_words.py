import numpy as np
import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from kpipe.extraction.candidates import MAX_RUN_WORDS, Spans, join_runs, noun_phrases, with_numbers
from kpipe.text.stems import stem_phrases
from kpipe.text.tags import analyse
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

TEXTS = st.lists(
    st.text(st.sampled_from("ab Z.-'s9\r\n\té\u0301😀\xa0") | st.characters(codec="utf-8")), max_size=5
)


@given(TEXTS)
def test_words_are_slices_that_cover_all_but_white_space(texts):
    words = Words.split(texts)
    for i, text in enumerate(texts):
        own = range(words.bounds[i], words.bounds[i + 1])
        assert [text[words.starts[j] : words.ends[j]] for j in own] == [words.spellings[j] for j in own]
        assert "".join(words.spellings[j] for j in own) == regex.sub(r"\s", "", text)


def test_hyphens_numbers_and_abbreviations_stay_whole():
    words = Words.split(["Dr. Gödel's U.S. check-in cost 1,250.50 in C++ (COVID-19)."])
    assert (
        " | ".join(words.spellings)
        == "Dr. | Gödel | 's | U.S. | check-in | cost | 1,250.50 | in | C++ | ( | COVID-19 | ) | ."
    )


@given(TEXTS, st.integers(3, 12))
def test_windows_cover_every_word_within_the_limit_and_one_text(texts, limit):
    words = Words.split(texts)
    costs = 1 + np.arange(len(words)) % 3
    cuts = cut_windows(words, limit, costs)
    assert set(words.bounds) <= set(cuts)
    assert (np.diff(np.append(0, costs.cumsum())[cuts]) <= limit).all()


def test_windows_end_with_a_sentence_where_they_can():
    words = Words.split(["One two three four five. " * 10])
    assert all(cut % 6 == 0 for cut in cut_windows(words, 20))


@given(st.lists(st.integers(1, 50)), st.integers(50, 200))
def test_batches_hold_everything_once_within_the_budget(lengths, budget):
    batches = length_batches(lengths := np.array(lengths, int), budget)
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    assert all(len(batch) * lengths[batch].max() <= budget for batch in batches)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We study the distributed sensor network.", ["distributed sensor network"]),
        ("The bank urged a hike in rates.", ["bank", "hike", "rates"]),
        ("The proposed method is fast.", ["method"]),
        ("Solar power\n\nWind farms grew.", ["Solar power", "Wind farms"]),
        ("They built a solar\npower plant.", ["solar\npower plant"]),
        ("Apollo 11 landed on July 20, after Apollo 8.", ["Apollo 11", "July", "Apollo 8"]),
        ("It owes Peru 30 million, and left Paris 4 May.", ["Peru", "Paris"]),
        ("Apollo\n\n11 men flew.", ["Apollo", "men"]),
    ],
)
def test_noun_phrases(text, expected):
    words = Words.split([text])
    spans = noun_phrases(words, analyse(words).tags)
    assert [text[words.starts[a] : words.ends[b - 1]] for a, b in zip(*spans, strict=True)] == expected


_TAGGED = [
    pair.split("/") for pair in "the/DT hard/JJ mining/VBG mined/VBN ore/NN Apollo/NNP 11/CD May/NNP".split()
]


@given(st.lists(st.lists(st.sampled_from(_TAGGED), max_size=5), min_size=1, max_size=5))
@example([[("the", "DT")], [("mining", "VBG"), ("ore", "NN")]])
@example([[("Apollo", "NNP"), ("11", "CD")], [("May", "NNP")]])
def test_a_texts_noun_phrases_do_not_depend_on_its_neighbours(tagged):
    def phrases(texts):
        words = Words.split([" ".join(word for word, _ in text) for text in texts])
        spans = noun_phrases(words, np.array([tag for text in texts for _, tag in text], str))
        return [words.spellings[first:stop] for first, stop in zip(*spans, strict=True)]

    assert phrases(tagged) == [phrase for text in tagged for phrase in phrases([text])]


def test_a_number_that_starts_the_next_phrase_joins_no_name():
    words = Words.split(["Highway 5A bridge"])
    assert with_numbers(words, Spans(np.array([0, 1]), np.array([1, 3]))).stop.tolist() == [1, 3]


def test_an_endless_run_is_cut_up_and_loses_no_word():
    words = Words.split(["stone " * 100])
    first, stop = join_runs(words, np.ones(100, bool))
    assert (stop - first).max() == MAX_RUN_WORDS
    assert (stop - first).sum() == 100


def test_stems_join_inflections_and_hyphens():
    assert len(set(stem_phrases(["Multi-agent systems", "multi agent system"]))) == 1


def test_cutting_a_long_text_never_converts_the_whole_of_it_for_one_window(monkeypatch):
    """That is what numpy does if the types differ, and it makes the time quadratic."""
    converted, real = [], np.searchsorted

    def search(array, values, side):
        converted.append(np.result_type(array, np.array(values)) != array.dtype)
        return real(array, values, side)

    monkeypatch.setattr(np, "searchsorted", search)
    cut_windows(Words.split(["One two three four five. " * 100]), 20)
    assert len(converted) > 20
    assert not any(converted)
