"""The generator of the `best` recipe: a fine-tuned transformer that classifies every span."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import Encoder
from kpipe.encoding.hardware import Hardware
from kpipe.scienceie.data.analysis import Analysis, Targets
from kpipe.scienceie.generator.tagger import MAX_SPAN_WORDS, CandidateTagger, EncodedWindows
from kpipe.text.arrays import Ints, bounds_of

if TYPE_CHECKING:
    from kpipe.encoding.fine_tuning import LearningEncoder

_WINDOW_PIECES = 384
_SPAN_WIDTH = 192
_DROPOUT = 0.1
_PROPOSED_ABOVE = 0.03
# A span's classes are "no mention", and then the types.
_NO_MENTION, _FIRST_TYPE_CLASS = range(2)
# A second, denser task in training: whether a token starts a span, ends one, or lies in one of each type.
_STARTS, _ENDS, _IN_FIRST_TYPE = range(3)
_EDGE_LOSS_WEIGHT = 0.3


def default_precision(checkpoint: Checkpoint) -> str:
    """The type in which this machine runs a span model on the encoder."""
    model_type = json.loads((checkpoint.folder / "config.json").read_bytes()).get("model_type")
    return Hardware.detect(int8=model_type == "roberta").precision  # which keeps 98% of its mentions so


class SpanTagger(CandidateTagger):
    """Classifies each span of up to `MAX_SPAN_WORDS` tokens by its ends, its mean and its length.

    Spans are judged one by one, so they may nest. Those with a probability over 0.03 are proposed.

    Args:
        encoder: A `LearningEncoder` to train and save, or the faster `Encoder` only to predict.
        n_types: The number of mention types.
    """

    def __init__(self, encoder: "Encoder | LearningEncoder", n_types: int) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.width
        self.head = nn.ModuleDict(
            {
                "first": nn.Linear(width, _SPAN_WIDTH),
                "last": nn.Linear(width, _SPAN_WIDTH),
                "inside": nn.Linear(width, _SPAN_WIDTH),
                "length": nn.Embedding(
                    MAX_SPAN_WORDS, _SPAN_WIDTH, _weight=torch.zeros(MAX_SPAN_WORDS, _SPAN_WIDTH)
                ),
                "classes": nn.Linear(_SPAN_WIDTH, _FIRST_TYPE_CLASS + n_types),
                "edges": nn.Linear(width, _IN_FIRST_TYPE + n_types),
            }
        )
        self.head.get_parameter("classes.bias").data[_NO_MENTION] = 6  # about one span in 200 is a mention
        self.to_hardware(encoder.hardware)

    @classmethod
    def trainable(
        cls, checkpoint: Checkpoint, n_types: int, precision: str, n_layers: int | None = None
    ) -> "SpanTagger":
        """A tagger that has yet to learn: a new head on a pretrained encoder.

        Args:
            checkpoint: The encoder's files.
            n_types: The number of mention types.
            precision: As in `NetworkSpec`.
            n_layers: How many of the encoder's first layers to keep; None for all.
        """
        from kpipe.encoding.fine_tuning import LearningEncoder

        hardware = Hardware(Hardware.detect().device, precision)
        return cls(LearningEncoder(checkpoint, hardware, _WINDOW_PIECES, n_layers), n_types)

    @classmethod
    def load(cls, folder: Path, precision: str | None, *, to_train: bool) -> "SpanTagger":
        """Read what `save` wrote. The arguments are those of `load_generator`."""
        head = load_file(folder / "span-head.safetensors")
        n_types = len(head["classes.bias"]) - _FIRST_TYPE_CLASS
        checkpoint = Checkpoint.in_folder(folder / "encoder")
        precision = precision or default_precision(checkpoint)
        if to_train:
            tagger = cls.trainable(checkpoint, n_types, precision)
        else:
            hardware = Hardware(Hardware.detect().device, precision)
            tagger = cls(Encoder(checkpoint, hardware, _WINDOW_PIECES), n_types)
        tagger.head.load_state_dict(head)
        return tagger

    def save(self, folder: Path) -> None:
        """Write the encoder and the head into a folder that exists.

        Raises:
            TypeError: If the tagger was loaded only to predict.
        """
        if isinstance(self.encoder, Encoder):
            raise TypeError("Only a tagger that was loaded `to_train` can be saved.")
        self.encoder.save(folder / "encoder")
        save_file(self.head.state_dict(), folder / "span-head.safetensors")

    def encode(self, analysis: Analysis) -> EncodedWindows:
        """The analysed texts as word pieces, in windows of about a paragraph."""
        return _EncodedParagraphs(self, analysis)


class _EncodedParagraphs(EncodedWindows):
    def __init__(self, network: SpanTagger, analysis: Analysis) -> None:
        self._network = network
        self._pieces = pieces = network.encoder.read(analysis.words)
        in_a_token = np.flatnonzero(pieces.word_ids >= 0)  # unlike the marks at a window's ends
        token_bounds = np.searchsorted(pieces.word_ids[in_a_token], np.arange(pieces.n_words + 1))
        self._first_pieces = in_a_token[token_bounds[:-1]]
        self._last_pieces = in_a_token[token_bounds[1:] - 1]
        self.cuts = np.searchsorted(self._first_pieces, pieces.bounds)

    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        logits, edge_logits, lengths = self._logits(windows)
        firsts = np.arange(logits.shape[1])[:, None]
        stops = firsts + 1 + np.arange(MAX_SPAN_WORDS)
        fits = stops <= lengths[:, None, None]
        is_known = fits & ~targets.is_partial[self.cuts[windows]][:, None, None]
        classes, weights = np.full(fits.shape, _NO_MENTION, np.int64), is_known.astype(np.float32)
        edges = np.zeros(edge_logits.shape, np.float32)
        for row, window in enumerate(windows):
            for first, stop, type_id, weight in self.targets_in(window, targets):
                # In partial text, spans that overlap an accepted phrase are wrong as surely as it is right.
                overlaps = (firsts < stop) & (stops > first) & fits[row]
                weights[row, overlaps] = np.maximum(weights[row, overlaps], weight)
                edges[row, first, _STARTS] = 1
                edges[row, stop - 1, _ENDS] = 1
                edges[row, first:stop, _IN_FIRST_TYPE + type_id] = 1
                if stop - first <= MAX_SPAN_WORDS:
                    classes[row, first, stop - first - 1] = _FIRST_TYPE_CLASS + type_id
        tensor = self._network.tensor
        losses = functional.cross_entropy(logits.flatten(0, 2), tensor(classes).flatten(), reduction="none")
        is_token_known = is_known[..., :1]  # a token is a span of length one
        edge_loss = functional.binary_cross_entropy_with_logits(
            edge_logits, tensor(edges), tensor(is_token_known).float(), reduction="sum"
        )
        total: Tensor = losses @ tensor(weights).flatten() + _EDGE_LOSS_WEIGHT * edge_loss
        return total / int(lengths.sum())

    def span_probabilities(self, windows: Ints) -> tuple[Tensor, Tensor]:
        logits, _, _ = self._logits(windows)
        probabilities = logits.softmax(3)[..., _FIRST_TYPE_CLASS:]
        return probabilities, probabilities.sum(3) > _PROPOSED_ABOVE

    def _logits(self, windows: Ints) -> tuple[Tensor, Tensor, Ints]:
        """Those of the spans' classes and of the tokens' edges, and the windows' lengths."""
        network, head, bounds = self._network, self._network.head, self._pieces.bounds
        states = network.encoder.states(self._pieces, windows).float()
        states = functional.dropout(states, _DROPOUT, network.training)
        tokens, lengths = self.padded_tokens(windows)
        # `states` has a row for each piece of these windows only, end to end.
        shifts = bounds_of(bounds[windows + 1] - bounds[windows])[:-1] - bounds[windows]
        firsts = states[network.tensor(self._first_pieces[tokens] + shifts[:, None])]
        lasts = states[network.tensor(self._last_pieces[tokens] + shifts[:, None])]

        more_tokens = torch.arange(MAX_SPAN_WORDS, device=states.device)
        inside = head["inside"](firsts + lasts)
        sums = inside.cumsum(1)
        means = (_at_span_ends(sums) - (sums - inside)[:, :, None]) / (1 + more_tokens[:, None])
        ends = head["first"](firsts)[:, :, None] + _at_span_ends(head["last"](lasts))
        hidden = ends + means + head["length"](more_tokens)
        return head["classes"](functional.gelu(hidden)), head["edges"](firsts + lasts), lengths


def _at_span_ends(of_tokens: Tensor) -> Tensor:
    """From (window, token, unit), the value at each span's last token: (window, first, length - 1, unit)."""
    return functional.pad(of_tokens, (0, 0, 0, MAX_SPAN_WORDS - 1)).unfold(1, MAX_SPAN_WORDS, 1).mT
