"""A corpus as spaCy's DocBin.

The file is written as https://spacy.io/api/docbin describes it, for a whole part at once: making a `Doc`
of each row takes ten times as long. It names no language, since its reader brings the vocabulary.
"""

import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from kpipe.export.bio import word_starts
from kpipe.export.parts import Part
from kpipe.system.imports import import_spacy_alone

_GROUP, _LABEL = "keyphrases", "KEYPHRASE"
_SPAN = struct.Struct(">QQQllll")  # id, knowledge base's id, label, tokens from and to, characters likewise


class _Tokens(NamedTuple):
    """As spaCy holds a text: a token may have one space after it, and any other gap is a token too."""

    texts: list[str]
    starts: list[int]
    has_space: list[bool]


def write(part: Part) -> None:
    """Write `SPLIT/NUMBER.spacy`: a Doc for each row, with its phrases in `spans["keyphrases"]`."""
    import_spacy_alone()
    from spacy.strings import get_string_id
    from srsly.msgpack import Packer

    pack, label = Packer(use_bin_type=True).pack, get_string_id(_LABEL)
    texts: list[str] = []
    has_space: list[bool] = []
    lengths, span_groups = [], []
    for text, words, mentions in part.rows("text", "words", "mentions"):
        tokens = _tokens_of(text, words)
        texts += tokens.texts
        has_space += tokens.has_space
        lengths.append(len(tokens.texts))
        spans = [_SPAN.pack(0, 0, label, *span) for span in _spans_of(tokens, mentions)]
        span_groups.append(pack({pack({"name": _GROUP, "attrs": {}, "spans": spans}): [_GROUP]}))
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    strings = encoded.dictionary.to_pylist()
    ids = part.table.select(["doc_id"] if part.holds_documents else ["doc_id", "sentence_id"]).to_pylist()
    message = {
        "version": "0.1",
        "attrs": [get_string_id("ORTH")],
        "tokens": np.array(list(map(get_string_id, strings)), np.uint64)[encoded.indices].tobytes(),
        "spaces": bytes(has_space),
        "lengths": np.array(lengths, np.int32).tobytes(),
        "strings": [_LABEL, *strings],
        "cats": [{}] * len(ids),
        "flags": [{"has_unknown_spaces": False}] * len(ids),
        "span_groups": span_groups,
        "user_data": list(map(pack, ids)),
    }
    part.path.mkdir(exist_ok=True)
    (part.path / f"{part.number:05}.spacy").write_bytes(zlib.compress(pack(message), zlib.Z_BEST_SPEED))


def _tokens_of(text: str, words: list[str]) -> _Tokens:
    starts = word_starts(text, words)
    gaps = [
        text[start + len(word) : stop]
        for word, start, stop in zip(words, starts, [*starts[1:], len(text)], strict=True)
    ]
    if starts[0] == 0 and {"", " "}.issuperset(gaps):  # as in most sentences
        return _Tokens(words, starts, list(map(bool, gaps)))
    tokens = [(text[: starts[0]], 0, False)] if starts[0] else []
    for word, start, gap in zip(words, starts, gaps, strict=True):
        tokens.append((word, start, gap.startswith(" ")))
        if rest := gap.removeprefix(" "):
            tokens.append((rest, start + len(word) + gap.startswith(" "), False))
    return _Tokens(*map(list, zip(*tokens, strict=True)))


def _spans_of(tokens: _Tokens, mentions: list[dict[str, Any]]) -> Iterator[tuple[int, int, int, int]]:
    """Each mention's range of tokens and of characters. One that would cut a token is left out."""
    for mention in mentions:
        start, end = mention["start_char"], mention["end_char"]
        first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
        if first < stop and (start, end) == (
            tokens.starts[first],
            tokens.starts[stop - 1] + len(tokens.texts[stop - 1]),
        ):
            yield first, stop, start, end
