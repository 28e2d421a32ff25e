"""kpipe's models and their peers, each as a function from texts to ranked phrases."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from multiprocessing import get_context
from unittest.mock import patch

import kpipe
from kpipe.languages import ENGLISH
from kpipe.metrics.at_k import N_PREDICTIONS

Extract = Callable[[list[str]], list[list[str]]]


def of_kpipe(name: str, **settings: str) -> Extract:
    with patch.dict(os.environ, settings):
        model = kpipe.load(name)
    return lambda texts: [
        [found.text for found in phrases] for phrases in model.extract(texts, N_PREDICTIONS)
    ]


def keybert() -> Extract:
    """Its defaults, given all the texts in one call, which is its fastest way."""
    return _keybert(lambda texts: {})


def keybert_noun_phrases() -> Extract:
    """PatternRank's candidates, adjectives followed by nouns, from spaCy's tagger alone."""
    import spacy
    from sklearn.feature_extraction.text import CountVectorizer

    nlp = spacy.load(ENGLISH.pipeline.fetch(), enable=["tok2vec", "tagger"])

    def options(texts: list[str]) -> dict[str, object]:
        found = {}
        for text, doc in zip(texts, nlp.pipe(texts), strict=True):
            classes = "".join(
                "-" if token.tag_ == "HYPH" else token.tag_[0].replace("-", ".") for token in doc
            )
            found[text] = [
                doc[slice(*run.span())].text.lower() for run in re.finditer(r"(J-?)*N(-?N)*", classes)
            ]
        return {"vectorizer": CountVectorizer(analyzer=found.__getitem__)}

    return _keybert(options)


def _keybert(options: Callable[[list[str]], dict[str, object]]) -> Extract:
    from keybert import KeyBERT

    model = KeyBERT(ENGLISH.encoders["salience"])
    return lambda texts: [
        [phrase for phrase, _ in found]
        for found in model.extract_keywords(texts, top_n=N_PREDICTIONS, **options(texts))
    ]


def yake() -> Extract:
    from yake import KeywordExtractor

    model = KeywordExtractor()
    return lambda texts: [[phrase for phrase, _ in model.extract_keywords(text)] for text in texts]


def yake_rust() -> Extract:
    from yake_rust import Yake

    model = Yake(language="en")
    return lambda texts: [[phrase for phrase, _ in model.get_n_best(text, n=N_PREDICTIONS)] for text in texts]


def rapid_textrank() -> Extract:
    from rapid_textrank import BaseTextRank

    model = BaseTextRank(top_n=N_PREDICTIONS, language="en")
    return lambda texts: [[found.text for found in model.extract_keywords(text).phrases] for text in texts]


def plain_bert() -> Extract:
    """The encoder alone, in fp32, in batches of 32 sorted by length. It gives no phrases."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = ENGLISH.encoders["cosine"]
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def encode(texts: list[str]) -> list[list[str]]:
        ordered = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        for start in range(0, len(ordered), 32):
            model(**tokenizer.pad({"input_ids": ordered[start : start + 32]}, return_tensors="pt"))
        return []

    return encode


CONTENDERS: dict[str, Callable[[], Extract]] = {
    "salience": partial(of_kpipe, "salience"),
    "salience, float32": partial(of_kpipe, "salience", KPIPE_PRECISION="float32"),
    "KeyBERT": keybert,
    "KeyBERT, noun phrases": keybert_noun_phrases,
    "tagger": partial(of_kpipe, "sample"),
    "yake-rust": yake_rust,
    "rapid-textrank": rapid_textrank,
    "YAKE": yake,
    "noun-phrases": partial(of_kpipe, "noun-phrases"),
    "cosine": partial(of_kpipe, "cosine"),
    "plain BERT-base": plain_bert,
}
_ON_ONE_CORE = ("yake-rust", "rapid-textrank", "YAKE")  # they take one text at a time
_PARTS_PER_CORE = 8


@contextmanager
def on_cores(name: str, n_cores: int) -> Iterator[Extract]:
    """A contender. One that uses a single core by itself gets a process on each."""
    if n_cores == 1 or name not in _ON_ONE_CORE:
        yield CONTENDERS[name]()
        return
    with ProcessPoolExecutor(n_cores, get_context("spawn")) as pool:

        def extract(texts: list[str]) -> list[list[str]]:
            size = max(1, len(texts) // (_PARTS_PER_CORE * n_cores))
            parts = (texts[start : start + size] for start in range(0, len(texts), size))
            return list(chain.from_iterable(pool.map(partial(_extract, name), parts)))

        yield extract


def _extract(name: str, texts: list[str]) -> list[list[str]]:
    return _loaded(name)(texts)


@cache
def _loaded(name: str) -> Extract:
    return CONTENDERS[name]()
