"""All that differs between languages, as one value that travels with the words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import regex

from kpipe.languages.grammar import Grammar
from kpipe.system.downloads import PackagedFile

# A letter of Chinese or Japanese, which put no spaces between words. The long vowel mark has no script.
UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ〆\u3099\u309a]"
_NO_WORD = regex.compile(r"://|^www\.|\w@|^&\w+;|/.*/.*/")  # an address, an HTML entity or a path
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MULTILINGUAL_SCORERS = tuple(
    Path(__file__).with_name("shared") / f"scorer-{encoder}.safetensors" for encoder in ("minilm", "any")
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Language:
    """How the text of one language is read. The defaults suit any that the multilingual encoder knows.

    Attributes:
        code: Its ISO 639-1 code, which also chooses the sentence splitter's rules.
        word: One group that matches every word and mark.
        segment: In a script without spaces, `word` matches long runs. This cuts each match into its words.
        standardise: From a word as written to the spelling that the pipeline, the stop words and keys have.
        requirements: The packages that those two need.
        sentence_ends: The marks that end a sentence.
        stop_words: Words that no phrase holds, in lower case.
        contraction: What makes any word with an apostrophe a stop word, such as "n't", in lower case.
        names_by_tag: Whether only the tag tells a name, since all nouns have a capital, or none has.
        inflections: A pattern for the end of a word in lower case, and what the word ends in without that
            inflection. The first match wins.
        spellings: Patterns and their replacements, which are applied in turn to phrases' stems, one on each
            line, with accents as characters of their own. Phrases that come out alike are one term in a
            corpus's index.
        stemmer: The name of its Snowball stemmer, by which phrases are compared with gold ones.
        gold_word: What that comparison takes for a word. By default, all between two spaces.
        ending_letters: How many last letters of a word tell the tagger most about its role.
        grammar: Which runs of words could be terms.
        pipeline: The spaCy pipeline that tags its words.
        encoders: The default encoder of each labeller. One that is not listed takes `salience`'s.
        scorers: The files of its default scorers. The last serves any encoder.
        hard_cases: A text whose analysis is part of every key: see `analysis_fingerprint`.
    """

    code: str
    word: regex.Pattern[str]
    segment: Callable[[str], list[str]] | None = None
    standardise: Callable[[str], str] | None = None
    requirements: tuple[str, ...] = ()
    sentence_ends: frozenset[str] = frozenset(".!?。！？")
    stop_words: frozenset[str]
    contraction: regex.Pattern[str] = regex.compile("'$")  # noqa: RUF009 (it cannot change)
    names_by_tag: bool = False
    inflections: Sequence[tuple[regex.Pattern[str], str]] = ()
    spellings: Sequence[tuple[regex.Pattern[str], str]] = ()
    stemmer: str | None = None
    gold_word: regex.Pattern[str] | None = None
    ending_letters: int = 3
    grammar: Grammar
    pipeline: PackagedFile
    encoders: Mapping[str, str] = field(default_factory=lambda: {"salience": _MULTILINGUAL_ENCODER})
    scorers: Sequence[Path] = _MULTILINGUAL_SCORERS
    hard_cases: str

    def standard(self, form: str) -> str:
        """A word in the spelling that `standardise` gives, if the language has one."""
        return self.standardise(form) if self.standardise else form

    def is_stop_word(self, form: str) -> bool:
        """Whether the word is a stop word, or several with slashes. Acronyms such as "US" are not."""
        lower = self.standard(form).lower().replace("’", "'")
        if "'" in lower:
            return lower in self.stop_words or bool(self.contraction.search(lower))
        return self.stop_words.issuperset(lower.split("/")) and not (len(form) > 1 and form.isupper())

    def is_content(self, form: str) -> bool:
        """Whether a word may be part of a phrase: not a stop word, a number, a mark or an address."""
        is_plain = form.isalpha() or (any(map(str.isalpha, form)) and not _NO_WORD.search(form))
        return is_plain and not self.is_stop_word(form)
