"""Frozen word vectors, from a GloVe file or from an encoder's table of word pieces."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.text.arrays import Floats
from kpipe.text.pieces import Pieces

MAX_VECTORS = 400_000  # a GloVe file lists its commonest words first
_ENCODER_VECTOR_WIDTH = 100
_UNKNOWN = "[unknown]"


@dataclass(frozen=True)
class WordVectors:
    """A `table` with a row for each of the `tokenizer`'s pieces. In GloVe, a piece is a whole word."""

    tokenizer: Tokenizer
    table: Floats

    @classmethod
    def from_glove(cls, path: Path) -> "WordVectors":
        """Read a GloVe or word2vec text file, plain or gzipped. An unknown word has the zero vector.

        Raises:
            InputError: If it is no such file.
        """
        open_file = gzip.open if path.suffix.lower() == ".gz" else open
        try:
            with open_file(path, "rt", encoding="utf-8-sig") as lines:
                vocabulary, table = _parse_glove(lines)
        except (ValueError, EOFError, gzip.BadGzipFile) as error:
            raise InputError(
                f"{path} is not a GloVe text file, with a word and its numbers on each line: {error}."
            ) from error
        tokenizer = Tokenizer(models.WordLevel(vocabulary, _UNKNOWN))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        return cls(tokenizer, table / table.std())

    @classmethod
    def from_encoder(cls, checkpoint: Checkpoint) -> "WordVectors":
        """The principal components of an encoder's input vectors."""
        from kpipe.encoding.vectors import piece_vectors, principal_components

        tokenizer, vectors = piece_vectors(checkpoint)
        return cls(tokenizer, principal_components(vectors, _ENCODER_VECTOR_WIDTH).numpy())

    @property
    def width(self) -> int:
        """The length of a vector."""
        return int(self.table.shape[1])

    def of_forms(self, forms: list[str]) -> Floats:
        """A row for each form, in any letter case: the mean of its pieces' vectors."""
        pieces = Pieces.of_forms([form.lower() for form in forms], self.tokenizer)
        sums = np.add.reduceat(self.table[pieces.ids].astype(np.float32), pieces.bounds[:-1])
        means: Floats = (sums / pieces.counts[:, None]).astype(np.float32)
        return means

    def save(self, folder: Path) -> None:
        """Write the tokenizer, and the table in half precision."""
        self.tokenizer.save(str(folder / "vector-words.json"), pretty=False)
        save_file({"vectors": self.table.astype(np.float16)}, folder / "vectors.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "WordVectors":
        """Read what `save` wrote."""
        tokenizer = Tokenizer.from_file(str(folder / "vector-words.json"))
        return cls(tokenizer, load_file(folder / "vectors.safetensors")["vectors"])


def _parse_glove(lines: Iterable[str]) -> tuple[dict[str, int], Floats]:
    """Each word's row, and the table. Of words that differ only in case, the first is kept."""
    vocabulary, rows = {_UNKNOWN: 0}, []
    for number, line in enumerate(lines, 1):
        word, *values = line.rstrip().replace("\t", " ").split(" ")
        is_header = number == 1 and len(values) == 1  # word2vec's text format starts with its size
        if not word or is_header or word.lower() in vocabulary or len(vocabulary) > MAX_VECTORS:
            continue
        rows.append(np.array(values, np.float32))
        vocabulary[word.lower()] = len(rows)
        if not values or len(values) != len(rows[0]):
            raise ValueError(f"line {number} has {len(values)} numbers")
    if not rows:
        raise ValueError("it is empty")
    return vocabulary, np.stack([np.zeros_like(rows[0]), *rows])
