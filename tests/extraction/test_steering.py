"""`vocabulary`, `stop_words`, `seeds` and `titles`, in Python, on the command line and in spaCy."""

import json

import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

import kpipe
from kpipe.extraction.vocabulary import Vocabulary
from kpipe.languages import ENGLISH
from kpipe.text.words import Words

NEWS = (
    "The council argued about the football stadium. Doctors say that novel deep neural networks improve "
    "cancer diagnosis. Investors fear a weak stock market. The state of the art is moving on."
)


@pytest.fixture(scope="module")
def model():
    return kpipe.load()


def texts_of(model, **options):
    return [keyphrase.text for keyphrase in model.extract([NEWS], **options)[0]]


def test_only_the_vocabulary_is_returned_even_inside_a_better_phrase_or_against_the_grammar(model):
    vocabulary = ["Neural Network", "state-of-the-art", "moving on", "black hole"]
    assert set(texts_of(model, vocabulary=vocabulary)) == {"neural networks", "state of the art", "moving on"}
    assert "cancer diagnosis" in texts_of(model)


def test_a_baseline_keeps_its_own_candidates():
    found = texts_of(kpipe.load("rake"), vocabulary=["football stadiums", "state of the art"])
    assert found == ["football stadium"]


@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3), min_size=1),
    st.lists(st.lists(st.sampled_from("abc"), max_size=8), max_size=3),
)
def test_a_vocabulary_finds_what_trying_every_run_of_words_finds(terms, texts):
    words = Words.split([" ".join(text) for text in texts])
    expected = [
        (origin + first, origin + stop)
        for origin, text in zip(words.bounds.tolist(), texts, strict=False)
        for first in range(len(text))
        for stop in range(first + 1, len(text) + 1)
        if text[first:stop] in terms
    ]
    vocabulary = Vocabulary([" ".join(term) for term in terms], ENGLISH)
    assert list(zip(*vocabulary.find(words), strict=True)) == expected
    assert any(vocabulary.occurs_in(" ".join(text)) for text in texts) == bool(expected)


def test_a_phrase_with_a_stop_word_gives_way_to_its_part_without(model):
    found = texts_of(model, top=None, min_score=0, stop_words=["DEEP", "stadiums", "stock market"])
    assert "neural networks" in found
    assert not [
        phrase for phrase in found if "deep" in phrase or "stadium" in phrase or "stock market" in phrase
    ]


@pytest.mark.parametrize(
    ("seed", "word"), [("sport", "football"), ("medicine", "cancer"), ("finance", "market")]
)
def test_a_seed_brings_its_subject_first(model, seed, word):
    (found,) = model.extract([NEWS], seeds=[seed])
    assert word in found[0].text
    assert all(0 < keyphrase.score < 1 for keyphrase in found)


def test_a_tagger_takes_all_three(full_store):
    tagger, text = kpipe.load("wiki"), "The team used laser cutting on granite in 1950."
    options = {"vocabulary": ["team used", "granite", "laser cutting"], "stop_words": ["lasers"]}
    plain, seeded = (
        dict(k[:2] for k in tagger.extract([text], seeds=seeds, **options)[0]) for seeds in ([], ["granite"])
    )
    assert plain.keys() == {"team used", "granite"}
    assert seeded["granite"] > plain["granite"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"vocabulary": []}, kpipe.InputError, "holds no term"),
        ({"stop_words": "english"}, TypeError, "list of strings"),
        ({"seeds": [" "]}, kpipe.InputError, "must hold a word"),
        ({"seeds": ["sport"]}, kpipe.InputError, "word vectors"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        texts_of(kpipe.load("rake"), **options)


def test_the_command_and_the_component_give_what_python_gives(model, cli, tmp_path):
    options = {
        "vocabulary": ["neural network", "football stadium", "stock market", "cancer diagnosis"],
        "stop_words": ["cancer"],
        "seeds": ["sport"],
    }
    title = "Neural networks"
    (found,) = model.extract([NEWS], titles=[title], **options)
    expected = pytest.approx({keyphrase.text: keyphrase.score for keyphrase in found})
    assert len(found) == 3

    (terms := tmp_path / "terms.txt").write_text("\r\n\r\n".join(options["vocabulary"]), "utf-8-sig")
    (stops := tmp_path / "stops.txt").write_text(" cancer\n")
    arguments = ["--vocabulary", terms, "--stop-words", stops, "--seed=sport", "--stdin=jsonl", "-fjsonl"]
    printed = cli("extract", *arguments, stdin=json.dumps({"title": title, "text": NEWS})).out
    assert {each["text"]: each["score"] for each in json.loads(printed)["keyphrases"]} == expected
    assert "overwrite" in cli("extract", *arguments, "-o", terms, stdin="{}").err

    Doc.set_extension("headline", default=title, force=True)
    nlp = spacy.blank("en")
    nlp.add_pipe("kpipe", config=options | {"titles": "headline"})
    doc = nlp(NEWS)
    spans = doc.spans["keyphrases"]
    assert dict(zip(map(str, spans), spans.attrs["scores"], strict=True)) == expected


def test_results_survive_parquet_as_a_column(model, tmp_path):
    table = pd.DataFrame({"text": [NEWS, ""]}, index=[7, 3])
    results = model.extract(table["text"])
    table["keyphrases"] = results.to_arrow()
    table.to_parquet(tmp_path / "table.parquet")
    full, empty = pd.read_parquet(tmp_path / "table.parquet")["keyphrases"]
    assert len(empty) == 0
    assert [
        (k["text"], k["score"], tuple(tuple(m.values()) for m in k["mentions"])) for k in full
    ] == results[0]
