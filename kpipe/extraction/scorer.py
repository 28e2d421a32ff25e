"""The fitted network that gives each candidate its probability of being a keyphrase. It runs in numpy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kpipe.errors import InputError
from kpipe.extraction.candidates import find_candidates
from kpipe.extraction.features import Features
from kpipe.extraction.memory import Memory
from kpipe.extraction.nesting import settle_nested
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.vocabulary import Vocabulary
from kpipe.languages import Language
from kpipe.text.arrays import Floats, Ints
from kpipe.text.words import Words

SCORER_FILE = "scorer.safetensors"  # in the folder of a model or a build
SIGNAL_STEPS = 31  # a corpus stores each signal as a whole number from minus this to this


class Evidence(NamedTuple):
    """What an encoder, or a tagger in its place, says of each word.

    Attributes:
        weights: How much the word matters: for `salience`, the attention that it receives.
        context: Signals that a scorer's probe reads off the word's vector in its sentence.
        spelling: Signals that it reads off the word's pieces alone, which a tagger need not guess.

    Signals are a few numbers from -1 to 1. They have no names: the probe was fitted with the scorer, to
    pass on whatever helped it.
    """

    weights: Floats
    context: Floats
    spelling: Floats

    @classmethod
    def of_weights(cls, weights: Floats) -> "Evidence":
        """Evidence with no signals."""
        return cls(weights, *np.zeros((2, len(weights), 0), np.float32))


@dataclass(frozen=True, kw_only=True, eq=False)
class Scorer:
    """A small neural network over `Features` and the words' signals.

    Attributes:
        weights: Its numbers, by the names that `ScorerNetwork` gives them.
        threshold: The probability from which a phrase is accepted.
        calibration: The factor and the shift that turn its logits into those of true probabilities.
        repeat_penalty: From 0 to 1, how far phrases that repeat a better one are held back.
        keeps_terms_whole: Whether a term is raised above a piece of it that never occurs without the rest.
        memory: What a scorer that was fitted to one collection knows of its phrases.
        encoder: The `weights_id` of the encoder that its probe reads. With no probe, any encoder serves.
        heads: The attention heads that the probe reads.
    """

    weights: dict[str, Floats]
    threshold: float
    calibration: Sequence[float] = (1.0, 0.0)
    repeat_penalty: float = 1.0
    keeps_terms_whole: bool = True
    memory: Memory | None = None
    encoder: str | None = None
    heads: str | None = None

    @classmethod
    def load(cls, path: Path) -> "Scorer":
        """Read a file that `save` wrote.

        Raises:
            InputError: If it is missing or damaged.
        """
        try:
            with safe_open(path, "np") as file:
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
                settings = json.loads(file.metadata()["settings"])
            if "memory.hashes" in weights:
                settings["memory"] = Memory(weights.pop("memory.hashes"), weights.pop("memory.counts"))
            return cls(weights=weights, **settings)
        except (OSError, SafetensorError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"The scorer {path} is missing or damaged: {error}") from error

    def save(self, path: Path) -> None:
        """Write one safetensors file."""
        settings = {name: value for name, value in vars(self).items() if name not in ("weights", "memory")}
        memory = (
            {f"memory.{name}": array for name, array in self.memory._asdict().items()} if self.memory else {}
        )
        path.write_bytes(save(self.weights | memory, {"settings": json.dumps(settings)}))

    @property
    def n_signals(self) -> int:
        """How many signals it reads of each word's context, and as many of its spelling."""
        return self.weights["from_text.weight"].shape[1] if self.encoder else 0

    def rank(
        self, words: Words, classes: Ints, evidence: Evidence, vocabulary: Vocabulary | None = None
    ) -> Ranking:
        """Every candidate with its probability.

        Args:
            words: Those of a few texts.
            classes: Each word's place in `WORD_CLASSES`.
            evidence: What the encoder says of each word.
            vocabulary: Terms that are candidates wherever they occur, whatever the grammar says.
        """
        listed = vocabulary.find(words) if vocabulary else None
        features = Features(find_candidates(words, classes, listed), evidence.weights)
        # A term of the vocabulary repeats nothing where the better phrase is not to be returned.
        return (replace(self, repeat_penalty=0) if vocabulary else self).rank_features(features, evidence)

    def rank_features(
        self, features: Features, evidence: Evidence, remembered: Floats | None = None
    ) -> Ranking:
        """`rank`, for candidates that are found already. `remembered` replaces its memory's features."""
        if remembered is None and self.memory:
            remembered = self.memory.features(features.phrases)
        logits = settle_nested(
            features, self.logits(features, evidence, remembered), self.repeat_penalty, self.keeps_terms_whole
        )
        return Ranking(features.phrases, self.probabilities(logits), threshold=self.threshold)

    def probabilities(self, logits: Floats) -> Floats:
        """Calibrated, from the network's logits."""
        factor, shift = self.calibration
        return np.exp(-np.logaddexp(0, -(factor * logits + shift)))

    def logits(self, features: Features, evidence: Evidence, remembered: Floats | None = None) -> Floats:
        """What `ScorerNetwork` gives for each phrase."""
        weights = self.weights
        if not len(features.phrases):
            return np.zeros(0, np.float32)
        from_features = weights["from_features.weight"] / weights["feature_scales"]
        hidden = features.table() @ from_features.T
        hidden += weights["from_features.bias"] - from_features @ weights["feature_means"]
        if self.encoder:
            with_no_word = np.pad(np.hstack([evidence.context, evidence.spelling]), ((0, 1), (0, 0)))
            pooled = np.hstack([place.mean(with_no_word) for place in features.places])
            hidden += pooled @ weights["from_signals.weight"].T
            of_texts = features.texts.mean(np.pad(evidence.spelling, ((0, 1), (0, 0))))
            hidden += (of_texts @ weights["from_text.weight"].T).take(features.phrases.text_ids, axis=0)
        if remembered is not None:
            hidden += remembered @ weights["from_memory.weight"].T
        hidden = np.maximum(hidden, 0) @ weights["middle.weight"].T + weights["middle.bias"]
        logits: Floats = np.maximum(hidden, 0) @ weights["output.weight"][0] + weights["output.bias"]
        return logits if remembered is None else logits + remembered @ weights["head.weight"][0]


@cache
def default_scorer(language: Language, encoder: str | None = None, heads: str | None = None) -> Scorer:
    """The language's scorer for an encoder's `weights_id` and heads, or else its scorer for any encoder."""
    scorers = map(Scorer.load, language.scorers)
    return next(s for s in scorers if s.encoder is None or (s.encoder, s.heads) == (encoder, heads))
