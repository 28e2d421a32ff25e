"""The tagger's first layer, which sees only spelling: worked out once for each form, in a bounded table."""

import numpy as np
from tokenizers import Tokenizer

from kpipe.languages import Language
from kpipe.tagger.features import Features
from kpipe.text.arrays import Floats

MAX_FORMS = 2**16  # 32 MB; when it is full, the table starts again


class FormVectors:
    """Gives what the tagger knows of forms out of context. Threads may share it."""

    def __init__(self, weights: dict[str, Floats], tokenizer: Tokenizer, language: Language) -> None:
        self._weights, self._tokenizer, self._language = weights, tokenizer, language
        self._known: dict[str, bytes] = {}

    def __call__(self, forms: list[str]) -> tuple[Floats, Floats]:
        """A row for each form in both: the LSTM's inputs, and the scorer's spelling signals, if any."""
        known = self._known  # another thread may replace the table meanwhile, but never empties it
        if new := [form for form in forms if form not in known]:
            known.update(zip(new, map(np.ndarray.tobytes, self._compute(new)), strict=True))
        if len(known) > MAX_FORMS:
            self._known = {}
        rows = np.frombuffer(b"".join(map(known.__getitem__, forms)), np.float32).reshape(len(forms), -1)
        width = len(self._weights["word.bias"])
        return rows[:, :width], rows[:, width:]

    def _compute(self, forms: list[str]) -> Floats:
        features, weights = Features.of(forms, self._tokenizer, self._language), self._weights
        pieces = features.pieces
        lasts = weights["pieces"][pieces.ids[pieces.bounds[1:] - 1]]
        vectors: Floats = np.hstack([pieces.mean(weights["pieces"]), lasts]) @ weights["word.weight"].T
        vectors += weights["word.bias"]
        vectors += weights["shape.weight"][features.shapes] + weights["ending.weight"][features.endings]
        if "piece_signals" in weights:
            return np.hstack([vectors, pieces.mean(weights["piece_signals"])])
        return vectors
