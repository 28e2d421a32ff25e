"""A corpus in CoNLL's columns: word, part of speech and BIO tag."""

from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from kpipe.export.parts import Part

_DOCUMENT_START = "-DOCSTART- -X- O O\n\n"


def write(part: Part) -> None:
    """Add to `SPLIT.conll` a line for each word, and a blank line after each sentence."""
    with part.path.with_suffix(".conll").open("a", encoding="utf-8") as file:
        rows = _lines(part.table).to_pylist()
        if part.holds_documents:
            for lines, starts in zip(rows, part.table["sentence_starts"].to_pylist(), strict=True):
                file.write(_DOCUMENT_START)
                file.writelines(_sentence(lines[a:b]) for a, b in pairwise([*starts, len(lines)]))
        else:
            file.writelines(map(_sentence, rows))


def _lines(table: pa.Table) -> pa.ListArray:
    """For each row, a list with a line for each word."""
    words, tags, bio_tags = (table[name].combine_chunks() for name in ("words", "tags", "bio_tags"))
    # Readers split a line at any white space, which a word that was wrapped across lines holds.
    spellings = pc.binary_join(pc.utf8_split_whitespace(words.values), "")
    parts_of_speech = pc.if_else(pc.equal(tags.values, ""), "_", tags.values).fill_null("_")
    lines = pc.binary_join_element_wise(spellings, parts_of_speech, bio_tags.values.cast(pa.string()), "\t")
    return pa.ListArray.from_arrays(words.offsets, lines)


def _sentence(lines: list[str]) -> str:
    return "\n".join(lines) + "\n\n"
