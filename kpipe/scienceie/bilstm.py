"""The paper's G: a BiLSTM-CNN-CRF, with section 3.1's features at section 5.3's sizes."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import rnn

from kpipe.encoding.hardware import Hardware
from kpipe.scienceie import crf
from kpipe.scienceie.analysis import TAGS, Analysis, Targets
from kpipe.scienceie.generator import MAX_SPAN_WORDS, CandidateTagger, Reading
from kpipe.text.arrays import Ints
from kpipe.text.windows import cut_windows

_CHARACTER_WIDTH = _TAG_WIDTH = 50
_N_TRAITS = 8
_HIDDEN_WIDTH = 200  # both directions together
_DROPOUT = 0.5
_N_CHARACTERS = 512
_WORD_CHARACTERS = 16
_SENTENCE_WORDS = 120
_PROPOSED_ABOVE = 0.1


class BiLSTMTagger(CandidateTagger):
    def __init__(self, vector_width: int, n_types: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(_N_CHARACTERS, _CHARACTER_WIDTH, padding_idx=0)
        self.filters = nn.ModuleList(nn.Linear(size * _CHARACTER_WIDTH, _CHARACTER_WIDTH) for size in (2, 3))
        self.spelling = nn.Linear(2 * _CHARACTER_WIDTH, _CHARACTER_WIDTH)
        self.tags = nn.Embedding(len(TAGS) + 1, _TAG_WIDTH)
        width = vector_width + _CHARACTER_WIDTH + _TAG_WIDTH + _N_TRAITS
        self.lstm = nn.LSTM(
            width, _HIDDEN_WIDTH // 2, 2, batch_first=True, dropout=_DROPOUT, bidirectional=True
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.crf = crf.CRF(n_types)
        self.output = nn.Linear(_HIDDEN_WIDTH, self.crf.n_tags)
        self.to_hardware(Hardware(Hardware.detect().device, "float32"))

    @classmethod
    def load(cls, folder: Path) -> "BiLSTMTagger":
        weights = load_file(folder / "bilstm.safetensors")
        width = weights["lstm.weight_ih_l0"].shape[1] - _CHARACTER_WIDTH - _TAG_WIDTH - _N_TRAITS
        tagger = cls(width, len(weights["crf.start"]) // 4)
        tagger.load_state_dict(weights)
        return tagger

    def save(self, folder: Path) -> None:
        save_file(
            {name: value.clone() for name, value in self.state_dict().items()}, folder / "bilstm.safetensors"
        )

    def read(self, analysis: Analysis) -> Reading:
        return _Sentences(self, analysis)

    def spell(self, characters: Tensor) -> Tensor:
        """The character CNN, as a linear layer over each run of two and of three characters."""
        embedded = self.characters(characters)
        runs = (embedded.unfold(1, size, 1).flatten(2) for size in (2, 3))
        pooled = [layer(run).amax(1) for layer, run in zip(self.filters, runs, strict=True)]
        spelled: Tensor = self.spelling(self.dropout(torch.cat(pooled, 1).relu()))
        return spelled


class _Sentences(Reading):
    def __init__(self, network: BiLSTMTagger, analysis: Analysis) -> None:
        self._network, self._analysis = network, analysis
        words = analysis.words
        self.cuts = np.union1d(cut_windows(words, _SENTENCE_WORDS), np.flatnonzero(analysis.opens_sentence))
        # A long word keeps its start and its end.
        half = _WORD_CHARACTERS // 2 - 1
        short = [f"^{form if len(form) <= 2 * half else form[:half] + form[-half:]}$" for form in words.forms]
        codes = np.array(short, f"U{_WORD_CHARACTERS}").view(np.uint32).reshape(-1, _WORD_CHARACTERS)
        self._characters = np.where(codes < 128, codes, 128 + codes % (_N_CHARACTERS - 128)).astype(np.int64)
        self._traits = np.stack(list(analysis.traits.values()), 1)

    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        scores, lengths = self._scores(windows)
        allowed, weights = np.zeros(scores.shape, np.bool_), np.ones(len(windows), np.float32)
        for row, window in enumerate(windows):
            allowed[row, :, : None if targets.is_partial[self.cuts[window]] else 1] = True
            spans, taken = self.within(window, targets), np.zeros(scores.shape[1], np.bool_)
            # One tag a word cannot hold nested spans: the outer one is taught.
            for first, stop, kind, _ in sorted(spans, key=lambda span: span[0] - span[1]):
                if not taken[first:stop].any():
                    roles = [crf.S] if stop - first == 1 else [crf.B, *[crf.I] * (stop - first - 2), crf.E]
                    taken[first:stop], allowed[row, first:stop] = True, False
                    allowed[row, np.arange(first, stop), [crf.tag(kind, role) for role in roles]] = True
            weights[row] = np.mean([weight for *_, weight in spans] or [1])
        losses = self._network.crf.loss(scores, lengths, self._network.tensor(allowed))
        return losses @ self._network.tensor(weights) / lengths.sum()

    def spans(self, windows: Ints) -> tuple[Tensor, Tensor]:
        scores, lengths = self._scores(windows)
        probabilities = self._network.crf.span_probabilities(scores, lengths, MAX_SPAN_WORDS)
        proposed = probabilities.sum(3) > _PROPOSED_ABOVE
        paths = self._network.crf.best_paths(scores, lengths)
        roles = torch.where(paths > 0, (paths - 1) % 4, -1)
        rows, firsts = ((roles == crf.B) | (roles == crf.S)).nonzero().T
        extra = ((roles == crf.E) | (roles == crf.S)).nonzero()[:, 1] - firsts
        fits = extra < MAX_SPAN_WORDS
        proposed[rows[fits], firsts[fits], extra[fits]] = True
        return probabilities, proposed

    def _scores(self, windows: Ints) -> tuple[Tensor, Tensor]:
        network, analysis, tensor = self._network, self._analysis, self._network.tensor
        words, lengths = self.padded(windows)
        forms, inverse = np.unique(analysis.words.form_ids[words], return_inverse=True)
        spelled = nn.functional.embedding(tensor(inverse), network.spell(tensor(self._characters[forms])))
        learned = (
            tensor(analysis.form_vectors[forms][inverse]),
            spelled,
            network.tags(tensor(analysis.tag_ids[words])),
        )
        inputs = torch.cat([network.dropout(torch.cat(learned, 2)), tensor(self._traits[words])], 2)
        if network.training:  # batches are of like length, and packing would double the time
            states, _ = network.lstm(inputs)
        else:
            packed, _ = network.lstm(rnn.pack_padded_sequence(inputs, lengths.tolist(), True, False))
            states, _ = rnn.pad_packed_sequence(packed, True)
        return network.output(network.dropout(states)), tensor(lengths)
