"""The first layer of a spaCy pipeline, which needs no context: run once for each spelling."""

from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE, NORM, ORTH, PREFIX, SHAPE, SPACY, SUFFIX, intify_attr
from spacy.strings import get_string_id
from spacy.vocab import Vocab
from thinc.api import Model

from kpipe.text.arrays import Floats

FEATURES = {NORM, PREFIX, SUFFIX, SHAPE, SPACY, IS_SPACE}
_MAX_SPELLINGS = 2**16  # which take 45 MB; then it starts again

Spelling = tuple[str, bool]  # and whether a space follows it


class FirstLayer:
    """A `MultiHashEmbed` layer over `FEATURES`, which remembers its results. Threads may share it."""

    def __init__(self, vocab: Vocab, layer: "Model[Any, Any]") -> None:
        self._vocab, self._layer = vocab, layer
        self._vectors: dict[Spelling, Floats] = {}

    def __call__(self, spellings: list[Spelling]) -> Floats:
        """A vector for each spelling."""
        if len(self._vectors) > _MAX_SPELLINGS:
            self._vectors = {}
        known = self._vectors
        if new := [spelling for spelling in spellings if spelling not in known]:
            known.update(zip(new, self._layer.predict([_Spellings(self._vocab, new)])[0], strict=True))
        return np.array([known[spelling] for spelling in spellings], np.float32)


class _Spellings:
    """Stands in for a `Doc`, which would work out twenty features of each word, and keep them for ever."""

    def __init__(self, vocab: Vocab, spellings: list[Spelling]) -> None:
        self.vocab: Any = vocab
        self._forms = [form for form, _ in spellings]
        self._has_space = [has_space for _, has_space in spellings]

    def __len__(self) -> int:
        return len(self._forms)

    def to_array(self, features: int | list[int | str]) -> "np.ndarray[Any, Any]":
        """As `Doc.to_array`."""
        if not isinstance(features, int):
            return np.column_stack([self.to_array(intify_attr(feature)) for feature in features])
        if features == SPACY:
            return np.array(self._has_space, np.uint64)
        values = self._forms if features == ORTH else map(self.vocab.lex_attr_getters[features], self._forms)
        return np.array(
            [get_string_id(each) if isinstance(each, str) else each for each in values], np.uint64
        )
