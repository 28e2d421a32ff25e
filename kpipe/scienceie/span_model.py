"""The `best` recipe's G: a fine-tuned transformer that classifies every span, nested ones too."""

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
from kpipe.scienceie.analysis import Analysis, Targets
from kpipe.scienceie.generator import MAX_SPAN_WORDS, CandidateTagger, Reading
from kpipe.text.arrays import Ints, bounds_of

if TYPE_CHECKING:
    from kpipe.encoding.fine_tuning import LearningEncoder

_WINDOW_PIECES = 384
_ENOUGH_LAYERS = {"roberta-base": 9}  # its top three gain nothing on dev
_SPAN_WIDTH = 192
_PROPOSED_ABOVE = 0.03
_EDGE_LOSS = 0.3


class SpanTagger(CandidateTagger):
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
                "classes": nn.Linear(_SPAN_WIDTH, 1 + n_types),
                # Whether a word starts a span, ends one, or lies in one of each type: a denser signal.
                "edges": nn.Linear(width, 2 + n_types),
            }
        )
        self.head.get_parameter("classes.bias").data[0] = 6  # about one span in 200 is a keyphrase
        self.to_hardware(encoder.hardware)

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint, n_types: int) -> "SpanTagger":
        from kpipe.encoding.fine_tuning import LearningEncoder

        n_layers = _ENOUGH_LAYERS.get(Path(checkpoint.name).name)
        return cls(LearningEncoder(checkpoint, Hardware.detect(), _WINDOW_PIECES, n_layers), n_types)

    @classmethod
    def load(cls, folder: Path, *, to_train: bool) -> "SpanTagger":
        head = load_file(folder / "span-head.safetensors")
        checkpoint, n_types = Checkpoint.in_folder(folder / "encoder"), len(head["classes.bias"]) - 1
        if to_train:
            tagger = cls.pretrained(checkpoint, n_types)
        else:
            kind = json.loads((checkpoint.folder / "config.json").read_bytes())["model_type"]
            hardware = Hardware.detect(int8=kind == "roberta")  # which keeps 98% of its mentions so
            tagger = cls(Encoder(checkpoint, hardware, _WINDOW_PIECES), n_types)
        tagger.head.load_state_dict(head)
        return tagger

    def save(self, folder: Path) -> None:
        if isinstance(self.encoder, Encoder):
            raise TypeError("Only a tagger that was loaded `to_train` can be saved.")
        self.encoder.save(folder / "encoder")
        save_file(self.head.state_dict(), folder / "span-head.safetensors")

    def read(self, analysis: Analysis) -> Reading:
        return _Paragraphs(self, analysis)


class _Paragraphs(Reading):
    def __init__(self, network: SpanTagger, analysis: Analysis) -> None:
        self._network = network
        self._windows = windows = network.encoder.read(analysis.words)
        inside = np.flatnonzero(windows.word_ids >= 0)
        piece_bounds = np.searchsorted(windows.word_ids[inside], np.arange(windows.n_words + 1))
        self._first_pieces, self._last_pieces = inside[piece_bounds[:-1]], inside[piece_bounds[1:] - 1]
        self.cuts = np.searchsorted(self._first_pieces, windows.bounds)

    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        logits, edge_logits, lengths = self._logits(windows)
        firsts = np.arange(logits.shape[1])[:, None]
        stops = firsts + 1 + np.arange(MAX_SPAN_WORDS)
        is_real = ~targets.is_partial[self.cuts[windows]][:, None, None]
        valid = stops <= lengths[:, None, None]
        classes, weights = np.zeros(valid.shape, np.int64), (valid & is_real).astype(np.float32)
        edges = np.zeros(edge_logits.shape, np.float32)
        for row, window in enumerate(windows):
            for first, stop, kind, weight in self.within(window, targets):
                # Spans that overlap an accepted phrase are wrong, as surely as it is right.
                rivals = (firsts < stop) & (stops > first) & valid[row]
                weights[row] = np.maximum(weights[row], weight * rivals)
                edges[row, first, 0] = edges[row, stop - 1, 1] = edges[row, first:stop, 2 + kind] = 1
                if stop - first <= MAX_SPAN_WORDS:
                    classes[row, first, stop - first - 1] = 1 + kind
        tensor = self._network.tensor
        losses = functional.cross_entropy(logits.flatten(0, 2), tensor(classes).flatten(), reduction="none")
        edge_loss = functional.binary_cross_entropy_with_logits(
            edge_logits, tensor(edges), tensor(valid[..., :1] & is_real).float(), reduction="sum"
        )
        total: Tensor = losses @ tensor(weights).flatten() + _EDGE_LOSS * edge_loss
        return total / int(lengths.sum())

    def spans(self, windows: Ints) -> tuple[Tensor, Tensor]:
        probabilities = self._logits(windows)[0].softmax(3)[..., 1:]
        return probabilities, probabilities.sum(3) > _PROPOSED_ABOVE

    def _logits(self, windows: Ints) -> tuple[Tensor, Tensor, Ints]:
        network, head, bounds = self._network, self._network.head, self._windows.bounds
        states = network.encoder.states(self._windows, windows).float()
        states = functional.dropout(states, 0.1, network.training)
        words, lengths = self.padded(windows)
        shifts = bounds_of(bounds[windows + 1] - bounds[windows])[:-1] - bounds[windows]
        firsts, lasts = (
            states[network.tensor(pieces[words] + shifts[:, None])]
            for pieces in (self._first_pieces, self._last_pieces)
        )

        def following(values: Tensor) -> Tensor:
            """For each word, the values of it and the next ones: (window, word, words - 1, unit)."""
            return functional.pad(values, (0, 0, 0, MAX_SPAN_WORDS - 1)).unfold(1, MAX_SPAN_WORDS, 1).mT

        sizes = torch.arange(MAX_SPAN_WORDS, device=states.device)
        inside = head["inside"](firsts + lasts)
        sums = inside.cumsum(1)
        means = (following(sums) - (sums - inside)[:, :, None]) / (1 + sizes[:, None])
        hidden = (
            head["first"](firsts)[:, :, None] + following(head["last"](lasts)) + means + head["length"](sizes)
        )
        return head["classes"](functional.gelu(hidden)), head["edges"](firsts + lasts), lengths
