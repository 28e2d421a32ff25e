"""All that differs between languages, as one value that travels with the words."""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from kpipe.system.downloads import PackagedFile


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """What a noun phrase is made of, beyond nouns and adjectives.

    Attributes:
        coined: Words that are nouns whatever their tag, such as "NaCl".
        name_number: Numbers that may end a name, as in "Apollo 11".
        date_word: Months and days, after which a number is a date.
        counted: Words before which a number is a sum.
        determiner_tags: After these, a participle modifies the next noun.
        link_tags: After these, a past participle does.
    """

    coined: regex.Pattern[str]
    name_number: regex.Pattern[str]
    date_word: regex.Pattern[str]
    counted: frozenset[str]
    determiner_tags: tuple[str, ...]
    link_tags: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Language:
    """How the text of one language is read.

    Attributes:
        code: Its ISO 639-1 code, which also chooses the sentence splitter's rules.
        word: One group that matches every word and mark.
        sentence_ends: The marks that end a sentence.
        stop_words: Words that no phrase holds, in lower case.
        possessive: The ending that is split from a word as a word of its own.
        stemmer: The name of its Snowball stemmer.
        ending_letters: How many last letters of a word tell the tagger most about its role.
        grammar: What a noun phrase is made of.
        pipeline: The spaCy pipeline that tags its words.
        encoders: The default encoder of each labeller. One that is not listed takes `salience`'s.
        probe_text: Hard cases, whose analysis is part of every key: see `analysis_fingerprint`.
    """

    code: str
    word: regex.Pattern[str]
    sentence_ends: frozenset[str]
    stop_words: frozenset[str]
    possessive: str
    stemmer: str
    ending_letters: int
    grammar: Grammar
    pipeline: PackagedFile
    encoders: Mapping[str, str]
    probe_text: str

    def is_stop_word(self, form: str) -> bool:
        """Whether the word is a stop word. Acronyms such as "US", "IT" and "WHO" are not."""
        return form.lower() in self.stop_words and not (len(form) > 1 and form.isupper())

    def is_content(self, form: str) -> bool:
        """Whether a word may be part of a phrase: not a stop word, a number, a mark or an address."""
        is_plain = form.isalpha() or (any(map(str.isalpha, form)) and "/" not in form)
        return is_plain and not self.is_stop_word(form)
