"""What the system knows from outside its corpus: Wikipedia's word counts, word vectors, a lexicon."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from kpipe.corpus.database import text_database
from kpipe.documents.reading import decode
from kpipe.errors import InputError
from kpipe.text.arrays import Bools, Floats
from kpipe.text.pieces import Pieces
from kpipe.text.stems import stem_phrases

VECTOR_WIDTH = 100
MAX_COUNTED_WORDS = 300_000
MAX_VECTORS = 400_000  # a GloVe file lists its commonest words first


def count_words(text_files: list[Path], folder: Path, scratch: Path) -> int:
    """Write each word's count and the number of pages that hold it. Returns the number of pages."""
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
    counts = {"pages": n_pages, "words": {word: counts for word, *counts in rows}}
    (folder / "word-counts.json").write_text(json.dumps(counts))
    return n_pages


def read_glove(path: Path) -> tuple[Tokenizer, Floats]:
    """A GloVe text file, plain or gzipped. An unknown word has the zero vector."""
    vocabulary, rows = {"[unknown]": 0}, []
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().replace("\t", " ").split(" ")
                is_header = number == 1 and len(values) == 1  # word2vec's text format starts with its size
                if (
                    word
                    and not is_header
                    and len(vocabulary) <= MAX_VECTORS
                    and word.lower() not in vocabulary
                ):
                    rows.append(np.array(values, np.float32))
                    vocabulary[word.lower()] = len(rows)
                    if not values or len(values) != len(rows[0]):
                        raise ValueError(f"line {number} has {len(values)} numbers")
        if not rows:
            raise ValueError("it is empty")
        table = np.stack([np.zeros_like(rows[0]), *rows])
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path} is not a GloVe text file, with a word and its numbers on each line: {error}."
        ) from error
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[unknown]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer, table / table.std()


def write_vectors(tokenizer: Tokenizer, table: Floats, folder: Path) -> None:
    tokenizer.save(str(folder / "vector-words.json"), pretty=False)
    save_file({"vectors": table.astype(np.float16)}, folder / "vectors.safetensors")


def write_lexicon(path: Path | None, folder: Path) -> int:
    """From a file with a term on each line. Returns the number of terms.

    Only hashes of their stems are kept, so that sharing a model does not pass on a licensed list.
    """
    lines = decode(path.read_bytes(), str(path)).splitlines() if path else []
    terms = set(stem_phrases([line.strip() for line in lines if line.strip()]))
    parts = {"terms": terms, "words": {word for term in terms for word in term.split()}}
    (folder / "lexicon.json").write_text(
        json.dumps({name: sorted(map(_hash, stems)) for name, stems in parts.items()})
    )
    return len(terms)


def _hash(stem: str) -> str:
    return hashlib.blake2b(stem.encode(), digest_size=6).hexdigest()


def write_pipeline(name: str | None, folder: Path) -> None:
    """A model must be given the tags that it learned from, whatever `KPIPE_SPACY` says later."""
    (folder / "spacy.json").write_text(json.dumps({"pipeline": name}))


@dataclass(frozen=True)
class Knowledge:
    """Reads what the functions above wrote into one folder."""

    folder: Path

    @cached_property
    def pipeline(self) -> str | None:
        name: str | None = json.loads((self.folder / "spacy.json").read_bytes())["pipeline"]
        return name

    def in_lexicon(self, stems: list[str], part: Literal["terms", "words"]) -> Bools:
        """Which stems are whole terms of the lexicon, or words of its terms."""
        return np.array([_hash(stem) in self._lexicon[part] for stem in stems], np.bool_)

    def rarity(self, forms: list[str]) -> tuple[Floats, Floats]:
        """Each form's IDF and log frequency in Wikipedia, both scaled to lie from 0 to 1."""
        n_pages, words = self._counts
        counts = np.array([words.get(form.lower(), (0, 0)) for form in forms], np.float64).reshape(-1, 2)
        commonest = next(iter(words.values()))[0]
        return 1 - np.log1p(counts[:, 1]) / np.log1p(n_pages), np.log1p(counts[:, 0]) / np.log1p(commonest)

    def vectors(self, forms: list[str]) -> Floats:
        """The mean of each form's pieces: one piece for GloVe, any number for an encoder."""
        tokenizer, table = self._vectors
        pieces = Pieces.of_forms([form.lower() for form in forms], tokenizer)
        sums = np.add.reduceat(table[pieces.ids].astype(np.float32), pieces.bounds[:-1])
        means: Floats = (sums / pieces.counts[:, None]).astype(np.float32)
        return means

    @cached_property
    def _lexicon(self) -> dict[str, set[str]]:
        return {
            part: set(hashes)
            for part, hashes in json.loads((self.folder / "lexicon.json").read_bytes()).items()
        }

    @cached_property
    def _counts(self) -> tuple[int, dict[str, list[int]]]:
        counts = json.loads((self.folder / "word-counts.json").read_bytes())
        return counts["pages"], counts["words"]

    @cached_property
    def _vectors(self) -> tuple[Tokenizer, Floats]:
        tokenizer = Tokenizer.from_file(str(self.folder / "vector-words.json"))
        return tokenizer, load_file(self.folder / "vectors.safetensors")["vectors"]
