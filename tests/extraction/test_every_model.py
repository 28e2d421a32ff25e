"""What holds for every model."""

import re
import tracemalloc

import pytest

import kpipe
from kpipe.extraction.registry import BASELINES, LABELLERS
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from tests import samples

TRAINED = ("wiki", "paper", "best")

pytestmark = pytest.mark.xdist_group("built")


@pytest.fixture(scope="module", params=[*LABELLERS, *BASELINES, *TRAINED])
def model(request, encoder):
    if request.param in TRAINED:
        return kpipe.load(
            Names(Store(request.getfixturevalue("built").root), "model").current(request.param).folder
        )
    return kpipe.load(request.param, encoder=encoder if request.param in LABELLERS else None)


def extract(model, text):
    (found,) = model.extract([text], top=None, min_score=-1)
    for keyphrase in found:
        start, end, _ = keyphrase.mentions[0]
        assert keyphrase.text == text[start:end] == text[start:end].strip()
    assert [keyphrase.score for keyphrase in found] == sorted(
        (keyphrase.score for keyphrase in found), reverse=True
    )
    return {keyphrase.text: keyphrase for keyphrase in found}


def test_a_topic_after_word_5000_is_found(model):
    text = (
        "They wrote about bridge design until 1900. " * 720 + "The team used electrolysis on granite in 1950."
    )
    assert extract(model, text)["granite"].mentions[0].start == text.index("granite")


def test_one_sentence_of_3000_words(model):
    text = (
        "we treated copper wire by laser cutting and " * 375 + "the team used electrolysis on granite in 1950"
    )
    assert {"granite", "electrolysis"} & extract(model, text).keys()


def test_two_million_characters_fit_in_bounded_memory(model):
    text = f"{samples.prose(1, 2)}{' ' * 900}" * 2000  # mostly space, which keeps the test quick
    tracemalloc.start()
    found = extract(model, text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (
        max(mention.end for keyphrase in found.values() for mention in keyphrase.mentions)
        > len(text) - 1000
        > 2e6
    )
    assert peak < 400e6


def test_a_phrase_never_skips_a_word(model):
    text = "The bank urged a hike in rates. The team used electrolysis on granite in 1950."
    found = extract(model, text)
    assert "granite" in found
    assert not [phrase for phrase in found if "urged" in phrase and "hike" in phrase and " a " not in phrase]


@pytest.mark.parametrize("word", ["check-in", "COVID-19", "NaCl", "Gödel", "centres"])
def test_spelling_case_and_hyphens_are_as_written(model, word):
    assert word in extract(model, f"The team used electrolysis on {word} in 1950.")


@pytest.mark.parametrize(
    "before", ["😀😀 ", "Cafe\u0301 e\u0301e\u0301. ", "One.\r\nTwo.\r\n\r\n", "\xa0\xa0"]
)
def test_offsets_hold_after_unusual_characters(model, before):
    text = f"{before}The team used electrolysis on\xa0granite in 1950."
    ((start, end, _),) = extract(model, text)["granite"].mentions
    assert text[start:end] == "granite"


def test_inflections_are_one_keyphrase(model):
    text = (
        "The team used electrolysis on copper wire in 1950. "
        "The team used electrolysis on copper wires in 1960."
    )
    found = extract(model, text)
    assert [text[start:end] for start, end, _ in found["copper wire"].mentions] == [
        "copper wire",
        "copper wires",
    ]
    assert "copper wires" not in found


def test_words_that_only_share_a_stem_are_two_keyphrases(model):
    text = (
        "The team used electrolysis on granite in 1950. The team used electrolysis on granitization in 1960."
    )
    assert len(extract(model, text)["granite"].mentions) == 1


def test_texts_without_words_give_empty_lists_in_place(model):
    found = model.extract(["", samples.prose(1), " \n", "?!… --", ""])
    assert [bool(keyphrases) for keyphrases in found] == [False, True, False, False, False]
    assert model.extract([""]) == [[]]
    assert model.extract([]) == []


def test_a_text_gives_the_same_alone_and_in_a_batch(model):
    texts = [samples.prose(seed, 1 + seed % 7) for seed in range(60)]
    for text, together in list(zip(texts, model.extract(texts, top=None, min_score=-1), strict=True))[::20]:
        alone = {phrase: keyphrase.score for phrase, keyphrase in extract(model, text).items()}
        assert alone == pytest.approx({keyphrase.text: keyphrase.score for keyphrase in together}, rel=0.02)


def test_a_string_is_never_read_as_a_list(model):
    with pytest.raises(TypeError, match="list of strings"):
        model.extract("copper wire")
    with pytest.raises(TypeError, match=r"texts\[1\]"):
        model.extract(["copper wire", None])


def test_markup_stays_text_in_a_notebook(model):
    page = model.extract(["<script>x</script> The team used electrolysis on granite in 1950."])._repr_html_()
    assert "<script" not in page
    assert re.search("<mark>[^<]*granite", page)
