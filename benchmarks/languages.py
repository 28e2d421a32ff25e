"""Accuracy and speed outside English, on the test sets beside the peers, and on linked terms."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import kpipe
from benchmarks import gold_sets
from benchmarks.contenders import Extract, of_kpipe
from benchmarks.measuring import Table, timed
from kpipe.languages import Language, find_language
from kpipe.metrics.at_k import N_PREDICTIONS, f1_of_all
from kpipe.text.windows import chunk_texts
from kpipe.text.words import Words

_MAX_LINKS = 1000
_TIMED_CHARACTERS = 30_000


def tables(data: Path | None) -> Iterator[Table]:
    if data:
        yield [row_of(name, data) for name in gold_sets.FOREIGN_TABLES]
        yield [linked_terms("salience", code, data) for code in gold_sets.LINK_DUMPS if code != "en"]


def speed(data: Path | None) -> Iterator[Table]:
    """Thousands of characters a second, on the first texts of each test set."""
    if data:
        yield [_rates(name, data) for name in gold_sets.FOREIGN_TABLES]


def row_of(name: str, data: Path) -> dict[str, object]:
    """Each contender's F1@10 on one test set, in percent."""
    language = find_language(name[:2])
    texts, gold = map(list, zip(*gold_sets.table(data, name, "test"), strict=True))
    row: dict[str, object] = {"set": name}
    for contender, load in contenders(language).items():
        row[contender] = 100 * f1_of_all(load()(texts), gold, 10, [language] * len(gold))
    return row


def contenders(language: Language) -> dict[str, Callable[[], Extract]]:
    """kpipe has to tell the language itself. The peers are told it, and get kpipe's words and stop words."""
    found = {name: partial(of_kpipe, name) for name in ("salience", "noun-phrases")}
    found |= {f"YAKE, n={n}": partial(_yake, language, n) for n in (1, 2, 3)}
    found["KeyBERT"] = partial(_keybert, language)
    return found | ({"jieba": _jieba} if language.code == "zh" else {})


def _rates(name: str, data: Path) -> dict[str, object]:
    all_texts = [text for text, _ in gold_sets.table(data, name, "test")]
    texts, loaders = next(chunk_texts(all_texts, _TIMED_CHARACTERS)), contenders(find_language(name[:2]))
    row: dict[str, object] = {"set": name}
    for contender in ("salience", "KeyBERT", "YAKE, n=3"):
        extract = loaders[contender]()
        extract([text[:500] for text in all_texts[-2:]])  # so that all is loaded
        row[contender] = sum(map(len, texts)) / 1000 / timed(partial(extract, texts))[0]
    return row


def linked_terms(model: str, code: str, data: Path) -> dict[str, object]:
    """Of linked terms of two to six words, the shares that a sentence's best five phrases keep and cut."""
    language = find_language(code)
    pairs = {term: text for text, terms in gold_sets.linked_passages(data, "test", code) for term in terms}
    terms = [term for term in pairs if 2 <= len(Words.split([term], language)) <= 6]
    terms = terms[:: len(terms) // _MAX_LINKS + 1]
    sentences = [_sentence_with(term, pairs[term], code) for term in terms]
    n_whole = n_cut = 0
    for term, found in zip(terms, kpipe.load(model, language=code).extract(sentences, top=5), strict=True):
        start = found.text.find(term)
        end = start + len(term)
        spans = [m[:2] for phrase in found for m in phrase.mentions if m.start < end and m.end > start]
        n_whole += (start, end) in spans
        n_cut += bool(spans) and not any(a <= start and end <= b for a, b in spans)
    return {"links": code, "terms": len(terms), "whole": n_whole / len(terms), "cut": n_cut / len(terms)}


def _sentence_with(term: str, passage: str, code: str) -> str:
    import sentencex

    return next((sentence for sentence in sentencex.segment(code, passage) if term in sentence), passage)


def _words(text: str, language: Language) -> list[str]:
    return Words.split([text], language).spellings


def _yake(language: Language, n_words: int) -> Extract:
    from yake import KeywordExtractor

    model = KeywordExtractor(lan=language.code, n=n_words, top=N_PREDICTIONS)

    def spaced(text: str) -> str:
        """YAKE knows only spaces and Western marks."""
        marks = str.maketrans("。、，；：！？（）", ".,,;:!?()")
        return " ".join(_words(text, language)).translate(marks) if language.segment else text

    return lambda texts: [[phrase for phrase, _ in model.extract_keywords(spaced(text))] for text in texts]


def _keybert(language: Language) -> Extract:
    """Single words, which are its default."""
    from keybert import KeyBERT
    from sklearn.feature_extraction.text import CountVectorizer

    def content_words(text: str) -> list[str]:
        return [
            word.lower() for word in _words(text, language) if len(word) > 1 and language.is_content(word)
        ]

    model = KeyBERT(language.encoders["salience"])
    return lambda texts: [
        [phrase for phrase, _ in found]
        for found in model.extract_keywords(
            texts, top_n=N_PREDICTIONS, vectorizer=CountVectorizer(analyzer=content_words)
        )
    ]


def _jieba() -> Extract:
    from jieba.analyse import extract_tags

    return lambda texts: [extract_tags(text, N_PREDICTIONS) for text in texts]
