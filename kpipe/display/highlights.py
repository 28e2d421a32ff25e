"""Cutting a text into plain and highlighted runs."""

from collections.abc import Iterable
from typing import NamedTuple

Mention = tuple[int, int, str | None]  # start, end and type
Keyphrase = tuple[str, float, Iterable[Mention]]  # text, score and mentions


class Run(NamedTuple):
    """A stretch of text. `label` is None for plain text; for a mention it is its type, or "" for none."""

    text: str
    label: str | None = None


def runs(text: str, mentions: Iterable[Mention]) -> list[Run]:
    """Cut a text at its mentions. Of those that overlap, the one that starts first, and is longest, shows."""
    found, position = [], 0
    for start, end, label in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if start >= position:
            found += [Run(text[position:start]), Run(text[start:end], label or "")]
            position = end
    return [*found, Run(text[position:])]


def keyphrase_runs(text: str, keyphrases: Iterable[Keyphrase], limit: int | None = None) -> list[Run]:
    """Cut a text at its keyphrases' mentions. With a `limit`, only so many characters of it, and then "…"."""
    shown = text[:limit]
    mentions = (
        (start, end, kind) for _, _, own in keyphrases for start, end, kind in own if end <= len(shown)
    )
    ending = " …" if len(shown) < len(text) else ""
    return runs(shown + ending, mentions)
