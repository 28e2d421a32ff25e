"""From a page's wikitext to its whole, clean sentences."""

import re
from functools import cache

from kpipe.corpus.drops import Drop, Drops
from kpipe.errors import unknown
from kpipe.wikipedia.asides import Asides
from kpipe.wikipedia.markup import HOLE, Renderer
from kpipe.wikipedia.splitting import Splitter
from kpipe.wikipedia.templates import ASIDE
from kpipe.wikipedia.wiki import (
    DEFAULT_LANGUAGE,
    WIKIS,
    Namespaces,
    Wiki,
    find_wiki,
    wiki_or_default,
    with_namespaces,
)

MIN_WORDS = 3
MIN_UNSPACED_CHARACTERS = 6  # in place of `MIN_WORDS`, where no spaces part the words
MAX_SENTENCE_CHARACTERS = 1000
MAX_PARAGRAPH_CHARACTERS = 50_000

# Each alternative begins with a literal, so that Python's `re` scans for those alone.
_MARKUP = re.compile(
    r"\{|\}|\||<(?! ?[-−=.]?\d|=? (?!/|ref\b))|\[\[|\]\]|://|==|''|&\w+;|, ?(?:[,;]|\.(?!\.\.))|\"\"|「」|“”"
)
_ENDED = re.compile(r"[.!?。！？।؟](?: ?»|[\"'”’“«)\]」』）])*$")
_OPENED = re.compile(r"« |(?![a-z]+\b|\W )[\w\"'“‘«»„($£€¿¡「『《〈（]")
_BRACKETS = (("(", ")"), ("[", "]"))
_WIDE_BRACKETS = (*_BRACKETS, ("「", "」"), ("『", "』"))
_SPACE_OR_DAGGER = " †"  # which marks an extinct species


def clean_wikitext(wikitext: str, language: str = "en") -> list[str]:
    """Turn the source of a Wikipedia page into plain sentences.

    References, tables, images and boxes are left out, and so is any sentence with markup that carries
    meaning and cannot be rendered, such as a formula.

    Args:
        wikitext: The page's source, as in a dump or in Wikipedia's editor.
        language: The code of the wiki's language. One of `en`, `de`, `es`, `fr`, `it`, `ja`, `nl`, `pt`
            and `zh`.

    Returns:
        The page's whole sentences, in order.

    Raises:
        InputError: There are no cleaning rules for `language`.

    Example:
        >>> clean_wikitext("The [[mill]] is {{convert|41|m|ft}} high.<ref>Ng 2001</ref>")
        ['The mill is 41 metres high.']
    """
    if find_wiki(language) is None:
        raise unknown("Wikipedia language", language, WIKIS)
    return clean_page(wikitext, Drops(), language)


def clean_page(
    wikitext: str, drops: Drops, language: str = DEFAULT_LANGUAGE, namespaces: Namespaces | None = None
) -> list[str]:
    """Like `clean_wikitext`, but what is left out is counted in `drops`, and any `language` will do.

    One that has no `Wiki` is split into sentences by its own rules, and cleaned by the default wiki's.
    `namespaces` are those of the page's dump.
    """
    wiki = with_namespaces(wiki_or_default(language), namespaces or Namespaces())
    renderer = Renderer(wiki, drops)
    asides, splitter, not_of_a_name = _tools_of(wiki)
    kept = []
    for paragraph in renderer.paragraphs(wikitext):
        if len(paragraph) > MAX_PARAGRAPH_CHARACTERS:
            drops[Drop("section", "paragraph_too_large")] += 1
            continue
        for marked in splitter.sentences(asides.tidy(paragraph), language):
            if not (sentence := marked.strip(_SPACE_OR_DAGGER)):
                continue
            hole = HOLE.search(sentence) if "\x01" in sentence else None
            if hole:
                drops[renderer.holes[int(hole[1])]] += 1
            elif reason := _fault(sentence, wiki, not_of_a_name):
                drops[Drop("sentence", reason)] += 1
            else:
                kept.append(sentence)
    return kept


@cache
def _tools_of(wiki: Wiki) -> tuple[Asides, Splitter, re.Pattern[str]]:
    """The last finds a word without a capital that a name would not hold. Every sentence has one."""
    name_words = "".join(rf"(?!{word}\b)" for word in wiki.name_words)
    return Asides(wiki), Splitter(wiki), re.compile(rf"[ '’]{name_words}[^\W\dA-ZÀ-Þ]")


def _fault(sentence: str, wiki: Wiki, not_of_a_name: re.Pattern[str]) -> str | None:
    """The reason to drop a sentence, if there is one."""
    if ASIDE in sentence:
        return "pronunciation_or_script"
    is_usual = sentence[-1] == "." and sentence[0].isupper()
    if not (is_usual or (_ENDED.search(sentence[-5:]) and _OPENED.match(sentence))):
        return "fragment"
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        return "too_long"
    if wiki.has_spaces:
        is_short = len(sentence.split(" ", MIN_WORDS - 1)) < MIN_WORDS
    else:
        is_short = len(sentence) < MIN_UNSPACED_CHARACTERS
    if is_short:
        return "too_short"
    if _MARKUP.search(sentence):
        return "leftover_markup"
    narrow = sentence if wiki.has_spaces else sentence.replace("（", "(").replace("）", ")")  # they get mixed
    for opener, closer in _BRACKETS if wiki.has_spaces else _WIDE_BRACKETS:
        if (opener in narrow or closer in narrow) and narrow.count(opener) != narrow.count(closer):
            return "fragment"
    if wiki.has_spaces:
        return None if not_of_a_name.search(sentence) else "fragment"
    return "fragment" if sentence[-1] in ".!?" or re.match(wiki.continuation, sentence) else None
