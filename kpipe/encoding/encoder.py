"""A pretrained encoder that reads words: any length of text, in windows, batched by length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware, MemoryGuard
from kpipe.encoding.known import weights_id
from kpipe.encoding.loading import load_network, load_tokenizer
from kpipe.encoding.networks import Groups, Head
from kpipe.text.arrays import Floats, Ints, bounds_of, ranges, row_of_each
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

    @property
    def pieces(self) -> Pieces:
        """The pieces of each word."""
        in_word = self.word_ids >= 0
        return Pieces(self.ids[in_word], np.searchsorted(self.word_ids[in_word], np.arange(self.n_words + 1)))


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
    """A pretrained network, loaded on its device.

    Args:
        checkpoint: Its files.
        hardware: Where it runs, and in what precision.
        window_pieces: The most word pieces that it reads at once.

    Attributes:
        read: Turns words into the windows that the methods take.
        width: The length of a word's vector.
        weights_id: What it is known by, under any name.
    """

    def __init__(
        self, checkpoint: Checkpoint, hardware: Hardware, window_pieces: int = WINDOW_PIECES
    ) -> None:
        self.hardware = hardware
        self.network = load_network(checkpoint.folder, hardware)
        window_pieces = min(window_pieces, self.network.max_pieces)
        self.read = WindowReader(load_tokenizer(checkpoint), window_pieces)
        self.width = self.network.embeddings.shape[1]
        self.weights_id = weights_id(checkpoint.folder)
        self._guard = MemoryGuard()
        # Below float32, each new size of batch compiles a kernel that is kept, so sizes are made few.
        self._pieces_step = 1 if hardware.precision == "float32" else min(64, window_pieces)

    def attention(self, windows: Windows, heads: Sequence[Head]) -> Floats:
        """The attention that each word receives, a column a head. An average piece receives 1."""

        def received(ids: Tensor, groups: Groups, words: Tensor, _: Tensor) -> Tensor:
            return _sum_by(words, self.network.attention(ids, groups, heads)[0])[1:]

        return self._run(windows, received, len(heads))

    def probe(
        self, windows: Windows, heads: Sequence[Head], read: Callable[[Tensor, Tensor], Tensor], width: int
    ) -> tuple[Floats, Floats]:
        """`attention`, and from the same pass a row of `width` numbers for each word.

        `read` makes those, on the device, from the words' attention and their vectors as they enter the
        last head's layer.
        """

        def both(ids: Tensor, groups: Groups, words: Tensor, _: Tensor) -> Tensor:
            received, states = self.network.attention(ids, groups, heads)
            attention = _sum_by(words, received)[1:]
            return torch.hstack([attention, read(attention, _mean_by(words, states.float())[1:])])

        found = self._run(windows, both, len(heads) + width)
        return found[:, : len(heads)], found[:, len(heads) :]

    def vectors(self, windows: Windows) -> Floats:
        """Each word's vector in context: the mean of its pieces after the last layer."""
        return self._run(windows, self._vectors, self.width)

    def cosines(self, windows: Windows) -> Floats:
        """Each word's cosine to the mean vector of its window's words."""

        def cosine(ids: Tensor, groups: Groups, words: Tensor, windows: Tensor) -> Tensor:
            vectors = self._vectors(ids, groups, words, windows)
            centres = _sum_by(windows, vectors)[windows]
            return functional.cosine_similarity(vectors, centres)[:, None]

        return self._run(windows, cosine, 1)[:, 0]

    def states(self, windows: Windows, batch: Ints) -> Tensor:
        """Each piece's vector after the last layer, for these windows end to end."""
        pieces, ids, groups = self._pack(windows, batch)
        return self.network.states(ids, groups)[: len(pieces)]

    def _pack(self, windows: Windows, batch: Ints) -> tuple[Ints, Tensor, Groups]:
        """Where the batch's pieces are, and their ids and groups, with any filler at the end."""
        lengths = windows.bounds[batch + 1] - windows.bounds[batch]
        pieces = ranges(windows.bounds[batch], lengths)
        groups = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        n_filler = -len(pieces) % self._pieces_step
        ids = self._tensor(np.pad(windows.ids[pieces], (0, n_filler)))
        return pieces, ids, groups + [(1, n_filler)] * bool(n_filler)

    def _tensor(self, array: Ints) -> Tensor:
        return torch.from_numpy(array).to(self.hardware.device)

    def _vectors(self, ids: Tensor, groups: Groups, words: Tensor, _: Tensor) -> Tensor:
        return _mean_by(words, self.network.states(ids, groups).float())[1:]

    def _run(
        self, windows: Windows, compute: Callable[[Tensor, Groups, Tensor, Tensor], Tensor], width: int
    ) -> Floats:
        """A row for each word, from `compute(ids, groups, word of each piece, window of each word)`.

        Words are numbered from 1 within the batch; 0 gathers the special tokens and any filler.
        """
        lengths = np.diff(windows.bounds)

        @torch.inference_mode()
        def work(batch: Ints) -> tuple[Ints, Floats]:
            pieces, ids, groups = self._pack(windows, batch)
            word_ids = windows.word_ids[pieces]
            begins = (word_ids >= 0) & (np.diff(word_ids, prepend=-1) != 0)
            owners = row_of_each(bounds_of(lengths[batch]))[begins]
            words = np.pad(np.cumsum(begins) * (word_ids >= 0), (0, len(ids) - len(pieces)))
            values = compute(ids, groups, self._tensor(words), self._tensor(owners))
            return word_ids[begins], values.cpu().numpy()

        result = np.zeros((windows.n_words, width), np.float32)
        budget = _CPU_BATCH_PIECES if self.hardware.is_cpu else _GPU_BATCH_PIECES
        for batch in length_batches(lengths, budget):
            for _, (word_ids, values) in self._guard.run(work, batch, lengths):
                result[word_ids] = values
        return result


def _sum_by(rows: Tensor, values: Tensor) -> Tensor:
    return values.new_zeros(int(rows.max()) + 1, values.shape[1]).index_add_(0, rows, values)


def _mean_by(rows: Tensor, values: Tensor) -> Tensor:
    return _sum_by(rows, values) / rows.bincount()[:, None]
