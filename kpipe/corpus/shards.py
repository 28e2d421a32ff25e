"""Labels are kept in shards, by the hash of their text, so that no text is labelled twice."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from kpipe.corpus.database import TextDatabase, parquet, text_hash
from kpipe.text.windows import chunk_texts


@dataclass(frozen=True)
class Shard:
    """Texts to be labelled together. `digest` stands for them in a key."""

    digest: str
    texts: pa.Array = field(compare=False, repr=False)
    titles: pa.Array = field(compare=False, repr=False)

    @classmethod
    def of(cls, texts: list[str], titles: list[str | None]) -> "Shard":
        """The shard of these texts, in this order, each to be read under its title."""
        digest = hashlib.sha256(b"".join(map(text_hash, texts, titles))).hexdigest()
        return cls(digest, pa.array(texts), pa.array(titles, pa.string()))

    def with_hashes(self, tables: Iterable[tuple[pa.Table, int]]) -> pa.Table:
        """One table of its labels, from each chunk's with its number of texts. A hash replaces `text_id`."""
        hashes = pa.array(list(map(text_hash, self.texts.to_pylist(), self.titles.to_pylist())), pa.uuid())
        parts = []
        for labels, n_texts in tables:
            own = hashes.take(labels["text_id"].combine_chunks())
            parts.append(labels.drop_columns("text_id").append_column("hash", own))
            hashes = hashes[n_texts:]
        return pa.concat_tables(parts)


class Coverage:
    """Which texts have labels in which of the label files. Of two that hold a text, the first serves.

    `n_covered` and `n_missing` count the distinct texts with and without labels.
    """

    def __init__(self, database: TextDatabase, label_files: list[Path]) -> None:
        self._database = database
        if label_files:
            labelled = f"SELECT hash, file_index FROM {parquet(label_files)}"
        else:
            labelled = "SELECT NULL::UUID, 0 LIMIT 0"
        database.sql(
            f"""
            CREATE TABLE covered AS
            SELECT hash, min(file) AS file
            FROM ({labelled}) AS labelled (hash, file)
            SEMI JOIN texts USING (hash) GROUP BY hash;
            CREATE TABLE missing AS
            SELECT min(location) AS location FROM texts ANTI JOIN covered USING (hash) GROUP BY hash
            """
        )
        self.n_covered, self.n_missing = database.count("covered"), database.count("missing")

    def files_used(self) -> list[int]:
        """The positions of the label files that serve some text."""
        return self._database.value("SELECT list_sort(list(DISTINCT file)) FROM covered") or []

    def files_of_parts(self) -> dict[int, list[int]]:
        """For each file of texts that has any, by its position, the label files that cover it."""
        query = """
            SELECT part, list_sort(list(file))
            FROM (SELECT DISTINCT part, file FROM texts JOIN covered USING (hash)) GROUP BY part"""
        return dict(self._database.sql(query).fetchall())

    def missing_shards(self, characters: int) -> Iterator[Shard]:
        """The unlabelled texts in order. After a failure, the shards still missing are cut the same."""
        titles: deque[str | None] = deque()

        def texts() -> Iterator[str]:
            for part in self._database.rows_at("missing"):
                is_document = part["revision_id"].null_count > 0
                titles.extend(part["title"].to_pylist() if is_document else [None] * len(part))
                yield from part["text"].to_pylist()

        for chunk in chunk_texts(texts(), characters):
            yield Shard.of(chunk, [titles.popleft() for _ in chunk])
