"""What the cleaner must know about one language's Wikipedia.

To add a language, write a module in `editions/` with its `Wiki`, and give it a line in `WIKIS`.
"""

from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name

from kpipe.wikipedia.templates import Templates

# By language code, each `Wiki` as `module:name`.
WIKIS = {
    "en": "kpipe.wikipedia.editions.english:ENGLISH",
}
DEFAULT_LANGUAGE = "en"


@dataclass(frozen=True, kw_only=True, eq=False)
class Wiki:
    """All that differs between the Wikipedias of two languages, as far as cleaning goes.

    Attributes:
        name: The language's name, for messages.
        language_codes: What a dump in this language may declare as its `xml:lang`.
        common_words: Most sentences hold one of these. They tell the language of a dump that declares none.
        redirect_words: In capitals. A page that starts with one of these only points to another.
        template_namespace: What may stand before a template's name, without the colon.
        hidden_namespaces: A link into one of these shows an image or nothing, and is no part of a sentence.
        end_headings: A regular expression for the whole heading, in lower case, of a section that lists
            sources or links.
        topic_headings: The same, for those of `end_headings` that may also stand over prose.
        abbreviations: Those after whose full stop no sentence ends, without that stop.
        closing_abbreviations: A regular expression for those that may also end a sentence, as initials may.
            They have four letters at most.
        sentence_openers: After one of those, a new sentence begins only with one of these words.
        name_words: The words without a capital that names hold. A line with no others is no sentence.
        raised_endings: What is set as a superscript and is no exponent, such as an ordinal's ending.
        has_spaces: Whether spaces part its words.
        has_space_before_semicolon: Whether such a space is right, and not left by removed markup.
        pronunciation_word: The word that introduces a pronunciation in brackets.
        latitude_letters: The letters for north and south in coordinates.
        templates: How templates read in prose.
        fixture: Wikitext that is hard to clean. If its sentences change, stored ones are cleaned again.
    """

    name: str
    language_codes: tuple[str, ...]
    common_words: tuple[str, ...]
    redirect_words: tuple[str, ...]
    template_namespace: str
    hidden_namespaces: tuple[str, ...]
    end_headings: str
    topic_headings: str = "(?!)"
    abbreviations: tuple[str, ...] = ()
    closing_abbreviations: str = "(?!)"
    sentence_openers: tuple[str, ...] = ()
    name_words: tuple[str, ...] = ()
    raised_endings: tuple[str, ...] = ()
    has_spaces: bool = True
    has_space_before_semicolon: bool = False
    pronunciation_word: str
    latitude_letters: str = "NS"
    templates: Templates
    fixture: str


def all_wikis() -> list[Wiki]:
    """Every wiki of `WIKIS`."""
    return [resolve_name(location) for location in WIKIS.values()]


@cache
def find_wiki(language: str) -> Wiki | None:
    """The wiki for a language code such as `en` or `en-GB`, if there is one."""
    code = language.partition("-")[0]
    return next((wiki for wiki in all_wikis() if code in wiki.language_codes), None)


def wiki_or_default(language: str | None = None) -> Wiki:
    """The wiki for a language code, or else the default one: much markup is the same in all languages."""
    found = find_wiki(language or DEFAULT_LANGUAGE)
    return found or wiki_or_default(DEFAULT_LANGUAGE)
