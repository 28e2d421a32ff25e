"""Unlabelled text from the articles beside a brat corpus, and telling which texts share wording."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from kpipe.documents.reading import decode
from kpipe.errors import InputError
from kpipe.scienceie.brat import Passage
from kpipe.scienceie.entries import Entries, read_entries, split_of

_SHINGLE_WORDS = 10
_MIN_PARAGRAPH_WORDS = 30


def read_unlabelled(files: dict[str, Path], labelled: Iterable[Passage], n_words: int) -> list[Passage]:
    """About so many words, in paragraphs that share no wording with a labelled passage."""
    if not n_words:
        return []
    known = _all_shingles(labelled)
    fresh = (text for text in _paragraphs(read_entries(files)) if known.isdisjoint(_shingles(text)))
    return list(_up_to(n_words, fresh))


def repeated_in(passages: Iterable[Passage], training: Iterable[Passage]) -> list[str]:
    """The ids of the passages that are also training passages, in the main."""
    known = _all_shingles(training)
    shingled = {passage.id: _shingles(passage.text) for passage in passages}
    return sorted(name for name, own in shingled.items() if len(own & known) > len(own) / 2)


def _paragraphs(entries: Entries) -> Iterator[str]:
    """Of the training articles' XML and of texts with no .ann, in a fixed random order."""
    paragraphs: list[str] = []
    for name, read in entries.items():
        if split_of(name) in ("dev", "test"):
            continue
        if name.suffix == ".xml":
            try:
                found = ElementTree.fromstring(read()).iter()
            except ElementTree.ParseError as error:
                raise InputError(f"{name} is not well-formed XML: {error}.") from error
            paragraphs += ("".join(e.itertext()) for e in found if e.tag.rpartition("}")[2] in ("para", "p"))
        elif name.suffix == ".txt" and name.with_suffix(".ann") not in entries:
            paragraphs += re.split(r"\n\s*\n", decode(read(), str(name)))
    distinct = sorted(
        {" ".join(words) for text in paragraphs if len(words := text.split()) >= _MIN_PARAGRAPH_WORDS}
    )
    random.Random(0).shuffle(distinct)
    yield from distinct


def _up_to(n_words: int, texts: Iterable[str]) -> Iterator[Passage]:
    for number, text in enumerate(texts):
        yield Passage(f"unlabelled-{number}", text, partial=True)
        if (n_words := n_words - text.count(" ") - 1) <= 0:
            return


def _all_shingles(passages: Iterable[Passage]) -> set[int]:
    return {shingle for passage in passages for shingle in _shingles(passage.text)}


def _shingles(text: str) -> set[int]:
    words = re.findall(r"[^\W\d]+", text.lower())
    return {
        hash(tuple(words[i : i + _SHINGLE_WORDS])) for i in range(max(1, len(words) - _SHINGLE_WORDS + 1))
    }
