"""What a worker does to clean a dump. It imports no Arrow or NumPy, so that a worker starts at once."""

from dataclasses import dataclass

from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia.cleaning import clean_page
from kpipe.wikipedia.wiki import Namespaces


@dataclass(frozen=True)
class PageBatch:
    """The `wikitexts` of some pages, with the `language` and `namespaces` of their dump."""

    wikitexts: list[str]
    language: str
    namespaces: Namespaces


def clean_batch(batch: PageBatch) -> tuple[list[list[str]], Drops]:
    """The sentences of each page, and the counts of what was left out."""
    drops = Drops()
    cleaned = [clean_page(wikitext, drops, batch.language, batch.namespaces) for wikitext in batch.wikitexts]
    drops.update(Drop("page", "no_sentence") for sentences in cleaned if not sentences)
    return cleaned, drops
