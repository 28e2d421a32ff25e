"""Extractions as CSV."""

from collections.abc import Iterator

from kpipe.display.tables import print_csv
from kpipe.export.extractions import Extractions

_COLUMNS = ("id", "rank", "phrase", "score", "mention_count", "start", "end", "type")


def write(extractions: Extractions) -> None:
    """Print a row for each phrase, with its first mention. A document with none gets a row with its id."""
    print_csv(_COLUMNS, _rows(extractions))


def _rows(extractions: Extractions) -> Iterator[list[object]]:
    for document, keyphrases in extractions:
        for rank, (text, score, mentions) in enumerate(keyphrases, 1):
            first = mentions[0]
            yield [document.id, rank, text, score, len(mentions), first.start, first.end, first.type]
        if not keyphrases:
            yield [document.id, *(None for _ in _COLUMNS[1:])]
