"""How common each word is in Wikipedia."""

import json
from pathlib import Path

import numpy as np

from kpipe.corpus.database import text_database
from kpipe.text.arrays import Floats

FILE = "word-counts.json"
MAX_COUNTED_WORDS = 300_000


def count_words(text_files: list[Path], folder: Path, scratch: Path) -> int:
    """Write each word's count and the number of pages that hold it, commonest word first.

    Args:
        text_files: Parquet files of cleaned pages.
        folder: Where to write `FILE`.
        scratch: A folder for what does not fit in memory.

    Returns:
        The number of pages.
    """
    with text_database(text_files, scratch) as database:
        n_pages = int(database.value("SELECT count(DISTINCT doc_order) FROM texts"))
        rows = database.sql(
            rf"""
            SELECT word, sum(n)::BIGINT, count(*) FROM (
                SELECT word, doc_order, count(*) AS n
                FROM texts, unnest(regexp_extract_all(lower(text), '[\pL\pN]+')) AS words (word)
                GROUP BY ALL
            ) GROUP BY word ORDER BY 2 DESC, 1 LIMIT {MAX_COUNTED_WORDS}
            """
        ).fetchall()
    counts = {"pages": n_pages, "words": {word: [n_uses, in_pages] for word, n_uses, in_pages in rows}}
    (folder / FILE).write_text(json.dumps(counts))
    return n_pages


class WordCounts:
    """The counts that `count_words` wrote into a folder."""

    def __init__(self, folder: Path) -> None:
        counts = json.loads((folder / FILE).read_bytes())
        self._n_pages: int = counts["pages"]
        self._words: dict[str, list[int]] = counts["words"]

    def idf_and_frequency(self, forms: list[str]) -> tuple[Floats, Floats]:
        """Each form's IDF and log frequency, in any letter case, both scaled to lie from 0 to 1."""
        counts = [self._words.get(form.lower(), (0, 0)) for form in forms]
        n_uses, in_pages = np.array(counts, np.float64).reshape(-1, 2).T
        most_uses, _ = next(iter(self._words.values()))
        return 1 - np.log1p(in_pages) / np.log1p(self._n_pages), np.log1p(n_uses) / np.log1p(most_uses)
