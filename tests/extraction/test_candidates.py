import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.extraction.candidates import find_candidates, noun_phrases
from kpipe.extraction.features import Features
from kpipe.extraction.phrases import Phrases
from kpipe.extraction.spans import Spans, subspans
from kpipe.extraction.symbols import word_classes
from kpipe.languages import ENGLISH
from kpipe.text.tags import analyse
from kpipe.text.words import Words


def written(text, find):
    words = Words.split([text])
    spans = find(words, word_classes(analyse(words).tags, ENGLISH))
    return [text[words.starts[a] : words.ends[b - 1]] for a, b in zip(*spans, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We study the distributed sensor network.", ["distributed sensor network"]),
        ("The bank urged a hike in rates.", ["bank", "hike", "rates"]),
        ("The proposed method is fast.", ["method"]),
        ("Solar power\n\nWind farms grew.", ["Solar power", "Wind farms"]),
        ("They built a solar\npower plant.", ["solar\npower plant"]),
        ("Apollo 11 landed on July 20, after Apollo 8.", ["Apollo 11", "Apollo 8"]),
        ("It owes Peru 30 million, and left Paris 4 May.", ["Peru", "Paris"]),
        ("Apollo\n\n11 men flew.", ["Apollo", "men"]),
        ("In Paris I read about World War I.", ["Paris", "World War I"]),
        ("They didn’t fix it, and we’re stuck with a phase 3 trial.", ["phase 3 trial"]),
    ],
)
def test_noun_phrases(text, expected):
    assert written(text, noun_phrases) == expected


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("She joined the University of Cape Town.", "University of Cape Town", "Town"),
        ("It lowers the risk of stage 4 cancer.", "stage 4 cancer", "risk of stage"),
        ("These are signs of Crohn's disease.", "Crohn's disease", "signs of Crohn"),
        ("He works for Procter & Gamble now.", "Procter & Gamble", "Procter"),
        ("We watched The Lion Sleeps Tonight again.", "The Lion Sleeps Tonight", "Tonight"),
        ('She read "To Kill a Mockingbird" twice.', "To Kill a Mockingbird", "a Mockingbird"),
        ("We trained a deep neural network model.", "neural network", "deep neural"),
        ("We use bag of visual words (BoVW) features.", "bag of visual words", "of visual words"),
    ],
)
def test_candidates_hold_whole_terms_and_their_sound_parts(text, wanted, unwanted):
    found = written(text, lambda words, classes: find_candidates(words, classes).spans)
    assert wanted in found
    assert unwanted not in found


_TAGGED = (
    "the/DT hard/JJ mining/VBG mined/VBN ore/NN Apollo/NNP 11/CD May/NNP of/IN 's/POS (/( HO/NNP The/DT \"/``"
)
TEXTS = st.lists(
    st.lists(st.sampled_from([p.split("/") for p in _TAGGED.split()]), max_size=8), min_size=1, max_size=4
)


@given(TEXTS)
def test_a_texts_candidates_and_features_do_not_depend_on_its_neighbours(tagged):
    def rows(texts):
        words = Words.split([" ".join(word for word, _ in text) for text in texts])
        classes = word_classes(np.array([tag for text in texts for _, tag in text], str), ENGLISH)
        features = Features(find_candidates(words, classes), np.ones(len(words)))
        table = features.table().round(4).tolist() if len(features.phrases) else []
        return list(zip(features.phrases.stems, table, strict=True))

    assert rows(tagged) == [row for text in tagged for row in rows([text])]


@given(st.lists(st.lists(st.sampled_from(["ant", "Ants", "ant-hill", "hill", "-", "hills"])), max_size=3))
def test_mentions_are_grouped_exactly_as_their_keys_are(texts):
    words = Words.split([" ".join(text) for text in texts])
    spans = subspans(Spans(words.bounds[:-1], words.bounds[1:]), 4)
    keys = [" ".join(" ".join(words.spread(words.keys)[a:b]).split()) for a, b in zip(*spans, strict=True)]
    in_texts = list(zip(words.text_ids[spans.first].tolist(), keys, strict=True))
    distinct, phrases = list(dict.fromkeys(in_texts)), Phrases(words, spans)
    assert phrases.of_mention.tolist() == list(map(distinct.index, in_texts))
    assert phrases.stems == [key for _, key in distinct]
