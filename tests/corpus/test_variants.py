import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.corpus.variants import find_definitions, term_keys
from kpipe.extraction.phrases import phrase_keys
from kpipe.languages import ENGLISH

# In each, the spellings of one word.
ALIKE = [
    ("colour", "color"),
    ("neighbourhood", "neighborhood"),
    ("behaviour", "behavior"),
    ("organisation", "organization"),
    ("analyser", "analyzer"),
    ("centre", "center"),
    ("fibre", "fiber"),
    ("catalogue", "catalog"),
    ("licence", "license"),
    ("traveller", "traveler"),
    ("enrolment", "enrollment"),
    ("judgement", "judgment"),
    ("programme", "program"),
    ("haemorrhage", "hemorrhage"),
    ("oestrogen", "estrogen"),
    ("paediatrician", "pediatrician"),
    ("manoeuvre", "maneuver"),
    ("sulphate", "sulfate"),
    ("artefact", "artifact"),
    ("façade", "facade"),
    ("café", "cafe", unicodedata.normalize("NFD", "café")),
    ("encyclopædia", "encyclopaedia", "encyclopedia"),
    ("database", "data base", "data-base"),
    ("network",),
]
DIFFERENT = [
    ("four", "for"),
    ("tour", "tor"),
    ("prise", "prize"),
    ("timbre", "timber"),
    ("filling", "filing"),
    ("shoe", "she"),
    ("aerial", "erial"),
    ("rosé", "rose"),
    ("résumé", "resume"),
    ("re-creation", "recreation"),
    ("green house", "greenhouse"),
    ("clustering", "cluster"),
    ("university", "universe"),
    ("type 1 2", "type 12"),
    ("C++", "C"),
]


def key(phrase):
    return term_keys(phrase_keys([phrase], ENGLISH), ENGLISH)[0]


@st.composite
def written(draw, words):
    """Some way of writing the phrase of these words: in any spelling, case and number, with any joints."""
    *first, last = (draw(st.sampled_from(spellings)) for spellings in words)
    phrase = "".join(word + draw(st.sampled_from(" -‐–")) for word in first) + last
    phrase += draw(st.sampled_from(["", "s"]))
    return draw(st.sampled_from([str, str.capitalize, str.title]))(phrase)


phrases = st.lists(st.sampled_from(ALIKE), min_size=1, max_size=3)


@given(phrases, st.data())
def test_all_ways_of_writing_a_phrase_have_one_key(words, data):
    assert key(data.draw(written(words))) == key(" ".join(spellings[0] for spellings in words))


@given(phrases, phrases, st.data())
def test_phrases_share_a_key_only_if_they_have_the_same_words(words, others, data):
    assert (key(data.draw(written(words))) == key(data.draw(written(others)))) == (words == others)


@given(st.lists(st.text("reco'sU.é1 -\n\r\u2028\u0301") | st.sampled_from(["re", "cover", "'s", "ising"])))
def test_a_key_does_not_depend_on_the_phrases_beside_it(texts):
    assert term_keys(phrase_keys(texts, ENGLISH), ENGLISH) == list(map(key, texts))


@pytest.mark.parametrize("spellings", [*ALIKE, ("Parkinson's disease", "Parkinson disease"), ("U.S.", "US")])
def test_the_spellings_of_a_word_are_joined(spellings):
    assert len(set(map(key, spellings))) == 1


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_words_that_only_look_alike_stay_apart(one, other):
    assert key(one) != key(other)


@given(st.lists(st.text("AB ab-(é).\n"), max_size=3))
def test_a_long_form_is_a_piece_of_its_text(texts):
    texts = [*texts, "We keep angry bees (ABs)."]
    found = find_definitions(texts, ENGLISH)
    assert found[-1] == (len(texts) - 1, "ab", "angry bees", key("angry bee"))
    assert all(definition.long_form in texts[definition.text_id] for definition in found)
