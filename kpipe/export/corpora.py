"""Writing a build's sentences for other tools, split by document into train, validation and test."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.corpus.splits import SPLIT_NAMES, split_corpus
from kpipe.display.tables import print_csv

_SOURCE_COLUMNS = ["doc_id", "title", "url", "revision_id"]
_COLUMNS = [*_SOURCE_COLUMNS, "sentence_id", "text", "words", "tags", "labels", "weights"]


def export(sentence_files: list[Path], form: str, folder: Path) -> dict[str, int]:
    """Write `folder/data`, and return the number of sentences in each split."""
    (folder / "data").mkdir(parents=True)
    counts: Counter[str] = Counter()
    remaining = split_corpus(sentence_files)
    for number, file in enumerate(sentence_files):
        table = _read(file)
        splits = [SPLIT_NAMES[split] for split in remaining[: len(table)]]
        remaining = remaining[len(table) :]
        for split in sorted(set(splits)):
            part = table.filter(pa.array([each == split for each in splits]))
            WRITERS[form](part, folder / "data" / split, number)
            counts[split] += len(part)
    return dict(counts)


def write_sources(sentence_files: list[Path], path: Path) -> None:
    """The address and revision of each page: the credit that CC BY-SA asks for."""
    with path.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
        tables = (pq.ParquetFile(each).read(_SOURCE_COLUMNS) for each in sentence_files)
        pages = (
            page
            for table in tables
            for page in table.group_by(_SOURCE_COLUMNS, use_threads=False).aggregate([]).to_pylist()
        )
        print_csv(_SOURCE_COLUMNS, (list(page.values()) for page in pages))


def _read(file: Path) -> pa.Table:
    """The exported columns, of which `keyphrases` is the mentions with their text."""
    table = pq.ParquetFile(file).read()
    mentions, texts = table["mentions"].combine_chunks(), table["text"].to_pylist()
    fields = {name: mentions.values.field(name) for name in ("start_char", "end_char", "score")}
    places = (mentions.value_parent_indices(), fields["start_char"], fields["end_char"])
    phrases = [
        texts[row][start:end] for row, start, end in zip(*map(pa.Array.to_pylist, places), strict=True)
    ]
    flat = pa.StructArray.from_arrays([pa.array(phrases, pa.string()), *fields.values()], ["phrase", *fields])
    keyphrases = pa.ListArray.from_arrays(mentions.offsets, flat)
    return table.select(_COLUMNS).append_column("keyphrases", keyphrases)


def _rows(table: pa.Table, *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[column].to_pylist() for column in columns), strict=True)


def _parquet(table: pa.Table, stem: Path, number: int) -> None:
    pq.write_table(table, f"{stem}-{number:05}.parquet", compression="zstd")


def _conll(table: pa.Table, stem: Path, _: int) -> None:
    """Word, part of speech and BIO tag, with a blank line after each sentence."""
    with stem.with_suffix(".conll").open("a", encoding="utf-8") as file:
        for text, keyphrases, *of_words in _rows(table, "text", "keyphrases", "words", "tags", "labels"):
            opening, lines, end = {keyphrase["start_char"] for keyphrase in keyphrases}, [], 0
            for word, tag, label in zip(*of_words, strict=True):
                start = text.index(word, end)
                end = start + len(word)
                lines.append(
                    f"{word}\t{tag or '_'}\t{'B-KEY' if start in opening else 'I-KEY' if label else 'O'}\n"
                )
            file.write("".join(lines) + "\n")


def _docbin(table: pa.Table, stem: Path, number: int) -> None:
    """A Doc for each sentence, with its keyphrases in `spans["keyphrases"]`."""
    import srsly
    from spacy.tokens import Doc, DocBin
    from spacy.util import get_words_and_spaces
    from spacy.vocab import Vocab

    # Or spaCy has every installed package searched for plug-ins, three times for each Doc.
    srsly.msgpack_encoders.entry_points = False
    vocabulary, docs = Vocab(), DocBin(["ORTH"], store_user_data=True)
    rows = _rows(table, "text", "words", "keyphrases", "doc_id", "sentence_id")
    for text, words, keyphrases, doc_id, sentence_id in rows:
        doc = Doc(vocabulary, *get_words_and_spaces(words, text))
        spans = (doc.char_span(found["start_char"], found["end_char"], "KEYPHRASE") for found in keyphrases)
        doc.spans["keyphrases"] = [span for span in spans if span]
        doc.user_data = {"doc_id": doc_id, "sentence_id": sentence_id}
        docs.add(doc)
    stem.mkdir(exist_ok=True)
    docs.to_disk(stem / f"{number:05}.spacy")


def _paper(table: pa.Table, stem: Path, _: int) -> None:
    """Sharma and Li's released format: the sentence, a tab, and its keywords, best first, with commas."""
    with stem.with_suffix(".txt").open("a", encoding="utf-8") as file:
        for text, keyphrases in _rows(table, "text", "keyphrases"):
            ranked = sorted(keyphrases, key=lambda keyphrase: -keyphrase["score"])
            listed = dict.fromkeys(
                " ".join(found["phrase"].lower().replace(",", "").split()) for found in ranked
            )
            file.write(f"{' '.join(text.split())}\t{','.join(listed)}\n")


WRITERS: dict[str, Callable[[pa.Table, Path, int], None]] = {
    "parquet": _parquet,
    "conll": _conll,
    "docbin": _docbin,
    "paper": _paper,
}
