"""Which language each text is in, by the Compact Language Detector 2.

Languages are given by their codes, since a text may be in one that kpipe does not read.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import pycld2

from kpipe.errors import InputError
from kpipe.languages import LANGUAGES

_MIN_BYTES = 24  # in UTF-8; a shorter text is too short to tell
_SHORT_BYTES = 300  # up to here, the detector may take a language for a rarer relative
_MIN_PERCENT_OF_USUAL = 33  # a text with this much of its corpus's language counts as in that language
_N_PIECES, _PIECE_CHARACTERS = 4, 600  # what is read of a long text
_REFUSED_BY_DETECTOR = re.compile(
    "[\x00-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]"  # controls and non-characters
)
_NAMES: dict[str, str] = {code: name.title() for name, code in pycld2.LANGUAGES}

_Shares = dict[str, int]  # the percentage of a text in each language, largest first


class LanguageIdentifier:
    """Tells the languages of one corpus's texts, a batch at a time.

    A text that is too short to tell takes the commonest language of those that were seen so far.

    Args:
        default: The language of such texts while there is no other sign.

    Example:
        >>> LanguageIdentifier("en")(["Les éoliennes en mer alimentent le réseau électrique.", "Merci !"])
        ['fr', 'fr']
    """

    def __init__(self, default: str) -> None:
        self._default = default
        self._clear: Counter[str] = Counter()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        """The ISO 639 code of each text's language."""
        shares = list(map(self._shares, texts))
        self._clear.update(next(iter(of_text)) for of_text in shares if of_text)
        usual = commonest(self._clear) if self._clear else self._of_all(texts)
        return [
            usual if not of_text or of_text.get(usual, 0) >= _MIN_PERCENT_OF_USUAL else next(iter(of_text))
            for of_text in shares
        ]

    def _of_all(self, short_texts: Sequence[str]) -> str:
        """Together they may be long enough. Or else their script may tell."""
        joined = " ".join(short_texts)
        return next(iter(self._shares(joined) or _by_script(_sample(joined))), self._default)

    def _shares(self, text: str) -> _Shares:
        """Empty if the text's language is not clear."""
        sample = _sample(text)
        if len(sample) < _MIN_BYTES:
            return {}
        shares = _detect(sample) or _by_script(sample) or _of_mixture(sample)
        if shares and next(iter(shares)) not in LANGUAGES and len(sample) < _SHORT_BYTES:
            return self._second_opinion(sample)
        return shares

    def _second_opinion(self, sample: bytes) -> _Shares:
        """With hints, a Spanish sentence is no longer taken for Galician, and a Polish one stays Polish."""
        hinted = {code: _detect(sample, hintLanguage=code) for code in (self._default, *LANGUAGES)}
        confirmed = (shares for code, shares in hinted.items() if next(iter(shares), None) == code)
        return next(confirmed, hinted[self._default] or _by_script(sample))


def commonest(counts: Mapping[str, int]) -> str:
    """The language with the most texts. Of two with as many, one that kpipe reads, and then the earlier."""
    return max(counts, key=lambda code: (counts[code], code in LANGUAGES))


def name_of(code: str) -> str:
    """A language's name in English, for messages."""
    return _NAMES.get(code, code)


def describe_counts(counts: Mapping[str, int]) -> str:
    """Numbers of texts by language, largest first, as in `3 in Polish, 1 in Czech`."""
    return ", ".join(f"{count:,} in {name_of(code)}" for code, count in Counter(counts).most_common())


def unread_languages(which: str, counts: Mapping[str, int], known: Iterable[str]) -> InputError:
    """The error for texts that are in other languages than the `known` ones. `which` names the texts."""
    names = ", ".join(map(name_of, known))
    return InputError(
        f"{which}, there are {describe_counts(counts)}, but the model reads {names}. "
        "If that is mistaken, name their language with `language`."
    )


def _sample(text: str) -> bytes:
    """All of a short text, and a few pieces from all over a long one."""
    if len(text) > _N_PIECES * _PIECE_CHARACTERS:
        starts: Iterable[int] = (len(text) * piece // _N_PIECES for piece in range(_N_PIECES))
        text = " ".join(text[start : start + _PIECE_CHARACTERS] for start in starts)
    is_plain = text.isascii() and text.isprintable()
    return (text if is_plain else _REFUSED_BY_DETECTOR.sub(" ", text)).strip().encode()


def _detect(sample: bytes, **options: object) -> _Shares:
    is_reliable, _, found = pycld2.detect(sample, isPlainText=True, **options)
    shares: _Shares = {}
    for _, code, percent, _ in found if is_reliable else ():
        if code != "un" and not code.startswith("xx"):  # unknown, or only a script
            shares.setdefault(code.partition("-")[0], percent)
    return shares


def _by_script(sample: bytes) -> _Shares:
    """The detector's best guess, for a text that is mostly not in the Latin alphabet."""
    return _detect(sample, bestEffort=True) if len(sample) > 1.6 * len(sample.decode()) else {}


def _of_mixture(sample: bytes) -> _Shares:
    """The detector's best guess for a long text, of which it is unsure where languages mix.

    Only a language that kpipe reads counts: a guess is no reason to give a text no phrases.
    """
    shares = _detect(sample, bestEffort=True) if len(sample) >= _SHORT_BYTES else {}
    return {code: percent for code, percent in shares.items() if code in LANGUAGES}
