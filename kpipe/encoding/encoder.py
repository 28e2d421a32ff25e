"""A pretrained encoder that reads words: any length of text, in windows, batched by length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kpipe.arrays import Floats, Ints, bounds_of, ranges, row_of_each
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware, MemoryGuard
from kpipe.encoding.networks import Groups, Head, load_network, quiet_transformers
from kpipe.errors import InputError
from kpipe.text.pieces import Pieces
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

WINDOW_PIECES = 256
_CPU_BATCH_PIECES = 4096
_GPU_BATCH_PIECES = 131_072


@dataclass(frozen=True)
class Windows:
    """Windows of word pieces, with their special tokens: a ragged array, ready for the network.

    `word_ids` is the word that each piece is part of, or -1 for a special token.
    """

    ids: Ints
    word_ids: Ints
    bounds: Ints
    n_words: int


@dataclass(frozen=True)
class WindowReader:
    """Turns words into windows. It holds no weights, so it is cheap to send to a worker."""

    tokenizer: Tokenizer
    window_pieces: int

    def __call__(self, words: Words) -> Windows:
        example = self.tokenizer.encode("a")
        n_before = example.special_tokens_mask.index(0)
        specials = np.array(example.ids)[np.flatnonzero(example.special_tokens_mask)]
        pieces = Pieces.of_words(words, self.tokenizer)
        cuts = cut_windows(words, self.window_pieces - len(specials), pieces.counts)
        lengths = np.diff(pieces.bounds[cuts])
        bounds = bounds_of(lengths + len(specials))
        word_ids, ids = np.full((2, bounds[-1]), -1)
        inside = ranges(bounds[:-1] + n_before, lengths)
        ids[inside], word_ids[inside] = pieces.ids, row_of_each(pieces.bounds)
        ids[word_ids < 0] = np.tile(specials, len(lengths))
        return Windows(ids, word_ids, bounds, len(words))


class Encoder:
    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        self.hardware = hardware
        self.network = load_network(checkpoint.folder, hardware)
        window_pieces = min(WINDOW_PIECES, self.network.max_pieces)
        self.read = WindowReader(load_tokenizer(checkpoint), window_pieces)
        self._guard = MemoryGuard()
        # In half precision each new size of batch compiles a kernel that is kept, so sizes are made few.
        self._pieces_step = 1 if hardware.precision == "float32" else min(64, window_pieces)

    def attention(self, windows: Windows, heads: Sequence[Head]) -> Floats:
        """The attention that each word receives, a column a head. An average piece receives 1."""

        def received(ids: Tensor, groups: Groups, words: Tensor, _: Tensor) -> Tensor:
            return _sum_by(words, self.network.attention(ids, groups, heads))[1:]

        return self._run(windows, received, len(heads))

    def vectors(self, windows: Windows) -> Floats:
        """Each word's vector in context: the mean of its pieces after the last layer."""
        return self._run(windows, self._vectors, self.network.embeddings.shape[1])

    def cosines(self, windows: Windows) -> Floats:
        """Each word's cosine to the mean vector of its window's words."""

        def cosine(ids: Tensor, groups: Groups, words: Tensor, windows: Tensor) -> Tensor:
            vectors = self._vectors(ids, groups, words, windows)
            centres = _sum_by(windows, vectors)[windows]
            return functional.cosine_similarity(vectors, centres)[:, None]

        return self._run(windows, cosine, 1)[:, 0]

    def _vectors(self, ids: Tensor, groups: Groups, words: Tensor, _: Tensor) -> Tensor:
        sums = _sum_by(words, self.network.states(ids, groups).float())
        return (sums / words.bincount()[:, None])[1:]

    def _run(
        self, windows: Windows, compute: Callable[[Tensor, Groups, Tensor, Tensor], Tensor], width: int
    ) -> Floats:
        """A row for each word, from `compute(ids, groups, word of each piece, window of each word)`.

        Words are numbered from 1 within the batch; 0 gathers the special tokens and any filler.
        """
        lengths = np.diff(windows.bounds)

        @torch.inference_mode()
        def work(batch: Ints) -> tuple[Ints, Floats]:
            pieces = ranges(windows.bounds[batch], lengths[batch])
            word_ids = windows.word_ids[pieces]
            begins = (word_ids >= 0) & (np.diff(word_ids, prepend=-1) != 0)
            owners = row_of_each(bounds_of(lengths[batch]))[begins]
            groups = [(len(list(run)), length) for length, run in groupby(lengths[batch].tolist())]
            n_filler = -len(pieces) % self._pieces_step
            groups += [(1, n_filler)] * bool(n_filler)
            of_pieces = np.pad(
                [windows.ids[pieces], np.cumsum(begins) * (word_ids >= 0)], [(0, 0), (0, n_filler)]
            )
            ids, words, rows = (
                torch.from_numpy(array).to(self.hardware.device) for array in (*of_pieces, owners)
            )
            return word_ids[begins], compute(ids, groups, words, rows).cpu().numpy()

        result = np.zeros((windows.n_words, width), np.float32)
        budget = _CPU_BATCH_PIECES if self.hardware.is_cpu else _GPU_BATCH_PIECES
        for batch in length_batches(lengths, budget):
            for _, (word_ids, values) in self._guard.run(work, batch, lengths):
                result[word_ids] = values
        return result


def piece_vectors(checkpoint: Checkpoint) -> tuple[Tokenizer, Tensor]:
    """An encoder's vocabulary, and each piece's vector out of context."""
    return load_tokenizer(checkpoint), load_network(checkpoint.folder, Hardware("cpu", "float32")).embeddings


def _sum_by(rows: Tensor, values: Tensor) -> Tensor:
    return values.new_zeros(int(rows.max()) + 1, values.shape[1]).index_add_(0, rows, values)


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    if (path := checkpoint.folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(path))
    elif any(checkpoint.folder.glob("vocab.*")) or any(checkpoint.folder.glob("*.model")):
        from transformers import AutoTokenizer

        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder).backend_tokenizer
    else:
        raise InputError(f"The encoder {checkpoint.name!r} has no tokenizer.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
