"""The text of a formatted document: its paragraphs, headings, list items and cells, each set apart."""

import re
from collections.abc import Iterable

from kpipe.documents.columns import Row

# Control characters, soft hyphens, spaces with no width, and halves of surrogate pairs.
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\ud800-\udfff]")


def tidy(text: str) -> str:
    """The text on one line, with single spaces and without invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).split())


def as_row(blocks: Iterable[str], title: str | None) -> Row:
    """A reader's row for a document. A blank line parts the blocks, so that no phrase runs across two."""
    return {"text": "\n\n".join(filter(None, map(tidy, blocks))), "title": tidy(title or "")}
