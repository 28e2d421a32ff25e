"""All that differs between languages, as one value that travels with the words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from kpipe.languages.grammar import Grammar
from kpipe.system.downloads import PackagedFile

_NO_WORD = regex.compile(r"://|^www\.|\w@|^&\w+;|/.*/.*/")  # an address, an HTML entity or a path


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Language:
    """How the text of one language is read.

    Attributes:
        code: Its ISO 639-1 code, which also chooses the sentence splitter's rules.
        word: One group that matches every word and mark.
        sentence_ends: The marks that end a sentence.
        stop_words: Words that no phrase holds, in lower case.
        contraction: What makes any word a stop word, such as "n't", in lower case.
        inflections: A pattern for the end of a word in lower case, and what the word ends in without that
            inflection. The first match wins.
        spellings: Patterns and their replacements, which are applied in turn to phrases' stems, one on each
            line, with accents as characters of their own. Phrases that come out alike are one term in a
            corpus's index.
        stemmer: The name of its Snowball stemmer, by which phrases are compared with gold ones.
        ending_letters: How many last letters of a word tell the tagger most about its role.
        grammar: Which runs of words could be terms.
        pipeline: The spaCy pipeline that tags its words.
        encoders: The default encoder of each labeller. One that is not listed takes `salience`'s.
        scorers: The files of its default scorers. The last serves any encoder.
        hard_cases: A text whose analysis is part of every key: see `analysis_fingerprint`.
    """

    code: str
    word: regex.Pattern[str]
    sentence_ends: frozenset[str]
    stop_words: frozenset[str]
    contraction: regex.Pattern[str]
    inflections: Sequence[tuple[regex.Pattern[str], str]]
    spellings: Sequence[tuple[regex.Pattern[str], str]] = ()
    stemmer: str
    ending_letters: int
    grammar: Grammar
    pipeline: PackagedFile
    encoders: Mapping[str, str]
    scorers: Sequence[Path]
    hard_cases: str

    def is_stop_word(self, form: str) -> bool:
        """Whether the word is a stop word, or several with slashes. Acronyms such as "US" are not."""
        lower = form.lower().replace("’", "'")
        if "'" in lower:
            return lower in self.stop_words or bool(self.contraction.search(lower))
        return self.stop_words.issuperset(lower.split("/")) and not (len(form) > 1 and form.isupper())

    def is_content(self, form: str) -> bool:
        """Whether a word may be part of a phrase: not a stop word, a number, a mark or an address."""
        is_plain = form.isalpha() or (any(map(str.isalpha, form)) and not _NO_WORD.search(form))
        return is_plain and not self.is_stop_word(form)
