import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from kpipe.extraction.spans import MAX_RUN_WORDS, join_runs
from kpipe.text.stems import stem_phrases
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
    "expected",
    [
        "TCP/IP | and | Vue.js | , | ASP.NET | , | dose–response",
        "the | end | . | Next",
        "AT&amp;T | &mdash; | R&D | &#8217;",
        "in | hepatitis | B | . | Nurses | met | J. | R. | Ames",
        "written | in | C | . | Developers | like | E. | coli",
        "Acme | Inc. | sold | Zeta | Inc | . | Staff | left",
    ],
)
def test_where_words_end(expected):
    text = regex.sub(r" \| (?=[.,] )|(?<=end \| \.) \| ", "", expected).replace(" | ", " ")
    assert " | ".join(Words.split([text]).spellings) == expected


PROSE = "The delegates flew from the capital of the province on to"


@pytest.mark.parametrize(
    ("text", "n_blocks"),
    [
        (f"{PROSE} San\nFrancisco and stayed for a week.", 1),
        (f"{PROSE}\nLima and stayed for a week.", 1),
        (f"{PROSE} San\n\nFrancisco is far.", 2),
        ("Solar Power for Homes and Small Offices\nWind farms grew fast.", 2),
        (f"{PROSE} Lima\n{'Wind farms grew. ' * 20}", 2),
        ("Solar power\nWind farms", 2),
    ],
)
def test_a_line_break_in_running_text_is_no_edge(text, n_blocks):
    assert Words.split([text]).opens_block.sum() == n_blocks


def test_an_endless_run_is_cut_up_and_loses_no_word():
    words = Words.split(["stone " * 100])
    first, stop = join_runs(words, np.ones(100, bool))
    assert (stop - first).max() == MAX_RUN_WORDS
    assert (stop - first).sum() == 100


def test_stems_join_inflections_and_hyphens():
    assert len(set(stem_phrases(["Multi-agent systems", "multi agent system"]))) == 1


def test_a_text_is_cut_evenly_and_at_the_nearest_sentence():
    words = Words.split(["One two three four five. " * 7, "word " * 50])
    assert cut_windows(words, 20).tolist() == [0, 12, 24, 42, 58, 75, 92]
