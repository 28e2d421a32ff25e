"""A pretrained encoder that reads words: any length of text, in windows, batched by length."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware, attention_kernels
from kpipe.encoding.known import weights_id
from kpipe.encoding.layouts import GroupedLayout, Layout, PaddedLayout
from kpipe.encoding.loading import load_network, load_tokenizer
from kpipe.encoding.memory import MemoryGuard
from kpipe.encoding.networks import Head
from kpipe.encoding.windows import WindowReader, Windows
from kpipe.errors import InputError
from kpipe.text.arrays import Floats, Ints, bounds_of, ranges, row_of_each
from kpipe.text.windows import length_batches

WINDOW_PIECES = 256
_CPU_BATCH_PIECES = 4096
_GPU_BATCH_PIECES = 131_072


class Encoder:
    """A pretrained network, loaded on its device.

    It never returns NaN or infinity. If float16 overflows, it goes on in float32. In any other precision,
    its methods raise an InputError.

    Args:
        checkpoint: Its files.
        hardware: Where it runs, and in what precision.
        window_pieces: The most word pieces that it reads at once.

    Attributes:
        read: Turns words into the windows that the methods take.
        width: The length of a word's vector.
        weights_id: What it is known by, under any name.
        pads: Whether attention reads a batch as one padded block, as on a GPU.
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
        self.pads = not hardware.is_cpu
        self._checkpoint = checkpoint
        self._device = self.network.embeddings.device  # "cuda" alone may mean another GPU on another thread
        self._guard = MemoryGuard()
        # On a CPU, each new size of batch compiles a kernel that is kept, so sizes are few.
        self._pieces_step = min(16 if hardware.precision == "float32" else 64, window_pieces)

    def attention(self, windows: Windows, heads: Sequence[Head]) -> Floats:
        """The attention that each word receives, a column a head. An average piece receives 1."""

        def received(ids: Tensor, layout: Layout, words: Tensor, _: Tensor) -> Tensor:
            return _sum_by(words, self.network.attention(ids, layout, heads)[0])[1:]

        return self._run(windows, received, len(heads))

    def probe(
        self, windows: Windows, heads: Sequence[Head], read: Callable[[Tensor, Tensor], Tensor], width: int
    ) -> tuple[Floats, Floats]:
        """`attention`, and from the same pass a row of `width` numbers for each word.

        `read` makes those, on the device, from the words' attention and their vectors as they enter the
        last head's layer.
        """

        def both(ids: Tensor, layout: Layout, words: Tensor, _: Tensor) -> Tensor:
            received, states = self.network.attention(ids, layout, heads)
            attention = _sum_by(words, received)[1:]
            return torch.hstack([attention, read(attention, _mean_by(words, states.float())[1:])])

        found = self._run(windows, both, len(heads) + width)
        return found[:, : len(heads)], found[:, len(heads) :]

    def vectors(self, windows: Windows) -> Floats:
        """Each word's vector in context: the mean of its pieces after the last layer."""
        return self._run(windows, self._vectors, self.width)

    def cosines(self, windows: Windows) -> Floats:
        """Each word's cosine to the mean vector of its window's words."""

        def cosine(ids: Tensor, layout: Layout, words: Tensor, windows: Tensor) -> Tensor:
            vectors = self._vectors(ids, layout, words, windows)
            centres = _sum_by(windows, vectors)[windows]
            return functional.cosine_similarity(vectors, centres)[:, None]

        return self._run(windows, cosine, 1)[:, 0]

    def states(self, windows: Windows, batch: Ints) -> Tensor:
        """Each piece's vector after the last layer, for these windows end to end."""
        pieces, ids, layout = self._pack(windows, batch)
        return self._finite(lambda: self.network.states(ids, layout)[: len(pieces)])

    def _pack(self, windows: Windows, batch: Ints) -> tuple[Ints, Tensor, Layout]:
        """Where the batch's pieces are, and their ids and layout, with any filler at the end."""
        lengths = windows.bounds[batch + 1] - windows.bounds[batch]
        pieces = ranges(windows.bounds[batch], lengths)
        if self.pads:
            layout = PaddedLayout(lengths, self._device, self.read.window_pieces)
            return pieces, self._tensor(windows.ids[pieces]), layout
        n_filler = -len(pieces) % self._pieces_step
        if n_filler:
            lengths = np.append(lengths, n_filler)
        return pieces, self._tensor(np.pad(windows.ids[pieces], (0, n_filler))), GroupedLayout(lengths)

    def _finite(self, compute: Callable[[], Tensor]) -> Tensor:
        """What `compute` gets from the network, which is loaded again in float32 if float16 overflows."""
        was_float16 = self.hardware.precision == "float16"
        with attention_kernels(self._device):
            values = compute()
        if values.isfinite().all():
            return values
        name = self._checkpoint.name
        if not was_float16:
            raise InputError(f"The encoder {name!r} gives NaN or infinity: its weights may be damaged.")
        logging.getLogger(__name__).warning("The encoder %r overflows float16: going on in float32.", name)
        hardware = Hardware(str(self._device), "float32")
        self.network = load_network(self._checkpoint.folder, hardware)
        self.hardware = hardware  # last, since other threads tell the network's precision by it
        return self._finite(compute)

    def _tensor(self, array: Ints) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _vectors(self, ids: Tensor, layout: Layout, words: Tensor, _: Tensor) -> Tensor:
        return _mean_by(words, self.network.states(ids, layout).float())[1:]

    def _run(
        self, windows: Windows, compute: Callable[[Tensor, Layout, Tensor, Tensor], Tensor], width: int
    ) -> Floats:
        """A row for each word, from `compute(ids, layout, word of each piece, window of each word)`.

        Words are numbered from 1 within the batch; 0 gathers the special tokens and any filler.
        """
        lengths = np.diff(windows.bounds)

        @torch.inference_mode()
        def work(batch: Ints) -> tuple[Ints, Floats]:
            pieces, ids, layout = self._pack(windows, batch)
            word_ids = windows.word_ids[pieces]
            begins = (word_ids >= 0) & (np.diff(word_ids, prepend=-1) != 0)
            owners = row_of_each(bounds_of(lengths[batch]))[begins]
            words = np.pad(np.cumsum(begins) * (word_ids >= 0), (0, len(ids) - len(pieces)))
            values = self._finite(lambda: compute(ids, layout, self._tensor(words), self._tensor(owners)))
            return word_ids[begins], values.cpu().numpy()

        result = np.zeros((windows.n_words, width), np.float32)
        budget = _CPU_BATCH_PIECES if self.hardware.is_cpu else _GPU_BATCH_PIECES
        for batch in length_batches(lengths, budget):
            for _, (word_ids, values) in self._guard.run(work, batch, lengths):
                result[word_ids] = values
        return result


def _sum_by(rows: Tensor, values: Tensor) -> Tensor:
    sums = values.new_zeros(int(rows.max()) + 1, values.shape[1])
    if values.is_cuda:  # where `index_add_` adds in another order each time, so that labels would not repeat
        return sums.index_put_((rows,), values, accumulate=True)
    return sums.index_add_(0, rows, values)


def _mean_by(rows: Tensor, values: Tensor) -> Tensor:
    return _sum_by(rows, values) / rows.bincount()[:, None]
