"""Unlabelled text from the articles beside a brat corpus, and telling which texts share wording."""

import random
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from kpipe.documents.decoding import decode
from kpipe.errors import InputError
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.entries import read_entries, split_of
from kpipe.scienceie.data.faults import Faults

_SHINGLE_WORDS = 10  # texts share wording if they have so many words in a row in common
_MIN_PARAGRAPH_WORDS = 30


def read_unlabelled(files: dict[str, Path], labelled: Iterable[Passage], n_words: int) -> list[Passage]:
    """Paragraphs of the training split's XML files, and of texts with no `.ann`, in a fixed random order.

    Args:
        files: What `find_files` gives.
        labelled: A paragraph that shares wording with one of these is left out.
        n_words: Reading stops with the paragraph that reaches so many words.

    Raises:
        InputError: With a line for each file that cannot be read.
    """
    if not n_words:
        return []
    known = _all_shingles(labelled)
    passages: list[Passage] = []
    n_read = 0
    for text in _shuffled_paragraphs(files):
        if n_read >= n_words:
            break
        if known.isdisjoint(_shingles(text)):
            passages.append(Passage(f"unlabelled-{len(passages)}", text, partial=True))
            n_read += len(text.split())
    return passages


def repeated_in(passages: Iterable[Passage], training: Iterable[Passage]) -> list[str]:
    """The ids of the passages that have over half their wording in common with the training passages."""
    known = _all_shingles(training)
    shingled = {passage.id: _shingles(passage.text) for passage in passages}
    return sorted(name for name, own in shingled.items() if len(own & known) > len(own) / 2)


def _shuffled_paragraphs(files: dict[str, Path]) -> list[str]:
    faults = Faults()
    entries = read_entries(files, faults)
    paragraphs: list[str] = []
    for name, read in entries.items():
        if split_of(name) in ("dev", "test"):
            continue
        with faults.collect():
            if name.suffix == ".xml":
                paragraphs += _xml_paragraphs(read(), str(name))
            elif name.suffix == ".txt" and name.with_suffix(".ann") not in entries:
                paragraphs += re.split(r"\n\s*\n", decode(read(), str(name)))
    faults.raise_if_any()
    in_words = (paragraph.split() for paragraph in paragraphs)
    distinct = sorted({" ".join(words) for words in in_words if len(words) >= _MIN_PARAGRAPH_WORDS})
    random.Random(0).shuffle(distinct)
    return distinct


def _xml_paragraphs(content: bytes, name: str) -> list[str]:
    """The text of each `para` and `p` element, in any namespace."""
    try:
        elements = ElementTree.fromstring(content).iter()
    except ElementTree.ParseError as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from error
    return [
        "".join(element.itertext()) for element in elements if element.tag.rpartition("}")[2] in ("para", "p")
    ]


def _all_shingles(passages: Iterable[Passage]) -> set[int]:
    return {shingle for passage in passages for shingle in _shingles(passage.text)}


def _shingles(text: str) -> set[int]:
    """A hash of each run of `_SHINGLE_WORDS` words, or of the whole text if it is shorter."""
    words = re.findall(r"[^\W\d]+", text.lower())
    n_runs = max(1, len(words) - _SHINGLE_WORDS + 1)
    return {hash(tuple(words[i : i + _SHINGLE_WORDS])) for i in range(n_runs)}
