"""Accuracy outside English: on the test sets beside the peers, and on Wikipedia's linked terms."""

from collections.abc import Callable, Iterator
from pathlib import Path

import kpipe
from benchmarks import gold_sets
from benchmarks.measuring import Table
from kpipe.languages import Language, find_language
from kpipe.metrics.at_k import N_PREDICTIONS, f1_of_all
from kpipe.text.words import Words

Extract = Callable[[list[str]], list[list[str]]]

_MAX_LINKS = 1000


def tables(data: Path | None) -> Iterator[Table]:
    if data:
        yield [row_of(name, data) for name in gold_sets.FOREIGN_TABLES]
        yield [linked_terms("salience", code, data) for code in gold_sets.LINK_DUMPS if code != "en"]


def row_of(name: str, data: Path) -> dict[str, object]:
    """Each contender's F1@10 on one test set, in percent."""
    language = find_language(name[:2])
    texts, gold = map(list, zip(*gold_sets.table(data, name, "test"), strict=True))
    row: dict[str, object] = {"set": name}
    for contender, extract in contenders(language).items():
        row[contender] = 100 * f1_of_all(extract(texts), gold, 10, [language] * len(gold))
    return row


def contenders(language: Language) -> dict[str, Extract]:
    """kpipe has to tell the language itself. The peers are told it, and get kpipe's words and stop words."""
    found = {name: _kpipe(name) for name in ("salience", "noun-phrases")}
    found |= {f"YAKE, n={n}": _yake(language, n) for n in (1, 2, 3)}
    found["KeyBERT"] = _keybert(language)
    return found | ({"jieba": _jieba} if language.code == "zh" else {})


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


def _kpipe(name: str) -> Extract:
    return lambda texts: [[k.text for k in found] for found in kpipe.load(name).extract(texts, N_PREDICTIONS)]


def _words(text: str, language: Language) -> list[str]:
    return Words.split([text], language).spellings


def _yake(language: Language, n_words: int) -> Extract:
    def extract(texts: list[str]) -> list[list[str]]:
        from yake import KeywordExtractor

        model = KeywordExtractor(lan=language.code, n=n_words, top=N_PREDICTIONS)
        if language.segment:  # YAKE knows only spaces and Western marks
            marks = str.maketrans("。、，；：！？（）", ".,,;:!?()")
            texts = [" ".join(_words(text, language)).translate(marks) for text in texts]
        return [[phrase for phrase, _ in model.extract_keywords(text)] for text in texts]

    return extract


def _keybert(language: Language) -> Extract:
    """Single words, which are its default."""

    def extract(texts: list[str]) -> list[list[str]]:
        from keybert import KeyBERT
        from sklearn.feature_extraction.text import CountVectorizer

        def content_words(text: str) -> list[str]:
            return [
                word.lower() for word in _words(text, language) if len(word) > 1 and language.is_content(word)
            ]

        found = KeyBERT(language.encoders["salience"]).extract_keywords(
            texts, top_n=N_PREDICTIONS, vectorizer=CountVectorizer(analyzer=content_words)
        )
        return [[phrase for phrase, _ in of_text] for of_text in found]

    return extract


def _jieba(texts: list[str]) -> list[list[str]]:
    from jieba.analyse import extract_tags

    return [extract_tags(text, N_PREDICTIONS) for text in texts]
