"""The paper's generator: a BiLSTM-CNN-CRF, with the features of its section 3.1 at the sizes of 5.3."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import rnn

from kpipe.encoding.hardware import Hardware
from kpipe.scienceie.data.analysis import OTHER_TAG, Analysis, Targets
from kpipe.scienceie.generator import crf
from kpipe.scienceie.generator.tagger import MAX_SPAN_WORDS, CandidateTagger, EncodedWindows, WindowTarget
from kpipe.text.arrays import Bools, Ints
from kpipe.text.windows import cut_windows

_CHARACTER_WIDTH = 50
_TAG_WIDTH = 50
_N_TOKEN_FEATURES = 8
_WIDTH_BESIDE_VECTOR = _CHARACTER_WIDTH + _TAG_WIDTH + _N_TOKEN_FEATURES
_FILTER_SIZES = (2, 3)
_HIDDEN_WIDTH = 200  # both directions together
_DROPOUT = 0.5
_N_ASCII = 128
_N_CHARACTERS = 512
_WORD_CHARACTERS = 16
_SENTENCE_WORDS = 120
_PROPOSED_ABOVE = 0.1


class BiLSTMTagger(CandidateTagger):
    """Tags a sentence's tokens from their vectors, spelling, parts of speech and handcrafted features.

    It proposes the spans of the best tagging, and any other whose marginal probability is over 0.1. It can
    learn from partial text, where what no span covers is unknown.

    Args:
        vector_width: The length of a word vector.
        n_types: The number of mention types.
    """

    def __init__(self, vector_width: int, n_types: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(_N_CHARACTERS, _CHARACTER_WIDTH, padding_idx=0)
        self.filters = nn.ModuleList(
            nn.Linear(size * _CHARACTER_WIDTH, _CHARACTER_WIDTH) for size in _FILTER_SIZES
        )
        self.spelling = nn.Linear(len(_FILTER_SIZES) * _CHARACTER_WIDTH, _CHARACTER_WIDTH)
        self.tags = nn.Embedding(OTHER_TAG + 1, _TAG_WIDTH)
        self.lstm = nn.LSTM(
            vector_width + _WIDTH_BESIDE_VECTOR,
            _HIDDEN_WIDTH // 2,
            num_layers=2,
            batch_first=True,
            dropout=_DROPOUT,
            bidirectional=True,
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.crf = crf.CRF(n_types)
        self.output = nn.Linear(_HIDDEN_WIDTH, self.crf.n_tags)
        self.to_hardware(Hardware(Hardware.detect().device, "float32"))

    @classmethod
    def load(cls, folder: Path) -> "BiLSTMTagger":
        """Read what `save` wrote. The sizes come from the weights' shapes."""
        weights = load_file(folder / "bilstm.safetensors")
        vector_width = weights["lstm.weight_ih_l0"].shape[1] - _WIDTH_BESIDE_VECTOR
        tagger = cls(vector_width, n_types=len(weights["crf.start"]) // crf.N_ROLES)
        tagger.load_state_dict(weights)
        return tagger

    def save(self, folder: Path) -> None:
        """Write the weights into a folder that exists."""
        weights = {name: value.clone() for name, value in self.state_dict().items()}
        save_file(weights, folder / "bilstm.safetensors")

    def encode(self, analysis: Analysis) -> EncodedWindows:
        """The analysed texts, with a window for each sentence."""
        return _EncodedSentences(self, analysis)

    def embed_spelling(self, characters: Tensor) -> Tensor:
        """A vector for each row of character ids: the CNN, as a linear layer over each run of characters."""
        embedded = self.characters(characters)
        pooled = [
            layer(embedded.unfold(1, size, 1).flatten(2)).amax(1)
            for layer, size in zip(self.filters, _FILTER_SIZES, strict=True)
        ]
        vectors: Tensor = self.spelling(self.dropout(torch.cat(pooled, 1).relu()))
        return vectors


class _EncodedSentences(EncodedWindows):
    def __init__(self, network: BiLSTMTagger, analysis: Analysis) -> None:
        self._network = network
        self._analysis = analysis
        sentence_starts = np.flatnonzero(analysis.opens_sentence)
        self.cuts = np.union1d(cut_windows(analysis.words, _SENTENCE_WORDS), sentence_starts)
        self._characters = _character_ids(analysis.words.forms)
        self._token_features = np.stack(list(analysis.token_features.values()), 1)

    def loss(self, windows: Ints, targets: Targets) -> Tensor:
        scores, lengths = self._tag_scores(windows)
        allowed, weights = np.zeros(scores.shape, np.bool_), np.ones(len(windows), np.float32)
        for row, window in enumerate(windows):
            spans = self.targets_in(window, targets)
            allowed[row] = _allowed_tags(spans, scores.shape[1:], targets.is_partial[self.cuts[window]])
            if spans:
                weights[row] = np.mean([span.weight for span in spans])
        losses = self._network.crf.loss(scores, lengths, self._network.tensor(allowed))
        return losses @ self._network.tensor(weights) / lengths.sum()

    def span_probabilities(self, windows: Ints) -> tuple[Tensor, Tensor]:
        scores, lengths = self._tag_scores(windows)
        probabilities = self._network.crf.span_probabilities(scores, lengths, MAX_SPAN_WORDS)
        proposed = probabilities.sum(3) > _PROPOSED_ABOVE
        rows, firsts, lasts = crf.spans_of_paths(self._network.crf.best_paths(scores, lengths))
        more_tokens = lasts - firsts
        fits = more_tokens < MAX_SPAN_WORDS
        proposed[rows[fits], firsts[fits], more_tokens[fits]] = True
        return probabilities, proposed

    def _tag_scores(self, windows: Ints) -> tuple[Tensor, Tensor]:
        """The scores as (window, token, tag), and the windows' lengths."""
        network, analysis, tensor = self._network, self._analysis, self._network.tensor
        tokens, lengths = self.padded_tokens(windows)
        forms, form_of_token = np.unique(analysis.words.form_ids[tokens], return_inverse=True)
        form_spellings = network.embed_spelling(tensor(self._characters[forms]))
        embeddings = (
            tensor(analysis.form_vectors[forms][form_of_token]),
            nn.functional.embedding(tensor(form_of_token), form_spellings),
            network.tags(tensor(analysis.tag_ids[tokens])),
        )
        inputs = torch.cat(
            [network.dropout(torch.cat(embeddings, 2)), tensor(self._token_features[tokens])], 2
        )
        if network.training:  # batches are of like length, and packing would double the time
            states, _ = network.lstm(inputs)
        else:
            packed = rnn.pack_padded_sequence(
                inputs, lengths.tolist(), batch_first=True, enforce_sorted=False
            )
            states, _ = rnn.pad_packed_sequence(network.lstm(packed)[0], batch_first=True)
        return network.output(network.dropout(states)), tensor(lengths)


def _character_ids(forms: list[str]) -> Ints:
    """A padded row for each form. A long one keeps its two ends, and characters beyond ASCII share ids."""
    half = _WORD_CHARACTERS // 2 - 1
    shortened = [form if len(form) <= 2 * half else form[:half] + form[-half:] for form in forms]
    marked = np.array([f"^{form}$" for form in shortened], f"U{_WORD_CHARACTERS}")
    codes = marked.view(np.uint32).reshape(-1, _WORD_CHARACTERS)
    return np.where(codes < _N_ASCII, codes, _N_ASCII + codes % (_N_CHARACTERS - _N_ASCII)).astype(np.int64)


def _allowed_tags(spans: list[WindowTarget], shape: tuple[int, ...], is_partial: bool) -> Bools:
    """As (token, tag). Outside the spans, any tag may be right in partial text, and only O in other text."""
    allowed = np.full(shape, is_partial)
    allowed[:, crf.OUTSIDE] = True
    is_taken = np.zeros(len(allowed), np.bool_)
    # One tag for each token cannot hold nested spans, so the longest is taught.
    for first, stop, type_id, _ in sorted(spans, key=lambda span: span.stop - span.first, reverse=True):
        if not is_taken[first:stop].any():
            is_taken[first:stop] = True
            allowed[first:stop] = False
            allowed[np.arange(first, stop), crf.tags_of_span(type_id, stop - first)] = True
    return allowed
