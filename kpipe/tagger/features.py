"""What the tagger knows of a word from its spelling alone."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from tokenizers import Tokenizer

from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import Ints
from kpipe.text.pieces import Pieces

N_SHAPES = 24
N_ENDINGS = 4096
SHAPES_PER_CASE = 4
LOWER, TITLE, UPPER = 0, 1, 2


@dataclass(frozen=True)
class Features:
    """For each form: its word pieces, its shape, and its last letters, hashed.

    Only the shape depends on letter case, so training can change the case by changing the shape.
    """

    pieces: Pieces
    shapes: Ints
    endings: Ints

    @classmethod
    def of(cls, forms: list[str], tokenizer: Tokenizer, language: Language = ENGLISH) -> "Features":
        """The features of these spellings, which `tokenizer` cuts into pieces."""
        lower = [form.lower() for form in forms]
        endings = [crc32(form[-language.ending_letters :].encode()) % N_ENDINGS for form in lower]
        shapes = np.fromiter(map(_shape, forms), np.int64, len(forms))
        return cls(Pieces.of_forms(lower, tokenizer), shapes, np.array(endings, np.int64))


def _shape(form: str) -> int:
    if form.islower():
        case = LOWER
    elif form.isupper() and len(form) > 1:
        case = UPPER
    elif form[0].isupper() and (form.istitle() or form[1:].islower()):
        case = TITLE
    else:
        case = 3 if form[0].isalpha() else 4 if form[0].isdigit() else 5
    if form.isalpha():
        return SHAPES_PER_CASE * case
    return SHAPES_PER_CASE * case + ("-" in form) + 2 * any(map(str.isdigit, form))
