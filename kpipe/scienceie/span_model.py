"""The `best` recipe's G: a fine-tuned transformer that classifies every span, nested ones too."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from kpipe.arrays import Ints
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import WindowReader, load_tokenizer
from kpipe.encoding.networks import quiet_transformers
from kpipe.scienceie.analysis import Analysis, Targets
from kpipe.scienceie.generator import MAX_SPAN_WORDS, CandidateTagger, Reading

_WINDOW_PIECES = 384
_SPAN_WIDTH = 192
_FROZEN_SHARE = 0.25  # of the layers, from the bottom: they change little, and cost a backward pass
_PROPOSED_ABOVE = 0.03
_EDGE_LOSS = 0.3


class SpanTagger(CandidateTagger):
    half_precision = "bfloat16"  # on a GPU too: training in float16 would need loss scaling

    def __init__(self, encoder: Any, tokenizer: Tokenizer, n_types: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.reader = WindowReader(tokenizer, min(_WINDOW_PIECES, encoder.config.max_position_embeddings - 2))
        width = encoder.config.hidden_size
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
        n_frozen = int(_FROZEN_SHARE * encoder.config.num_hidden_layers)
        for name, weight in encoder.named_parameters():
            layer = next((int(part) for part in name.split(".") if part.isdecimal()), None)
            weight.requires_grad = layer is not None and layer >= n_frozen

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint, n_types: int) -> "SpanTagger":
        config = AutoConfig.from_pretrained(checkpoint.folder)
        config.attention_probs_dropout_prob = 0.0  # lets attention run fused
        with quiet_transformers():
            encoder = AutoModel.from_pretrained(checkpoint.folder, config=config, dtype=torch.float32)
        return cls(encoder, load_tokenizer(checkpoint), n_types)

    @classmethod
    def load(cls, folder: Path) -> "SpanTagger":
        head = load_file(folder / "span-head.safetensors")
        tagger = cls.pretrained(Checkpoint.find(str(folder / "encoder")), len(head["classes.bias"]) - 1)
        tagger.head.load_state_dict(head)
        return tagger

    def save(self, folder: Path) -> None:
        with quiet_transformers():
            self.encoder.save_pretrained(folder / "encoder")
        self.reader.tokenizer.save(str(folder / "encoder" / "tokenizer.json"), pretty=False)
        save_file(self.head.state_dict(), folder / "span-head.safetensors")

    def read(self, analysis: Analysis) -> Reading:
        return _Paragraphs(self, analysis)


class _Paragraphs(Reading):
    def __init__(self, network: SpanTagger, analysis: Analysis) -> None:
        self._network = network
        self._windows = windows = network.reader(analysis.words)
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
        head, tensor = self._network.head, self._network.tensor
        states, (words, lengths) = self._states(windows), self.padded(windows)
        rows, origins = tensor(np.arange(len(windows))[:, None]), self._windows.bounds[windows][:, None]
        firsts, lasts = (
            states[rows, tensor(pieces[words] - origins)]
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

    def _states(self, windows: Ints) -> Tensor:
        network, hardware = self._network, self._network.hardware
        starts, stops = self._windows.bounds[windows], self._windows.bounds[windows + 1]
        is_half = hardware.precision != "float32"
        # In bf16 each new shape compiles a kernel that is kept, so the shapes are made few.
        step = 32 if is_half else 1
        width = min(-(-(stops - starts).max() // step) * step, network.reader.window_pieces)
        pieces = starts[:, None] + np.arange(width)
        real = pieces < stops[:, None]
        ids = np.where(
            real, self._windows.ids.take(pieces, mode="clip"), network.encoder.config.pad_token_id or 0
        )
        with torch.autocast(torch.device(hardware.device).type, torch.bfloat16, enabled=is_half):
            states = network.encoder(
                network.tensor(ids), attention_mask=network.tensor(real)
            ).last_hidden_state
        return functional.dropout(states.float(), 0.1, network.training)
