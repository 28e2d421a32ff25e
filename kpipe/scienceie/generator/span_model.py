"""The generator of `best` and `fast`: a fine-tuned transformer that classifies every span."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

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
from kpipe.text.arrays import Floats, Ints, bounds_of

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
_LEAST_EDGE_PROBABILITY = 0.005  # a span is not classified if its start or its end is less likely


def default_precision(checkpoint: Checkpoint) -> str:
    """The type in which this machine runs a span model on the encoder."""
    model_type = json.loads((checkpoint.folder / "config.json").read_bytes()).get("model_type")
    return Hardware.detect(int8=model_type == "roberta").precision  # which keeps 98% of its mentions so


class SpanTagger(CandidateTagger):
    """Classifies each span of up to `MAX_SPAN_WORDS` tokens by its ends, its mean and its length.

    Spans are judged one by one, so they may nest. Those with a probability over 0.03 are proposed. A
    target's weight is taken for its probability, so it can learn from a teacher's doubts too.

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
    def load(cls, folder: Path, precision: str | None) -> "SpanTagger":
        """Read what `save` wrote, only to predict. The arguments are those of `load_generator`."""
        head = load_file(folder / "span-head.safetensors")
        checkpoint = Checkpoint.in_folder(folder / "encoder")
        hardware = Hardware(Hardware.detect().device, precision or default_precision(checkpoint))
        n_types = len(head["classes.bias"]) - _FIRST_TYPE_CLASS
        tagger = cls(Encoder(checkpoint, hardware, _WINDOW_PIECES), n_types)
        tagger.head.load_state_dict(head)
        return tagger

    def save(self, folder: Path) -> None:
        """Write the encoder and the head into a folder that exists.

        Raises:
            TypeError: If the tagger was loaded only to predict.
        """
        if isinstance(self.encoder, Encoder):
            raise TypeError("Only a tagger that is `trainable` can be saved.")
        self.encoder.save(folder / "encoder")
        save_file(self.head.state_dict(), folder / "span-head.safetensors")

    def encode(self, analysis: Analysis) -> EncodedWindows:
        """The analysed texts as word pieces, in windows of about a paragraph."""
        return _EncodedParagraphs(self, analysis)


class _Tokens(NamedTuple):
    """The head's work on single tokens, from which any span's follows. Each is (window, token, unit)."""

    as_first: Tensor  # what a token adds to a span that it starts
    as_last: Tensor
    sums_before: Tensor  # running sums of what tokens add to a span that holds them
    sums_through: Tensor
    edge_logits: Tensor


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
        tokens, lengths = self._read(windows)
        tensor, n_tokens = self._network.tensor, int(lengths.max())
        fits = np.arange(n_tokens)[:, None] + np.arange(MAX_SPAN_WORDS) < lengths[:, None, None]
        logits = self._span_logits(
            tokens.as_first[:, :, None] + _at_span_ends(tokens.as_last),
            _at_span_ends(tokens.sums_through) - tokens.sums_before[:, :, None],
            tensor(np.arange(MAX_SPAN_WORDS)),
        )
        classes, edges = self._wanted(windows, targets, logits.shape, tokens.edge_logits.shape)
        losses = functional.cross_entropy(
            logits.flatten(0, 2), tensor(classes).flatten(0, 2), reduction="none"
        )
        is_token = fits[..., :1]  # a token is a span of length one
        edge_loss = functional.binary_cross_entropy_with_logits(
            tokens.edge_logits, tensor(edges), tensor(is_token).float(), reduction="sum"
        )
        total: Tensor = losses @ tensor(fits).float().flatten() + _EDGE_LOSS_WEIGHT * edge_loss
        return total / int(lengths.sum())

    def span_probabilities(self, windows: Ints) -> tuple[Tensor, Tensor]:
        tokens, _ = self._read(windows)
        is_edge = tokens.edge_logits.sigmoid() > _LEAST_EDGE_PROBABILITY
        is_possible = is_edge[:, :, None, _STARTS] & _at_span_ends(is_edge)[..., _ENDS]
        rows, firsts, more_tokens = is_possible.nonzero(as_tuple=True)
        lasts = firsts + more_tokens
        logits = self._span_logits(
            tokens.as_first[rows, firsts] + tokens.as_last[rows, lasts],
            tokens.sums_through[rows, lasts] - tokens.sums_before[rows, firsts],
            more_tokens,
        )
        by_type = logits.softmax(1)[:, _FIRST_TYPE_CLASS:]
        probabilities = by_type.new_zeros(*is_possible.shape, by_type.shape[1])
        probabilities[rows, firsts, more_tokens] = by_type
        return probabilities, probabilities.sum(3) > _PROPOSED_ABOVE

    def _read(self, windows: Ints) -> tuple[_Tokens, Ints]:
        """What the head makes of each token, and the windows' lengths."""
        network, head, bounds = self._network, self._network.head, self._pieces.bounds
        states = network.encoder.states(self._pieces, windows).float()
        states = functional.dropout(states, _DROPOUT, network.training)
        tokens, lengths = self.padded_tokens(windows)
        # `states` has a row for each piece of these windows only, end to end.
        shifts = bounds_of(bounds[windows + 1] - bounds[windows])[:-1] - bounds[windows]
        firsts = states[network.tensor(self._first_pieces[tokens] + shifts[:, None])]
        lasts = states[network.tensor(self._last_pieces[tokens] + shifts[:, None])]
        inside = head["inside"](firsts + lasts)
        sums = inside.cumsum(1)
        edge_logits = head["edges"](firsts + lasts)
        return _Tokens(head["first"](firsts), head["last"](lasts), sums - inside, sums, edge_logits), lengths

    def _span_logits(self, of_ends: Tensor, sums_inside: Tensor, more_tokens: Tensor) -> Tensor:
        """Those of the classes, for spans with `more_tokens` after their first."""
        head = self._network.head
        hidden = of_ends + sums_inside / (1 + more_tokens[:, None]) + head["length"](more_tokens)
        logits: Tensor = head["classes"](functional.gelu(hidden))
        return logits

    def _wanted(
        self, windows: Ints, targets: Targets, classes_shape: torch.Size, edges_shape: torch.Size
    ) -> tuple[Floats, Floats]:
        """The probabilities to learn: of each span's classes, and of each token's edges."""
        classes, edges = np.zeros(classes_shape, np.float32), np.zeros(edges_shape, np.float32)
        for row, window in enumerate(windows):
            for first, stop, type_id, probability in self.targets_in(window, targets):
                edges[row, first, _STARTS] += probability
                edges[row, stop - 1, _ENDS] += probability
                edges[row, first:stop, _IN_FIRST_TYPE + type_id] += probability
                if stop - first <= MAX_SPAN_WORDS:
                    classes[row, first, stop - first - 1, _FIRST_TYPE_CLASS + type_id] = probability
        of_mention = classes.sum(3)  # over 1 where annotators gave one span two types
        classes[..., _NO_MENTION] = np.maximum(1 - of_mention, 0)
        return classes / np.maximum(of_mention, 1)[..., None], np.minimum(edges, 1)


def _at_span_ends(of_tokens: Tensor) -> Tensor:
    """From (window, token, unit), the value at each span's last token: (window, first, length - 1, unit)."""
    return functional.pad(of_tokens, (0, 0, 0, MAX_SPAN_WORDS - 1)).unfold(1, MAX_SPAN_WORDS, 1).mT
