"""A trained tagger. It runs in numpy, so it starts in a fraction of the time that torch takes."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from kpipe.errors import InputError
from kpipe.extraction.candidates import join_runs, with_numbers
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.model_folders import write_config
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.system.parallel import map_on_threads
from kpipe.tagger.features import Features
from kpipe.text.arrays import Floats, Ints, bounds_of
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

WINDOW_WORDS = 64
_BATCH_WORDS = 16_384


class Tagger(Extractor):
    chunk_characters = 50_000

    def __init__(self, weights: dict[str, Floats], tokenizer: Tokenizer) -> None:
        self._weights = weights
        self._tokenizer = tokenizer
        self._directions = [_Direction(weights, reverse=reverse) for reverse in (False, True)]

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        try:
            weights = load_file(folder / "model.safetensors")
            return cls(weights, Tokenizer.from_file(str(folder / "tokenizer.json")))
        except Exception as error:  # tokenizers raises nothing narrower
            raise InputError(f"The tagger in {folder} is incomplete or damaged: {error}") from error

    def save(self, folder: Path) -> None:
        save_file(self._weights, folder / "model.safetensors")
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        write_config(folder, "tagger")

    def rank(self, texts: list[str]) -> Ranking:
        words = Words.split(texts, self.language)
        keyword, noun, log_weight = self.outputs(words).T
        spans = with_numbers(words, join_runs(words, (keyword > 0) & words.is_content, noun > 0))
        phrases = Phrases(words, spans)
        sureness = phrases.mean(0.5 + 0.5 * np.tanh(keyword / 2))
        return Ranking(phrases, phrases.salience(np.exp(log_weight)) * sureness)

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        return map_on_threads(self.rank, chunks)

    def outputs(self, words: Words) -> Floats:
        """What `TaggerNetwork` gives for each word."""
        outputs = np.tile(self._weights["output.bias"], (len(words), 1))
        if len(words):
            vectors, cuts = self._embed(words.forms), cut_windows(words, WINDOW_WORDS)
            lengths = np.diff(cuts)
            for direction in self._directions:
                inputs = direction.inputs(vectors)
                for batch in length_batches(lengths, _BATCH_WORDS):
                    direction.run(inputs, words.form_ids, cuts[batch], lengths[batch], outputs)
        return outputs

    def _embed(self, forms: list[str]) -> Floats:
        features, weights = Features.of(forms, self._tokenizer, self.language), self._weights
        pieces, counts = features.pieces, features.pieces.counts
        distinct, ids = np.unique(pieces.ids, return_inverse=True)
        of_mean, of_last = np.split(weights["word.weight"], 2, axis=1)
        piece_vectors = weights["pieces"][distinct].astype(np.float32)
        parts = piece_vectors @ of_mean.T
        vectors: Floats = parts[ids[pieces.bounds[:-1]]]
        for i in range(1, counts.max()):
            longer = np.flatnonzero(counts > i)
            vectors[longer] += parts[ids[pieces.bounds[longer] + i]]
        vectors /= counts[:, None].astype(np.float32)
        vectors += (piece_vectors @ of_last.T + weights["word.bias"])[ids[pieces.bounds[1:] - 1]]
        vectors += weights["shape.weight"][features.shapes] + weights["ending.weight"][features.endings]
        return vectors


class _Direction:
    """One direction of the LSTM, with its share of the output layer.

    sigmoid(x) is (1 + tanh(x / 2)) / 2, so with halved weights one tanh serves all four gates.
    """

    def __init__(self, weights: dict[str, Floats], *, reverse: bool) -> None:
        def gates(name: str) -> Floats:
            stacked = weights[f"lstm.{name}_l0{'_reverse' if reverse else ''}"]
            enter, forget, candidate, leave = np.split(stacked, 4)
            return np.stack([enter.T / 2, forget.T / 2, leave.T / 2, candidate.T])

        self._reverse = reverse
        self._from_word = np.ascontiguousarray(gates("weight_ih"))
        self._from_state = np.ascontiguousarray(gates("weight_hh"))
        self._bias = (gates("bias_ih") + gates("bias_hh"))[:, None]
        self._to_output = np.split(weights["output.weight"], 2, axis=1)[reverse].T.copy()

    def inputs(self, vectors: Floats) -> Floats:
        """What each form adds to the gates: (gate, form, unit)."""
        inputs: Floats = vectors @ self._from_word
        inputs += self._bias
        return inputs

    def run(self, inputs: Floats, form_ids: Ints, starts: Ints, lengths: Ints, outputs: Floats) -> None:
        """Add to `outputs` for windows sorted longest first, a step at a time over those still going."""
        steps, windows = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        words = starts[windows] + (lengths[windows] - 1 - steps if self._reverse else steps)
        forms, bounds = form_ids[words], bounds_of(np.bincount(steps)).tolist()
        states = np.empty((len(words), inputs.shape[2]), np.float32)
        state, cell = np.zeros((2, len(starts), inputs.shape[2]), np.float32)
        for a, b in pairwise(bounds):
            gates = state[: b - a] @ self._from_state
            gates += inputs.take(forms[a:b], axis=1)
            np.tanh(gates, out=gates)
            gates[:3] *= 0.5
            gates[:3] += 0.5
            enter, forget, leave, candidate = gates
            cell = forget * cell[: b - a] + enter * candidate
            state = np.multiply(leave, np.tanh(cell), out=states[a:b])
        outputs[words] += states @ self._to_output
