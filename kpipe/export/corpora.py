"""Writing a build for other tools, split by document into train, validation and test."""

from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus.splits import SPLIT_NAMES, split_corpus
from kpipe.display.tables import print_csv
from kpipe.errors import InputError
from kpipe.export.bio import tag_words
from kpipe.export.formats import ExportFormat
from kpipe.export.mentions import Mentions, PhraseChoice, document_bounds
from kpipe.export.parts import Part
from kpipe.export.whole_documents import SOURCE_COLUMNS, WORD_COLUMNS, join_sentences
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE, wiki_or_default

_STORED_COLUMNS = [*SOURCE_COLUMNS, "sentence_id", "doc_offset", "text", "words", "tags", "labels", "weights"]


@dataclass(frozen=True, kw_only=True)
class CorpusExport:
    """What to export of a build.

    Attributes:
        sentence_files: The build's `sentences-*.parquet`.
        text_files: For a user's documents, the file of original texts behind each of those; else None.
        choice: Which phrases to mark.
        whole_documents: Whether a row is a document, and not a sentence.
        language: The code of the build's language.
    """

    sentence_files: list[Path]
    text_files: list[Path] | None
    choice: PhraseChoice = field(default_factory=PhraseChoice)
    whole_documents: bool = False
    language: str = DEFAULT_LANGUAGE

    def write(self, export_format: ExportFormat, folder: Path) -> dict[str, int]:
        """Write the splits into `folder/data`, which must not exist yet.

        Args:
            export_format: One of `FORMATS` that is for a corpus.
            folder: The export's folder.

        Returns:
            The number of rows in each split that has any.

        Raises:
            InputError: If no phrase reaches the choice's `min_score`.
        """
        write_part: Callable[[Part], None] = resolve_name(export_format.writer)
        (folder / "data").mkdir(parents=True)
        counts: Counter[str] = Counter()
        n_marked = 0
        remaining_splits = split_corpus(self.sentence_files)
        for number in range(len(self.sentence_files)):
            table, mentions = self._read(number)
            splits, remaining_splits = np.split(remaining_splits, [len(mentions.sentences)])
            if self.whole_documents:
                splits = splits[document_bounds(mentions.sentences)[:-1]]
            for split in np.unique(splits):
                name, rows = SPLIT_NAMES[split], table.filter(splits == split)
                write_part(Part(rows, self.whole_documents, folder / "data" / name, number))
                counts[name] += len(rows)
            n_marked += len(mentions.rows)
        if self.choice.min_score is not None and not n_marked:
            raise InputError(f"No phrase of this corpus scores {self.choice.min_score:g} or more.")
        return {name: counts[name] for name in reversed(SPLIT_NAMES) if counts[name]}

    def write_sources(self, path: Path) -> None:
        """Write a CSV file with the address and revision of each page, to credit its authors."""
        tables = (pq.ParquetFile(file).read(SOURCE_COLUMNS) for file in self.sentence_files)
        pages = (page for table in tables for page in table.take(document_bounds(table)[:-1]).to_pylist())
        with path.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
            print_csv(SOURCE_COLUMNS, (list(page.values()) for page in pages))

    def _read(self, number: int) -> tuple[pa.Table, Mentions]:
        """The exported rows of one file, and the mentions that are marked in them."""
        mentions = self._marked_mentions(pq.ParquetFile(self.sentence_files[number]))
        labels, bio_tags = tag_words(mentions, are_stored_labels=self.choice.is_default)
        sentences = mentions.sentences.drop_columns("labels")
        sentences = sentences.append_column("labels", labels).append_column("bio_tags", bio_tags)
        if self.whole_documents:
            originals = pq.ParquetFile(self.text_files[number]).read() if self.text_files else None
            gap = " " if wiki_or_default(self.language).has_spaces else ""
            return join_sentences(sentences, mentions, originals, gap), mentions
        sentences = sentences.select([*SOURCE_COLUMNS, "sentence_id", "text", *WORD_COLUMNS])
        return sentences.append_column("mentions", mentions.as_lists(mentions.rows, len(sentences))), mentions

    def _marked_mentions(self, file: pq.ParquetFile) -> Mentions:
        if self.choice.is_default:
            return Mentions.read(file.read([*_STORED_COLUMNS, "mentions"]), "mentions")
        # A build of format 1 accepted all its candidates, and has no column for them.
        column = "candidates" if "candidates" in file.schema_arrow.names else "mentions"
        return Mentions.read(file.read([*_STORED_COLUMNS, column]), column).choose(self.choice)
