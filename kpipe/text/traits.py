"""What a word's spelling says of it. One look-up for each form answers every such question."""

import struct
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from kpipe.languages import Language
from kpipe.text.acronyms import is_acronym
from kpipe.text.arrays import Bools, Ints
from kpipe.text.inflections import REMEMBERED_FORMS


class Traits(NamedTuple):
    """For each word, whether it has each trait.

    Attributes:
        is_content: It may be part of a phrase.
        is_capitalised: It begins with a capital.
        is_acronym: It is written as an acronym.
        is_alphabetic: It holds only letters.
        is_bracket: It is an opening round bracket.
        is_stop: It is a mark that ends a sentence.
        ends_in_stop: It ends in such a mark, as an abbreviation does.
    """

    is_content: Bools
    is_capitalised: Bools
    is_acronym: Bools
    is_alphabetic: Bools
    is_bracket: Bools
    is_stop: Bools
    ends_in_stop: Bools

    @classmethod
    def of(cls, forms: list[str], form_ids: Ints, language: Language) -> "Traits":
        """Those of the words that have these `form_ids`."""
        of_forms = np.frombuffer(b"".join(map(_packed_traits(language), forms)), np.bool_)
        return cls(*of_forms.reshape(-1, len(cls._fields)).T.take(form_ids, axis=1))


@cache
def _packed_traits(language: Language) -> Callable[[str], bytes]:
    pack, stops = struct.Struct("?" * len(Traits._fields)).pack, tuple(language.sentence_ends)

    @lru_cache(REMEMBERED_FORMS)
    def packed(form: str) -> bytes:
        return pack(
            language.is_content(form),
            form[0].isupper(),
            is_acronym(form),
            form.isalpha(),
            form == "(",
            form in language.sentence_ends,
            form.endswith(stops),
        )

    return packed
