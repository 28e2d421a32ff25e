"""All of the tagger's work that sees only spelling: done once for each form, in a bounded table."""

from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from kpipe.languages import ENGLISH, Language
from kpipe.tagger.features import Features
from kpipe.tagger.lstm import BiLSTM
from kpipe.text.arrays import Floats, Ints
from kpipe.text.pieces import Pieces

MAX_FORMS = 2**15  # 50 MB, which is taken as it fills; when it is full, the table starts again
_FORMS_AT_ONCE = 1024  # which bounds the memory for working them out


class FormRows(NamedTuple):
    """What the tagger knows of forms out of context, with a row for each in both arrays.

    Attributes:
        gate_inputs: What the form adds to the LSTM's gates.
        signals: The scorer's spelling signals, if it reads any.
    """

    gate_inputs: Floats
    signals: Floats


@dataclass(frozen=True)
class _Contents:
    """Threads share this with no lock: each row is handed out once, and filled before it is listed."""

    rows: FormRows
    row_of_form: dict[str, int] = field(default_factory=dict)
    free_rows: "count[int]" = field(default_factory=count)


class FormTable:
    """Remembers the `FormRows` of the forms that a tagger has met. Threads may share it."""

    def __init__(
        self, weights: dict[str, Floats], lstm: BiLSTM, tokenizer: Tokenizer, language: Language
    ) -> None:
        self._weights, self._lstm, self._tokenizer, self._language = weights, lstm, tokenizer, language
        self._contents: _Contents | None = None

    def look_up(self, forms: list[str]) -> tuple[FormRows, Ints]:
        """The whole table, and the row in it of each of these forms, which must not outnumber its rows."""
        while True:
            contents = self._contents = self._contents or self._empty()
            if self._add([form for form in forms if form not in contents.row_of_form], contents):
                rows = np.fromiter(map(contents.row_of_form.__getitem__, forms), np.int64, len(forms))
                return contents.rows, rows
            self._contents = None
            del contents  # before the next is made

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_contents": None}

    def _empty(self) -> _Contents:
        n_signals = self._weights["piece_signals"].shape[1] if "piece_signals" in self._weights else 0
        widths = self._lstm.n_gate_inputs, n_signals
        return _Contents(FormRows(*(np.empty((MAX_FORMS, width), np.float32) for width in widths)))

    def _add(self, forms: list[str], contents: _Contents) -> bool:
        """False if there is no room."""
        rows = list(islice(contents.free_rows, len(forms)))
        if rows and rows[-1] >= MAX_FORMS:
            return False
        for start in range(0, len(forms), _FORMS_AT_ONCE):
            some = slice(start, start + _FORMS_AT_ONCE)
            for array, values in zip(contents.rows, self._compute(forms[some]), strict=True):
                array[rows[some]] = values
        contents.row_of_form.update(zip(forms, rows, strict=True))
        return True

    def _compute(self, forms: list[str]) -> FormRows:
        features, weights = Features.of(forms, self._tokenizer, self._language), self._weights
        pieces = features.pieces
        # A form's vector comes of its pieces' mean and its last piece, which are the same if it has one.
        of_mean, of_last = np.hsplit(weights["word.weight"], 2)
        means, longer = pieces.mean(weights["pieces"]), np.flatnonzero(pieces.counts > 1)
        lasts = weights["pieces"][pieces.ids[pieces.bounds[longer + 1] - 1]]
        vectors: Floats = means @ (of_mean + of_last).T
        vectors[longer] += (lasts - means[longer]) @ of_last.T
        vectors += weights["word.bias"]
        vectors += weights["shape.weight"][features.shapes] + weights["ending.weight"][features.endings]
        return FormRows(self._lstm.gate_inputs(vectors), self._signals(forms, pieces))

    def _signals(self, forms: list[str], in_lower_case: Pieces) -> Floats:
        """From the pieces of each form as written, as its teacher reads it.

        English is the exception: its own encoder ignores case, and its saved taggers always have.
        """
        if "piece_signals" not in self._weights:
            return np.zeros((len(forms), 0), np.float32)
        of_pieces = self._weights["piece_signals"]
        signals = in_lower_case.mean(of_pieces)
        if self._language is not ENGLISH:
            rows = [row for row, form in enumerate(forms) if form != form.lower()]
            signals[rows] = Pieces.of_forms([forms[row] for row in rows], self._tokenizer).mean(of_pieces)
        return signals
