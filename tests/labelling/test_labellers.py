from copy import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import kpipe
from kpipe.labelling import feeders
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.labelling.table import to_table
from tests import samples

FIGURE_7 = {
    "Lisa did the best she could to draw a map on the small piece of paper.": {
        "lisa",
        "map",
        "small piece",
        "paper",
    },
    "The Holiday destination was so much fun with kids": {"holiday destination", "fun", "kids"},
}


def test_cosine_weights_are_equation_1():
    sentence = "Descent Pass is a pass leading from Blue Glacier to Ferrar Glacier, in Antarctica."
    labels = kpipe.load("cosine").rank(["A neighbour in the batch.", sentence])

    name = "google-bert/bert-base-uncased"
    encoding = AutoTokenizer.from_pretrained(name)(sentence, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(name)(**encoding).last_hidden_state[0]
    words = torch.stack([states[slice(*encoding.word_to_tokens(i))].mean(0) for i in range(16)])
    expected = torch.cosine_similarity(words, words.mean(0, keepdim=True))

    np.testing.assert_allclose(labels.evidence.weights[6:], expected, atol=1e-5)
    scores = dict(zip(labels.phrases.stems, labels.scores, strict=True))
    assert scores["blue glacier"] == pytest.approx(expected[7:9].mean().item(), abs=1e-5)


def test_cosine_finds_the_keywords_of_figure_7():
    for found, expected in zip(kpipe.load("cosine").extract(FIGURE_7.keys()), FIGURE_7.values(), strict=True):
        assert expected <= {keyphrase.text.lower() for keyphrase in found}


def test_salience_puts_the_topic_above_the_filler():
    text = (
        "This paper gives results. "
        "We compare wind turbines with solar panels, and find wind turbines cheaper."
    )
    (found,) = kpipe.load().extract([text], top=2)
    assert [keyphrase.text for keyphrase in found] == ["wind turbines", "solar panels"]


def test_workers_that_feed_the_encoder_give_the_same_labels_and_load_no_torch():
    model = kpipe.load()
    by_spacy = copy(model)
    by_spacy.tags_on_device = False
    chunks = [[samples.prose(0), "Wind."], [""], [samples.prose(1)], [samples.prose(2)]]
    for fed, chunk in zip(model.rank_fed_by_workers(iter(chunks), 1), chunks, strict=True):
        np.testing.assert_allclose(fed.scores, by_spacy.rank(chunk).scores, rtol=1e-3)
        assert fed.phrases.words.language is model.language
    assert not feeders._feeders(1, False).submit(eval, "'torch' in __import__('sys').modules").result()


def test_unlike_machines_are_one_labeller_unless_a_precision_is_asked_for(encoder, monkeypatch):
    asked_for, specs = LabellerSpec.resolve("salience", encoder), []
    monkeypatch.delenv("KPIPE_PRECISION")
    for features, precision in (({}, "float32"), ({"avx512_bf16": True}, "bfloat16")):
        monkeypatch.setattr(torch.cpu, "get_capabilities", features.copy)
        specs.append(LabellerSpec.resolve("salience", encoder))
        assert load_labeller.__wrapped__(specs[-1]).encoder.hardware.precision == precision
    assert asked_for != specs[0] == specs[1]


@pytest.mark.parametrize(("heads", "message"), [("9.0", "no head 9.0"), ("first", "no list of heads")])
def test_wrong_heads_are_refused(encoder, heads, message):
    with pytest.raises(kpipe.InputError, match=message):
        kpipe.load(encoder=encoder, heads=heads)


PIECES = ["Copper wire", " ", ". ", "\r\n", "\n\n", "😀", "cafe\u0301", " the ", "St. Ives", "\xa0", "(NN)"]


@given(texts=st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=3))
def test_sentence_rows_keep_every_word_and_mention_in_place(encoder, texts):
    model = kpipe.load(encoder=encoder, language="en")
    rows = to_table(model.rank(texts), split=True).to_pylist()
    for i, (text, found) in enumerate(zip(texts, model.extract(texts, top=None), strict=True)):
        own = [row for row in rows if row["text_id"] == i]
        assert all(text.startswith(row["text"], row["doc_offset"]) for row in own)
        assert "".join(word for row in own for word in row["words"]) == "".join(text.split())
        places = {
            (row["doc_offset"] + m["start_char"], row["doc_offset"] + m["end_char"])
            for row in own
            for m in row["mentions"]
        }
        assert places == {mention[:2] for keyphrase in found for mention in keyphrase.mentions}
