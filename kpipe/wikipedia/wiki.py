"""What the cleaner must know about one language's Wikipedia.

To add a language, write a module in `editions/` with its `Wiki`, and give it a line in `WIKIS`.
"""

from dataclasses import dataclass, replace
from functools import cache
from pkgutil import resolve_name
from typing import NamedTuple

from kpipe.wikipedia.templates import Templates

# By language code, each `Wiki` as `module:name`.
WIKIS = {
    "en": "kpipe.wikipedia.editions.english:ENGLISH",
    "de": "kpipe.wikipedia.editions.german:GERMAN",
    "es": "kpipe.wikipedia.editions.spanish:SPANISH",
    "fr": "kpipe.wikipedia.editions.french:FRENCH",
    "it": "kpipe.wikipedia.editions.italian:ITALIAN",
    "ja": "kpipe.wikipedia.editions.japanese:JAPANESE",
    "nl": "kpipe.wikipedia.editions.dutch:DUTCH",
    "pt": "kpipe.wikipedia.editions.portuguese:PORTUGUESE",
    "zh": "kpipe.wikipedia.editions.chinese:CHINESE",
}
DEFAULT_LANGUAGE = "en"
INITIAL = r"[^\W\d]"  # after which the sentence splitter cuts, except in English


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
            MediaWiki's English names hold on every wiki, and need not be listed.
        end_headings: A regular expression for the whole heading, in lower case, of a section that lists
            sources or links.
        topic_headings: The same, for those of `end_headings` that may also stand over prose.
        abbreviations: Those after whose full stop no sentence ends, without that stop.
        closing_abbreviations: A regular expression for those that may also end a sentence. They have
            four letters at most. By default, any initial.
        sentence_openers: After one of those, a new sentence begins only with one of these words.
        continuation: A regular expression for how the rest of a sentence starts, where no small letter tells.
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
    template_namespace: str = "Template"
    hidden_namespaces: tuple[str, ...] = ()
    end_headings: str
    topic_headings: str = "(?!)"
    abbreviations: tuple[str, ...] = ()
    closing_abbreviations: str = INITIAL
    sentence_openers: tuple[str, ...] = ()
    continuation: str = "(?!)"
    name_words: tuple[str, ...] = ()
    raised_endings: tuple[str, ...] = ()
    has_spaces: bool = True
    has_space_before_semicolon: bool = False
    pronunciation_word: str
    latitude_letters: str = "NS"
    templates: Templates
    fixture: str


class Namespaces(NamedTuple):
    """The names that a dump's `siteinfo` gives. Those that it lacks are empty."""

    file: str = ""
    template: str = ""
    category: str = ""


@cache
def with_namespaces(wiki: Wiki, names: Namespaces) -> Wiki:
    """The wiki, with the names that one of its dumps gives to its namespaces."""
    if not any(names):
        return wiki
    hidden = (*wiki.hidden_namespaces, *filter(None, (names.file, names.category)))
    return replace(
        wiki, hidden_namespaces=hidden, template_namespace=names.template or wiki.template_namespace
    )


def all_wikis() -> list[Wiki]:
    """Every wiki of `WIKIS`."""
    return [resolve_name(location) for location in WIKIS.values()]


@cache
def find_wiki(language: str) -> Wiki | None:
    """The wiki for a language code such as `en` or `en-GB`, if there is one."""
    code = language.partition("-")[0]
    wikis = map(resolve_name, WIKIS.values())  # each is imported only if those before it do not match
    return next((wiki for wiki in wikis if code in wiki.language_codes), None)


def wiki_or_default(language: str | None = None) -> Wiki:
    """The wiki for a language code, or else the default one: much markup is the same in all languages."""
    found = find_wiki(language or DEFAULT_LANGUAGE)
    return found or wiki_or_default(DEFAULT_LANGUAGE)


def primary_code(language: str) -> str:
    """The code by which kpipe knows a language: `en` for `en-GB` and for `simple`."""
    wiki = find_wiki(language)
    return wiki.language_codes[0] if wiki else language.partition("-")[0]
