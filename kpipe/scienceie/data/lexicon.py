"""A list of known terms, such as the IEEE thesaurus.

Only hashes of the terms' Porter stems are kept, so that sharing a model does not pass on a licensed list.
Saved models hold those hashes, so the stems are computed here, and must not change.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kpipe.documents.decoding import decode
from kpipe.extraction.spans import Spans
from kpipe.text.arrays import Bools
from kpipe.text.stems import stem_phrases
from kpipe.text.words import Words

_FILE = "lexicon.json"


def write_lexicon(path: Path | None, folder: Path) -> int:
    """Keep the terms of a file that has one on each line, or no terms. Returns their number."""
    lines = decode(path.read_bytes(), str(path)).splitlines() if path else []
    terms = set(stem_phrases([line.strip() for line in lines if line.strip()]))
    words = {word for term in terms for word in term.split()}
    hashes = {"terms": sorted(map(_hash, terms)), "words": sorted(map(_hash, words))}
    (folder / _FILE).write_text(json.dumps(hashes))
    return len(terms)


class Lexicon:
    """The terms that `write_lexicon` wrote into a folder."""

    def __init__(self, folder: Path) -> None:
        hashes = json.loads((folder / _FILE).read_bytes())
        self._terms: set[str] = set(hashes["terms"])
        self._words: set[str] = set(hashes["words"])

    def has_words(self, words: Words) -> Bools:
        """Which words occur in some term."""
        return _are_among(stem_phrases(words.forms), self._words)[words.form_ids]

    def has_terms(self, words: Words, spans: Spans) -> Bools:
        """Which spans are whole terms. One with a hyphen never is, as saved models have learned."""
        stems = words.spread(stem_phrases(words.forms))
        places = zip(spans.first.tolist(), spans.stop.tolist(), strict=True)
        return _are_among((" ".join(stems[first:stop]) for first, stop in places), self._terms)


def _are_among(stems: Iterable[str], hashes: set[str]) -> Bools:
    return np.array([_hash(stem) in hashes for stem in stems], np.bool_)


def _hash(stem: str) -> str:
    return hashlib.blake2b(stem.encode(), digest_size=6).hexdigest()
