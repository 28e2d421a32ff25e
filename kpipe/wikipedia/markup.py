"""Turning a page's wikitext into paragraphs of plain text.

Everything that holds no prose is cut by linear scans; only the templates left in prose are parsed.
Markup that carries meaning and cannot be rendered leaves a hole, which dooms its sentence.
"""

import html
import re
from collections.abc import Callable, Iterator
from itertools import count

import mwparserfromhell

from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia import templates

MAX_TEMPLATE_CHARACTERS = 4000  # of one template in prose
MAX_TEMPLATE_DEPTH = 8
HOLE = re.compile(r"X\x01(\d+)\x02")  # begins with a capital, so that it can begin a sentence

# Patterns here begin with a literal where they can: Python's `re` then scans many times as fast.
_RESERVED = "\x00\x01\x02\x03\r"
_FORMULAS = "math|chem|ce|score|hiero"
_VERBATIM = "nowiki|code|tt|kbd"
_BLOCKS = (
    "gallery|timeline|imagemap|references|table|pre|source|syntaxhighlight|poem|graph|mapframe"
    "|includeonly|templatedata|style|script|inputbox|categorytree"
)
# A tag's content ends at the next tag of its name, so an unclosed one is scanned only once.
_EXTENSION = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|((?i:ref|{_FORMULAS}|{_VERBATIM}|{_BLOCKS}))\b[^<>]*+"
    r"(?:(?<=/)>|>([^<]*+(?:<(?!/?\1\b)[^<]*+)*+)</(?i:\1)\s*>|>([^\n]*+)))",
    re.DOTALL,
)
_HEADING = re.compile(r"\n(={1,6})([^\n]*)")
_END_MATTER = re.compile(
    r"(?:(?:general|further|selected?|primary|secondary|explanatory|cited|other|and|&) |,? )*+"
    r"(?:references?|(?:foot|end)?notes?|citations|sources|bibliograph|readings?|external links?"
    r"|see also|works cited|cited works|publications|other websites|related pages)"
    r"(?:y|ies|(?:,| and| &) .*)?"
)
_BRACES = re.compile(r"\{\{"), re.compile(r"\}\}")
_TABLE_MARKS = re.compile(r"\n[ :]*+\{\|"), re.compile(r"\n[ :]*+\|\}")
_TEMPLATE_NAME = re.compile(r"\{\{\s*+(?:[Tt]emplate:)?([^|{}:]{0,100})")
_ALONE = re.compile(r"[ \t]*+(?:\n|\{\{|\[\[(?:File|Image|Category):|\Z)")
_HIDDEN_LINK = re.compile(
    r"\[\[ *+(?:(?i:file|image|category) *:|[a-z]{2,3}(?:-[a-z]+)*:(?=[^|\[\]]*+\]\])"
    r"|[^\s:|\[\]]++:[^|\[\]\n]*\.(?i:jpe?g|png|svg|gif)\|)"
    r"(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+\]\]"
)
_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\||:)?+([^\[\]]++)\]\]")
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]++ ?([^\[\]\n]*+)\]")
_EMPHASIS = re.compile(r"''(?:'''|')?(?!')")
_POWER = re.compile(r"<sup>(?<=\d<sup>)(?=[-−+]?\d|&minus;)")
_BREAK_TAG = re.compile(r"</?(?:blockquote|div|p|center|ul|ol|li|dl|dd|dt|hr|h\d)\b[^<>]*+>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:(br)|su[bp]|small|big|span|font|[biusq]|em|strong|abbr|var|cite|dfn|ins|del|mark|samp"
    r"|bdi|time|wbr|templatestyles|section|noinclude|onlyinclude)\b[^<>]*+>",
    re.I,
)
_NOT_PROSE = re.compile(r"\n(?:[ \t]*+[|!]|\{\||[=;]|----)[^\n]*+")
_LIST_ITEM = re.compile(r"\n[*#:][*#:; ]*+([^\n]*+)")
_ENTITY = re.compile(r"&(?:\w{2,10}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff"
_SWITCH = re.compile(r"__[A-Z]++__")
_BLANK_LINE = re.compile(r"\n\s*\n")
_ESCAPES = {ord(mark): f"&#{ord(mark)};" for mark in "[]{}<>'|*#=_"}


class Renderer:
    """Renders one page. `holes[i]` is why hole i could not be rendered."""

    def __init__(self, drops: Drops) -> None:
        self.holes: list[Drop] = []
        self._drops = drops

    def paragraphs(self, wikitext: str) -> list[str]:
        text = _EXTENSION.sub(self._extension, f"\n{_without(_RESERVED, wikitext)}\n")
        text = "".join(self._body_sections(text))
        text = self._expand(text, depth=0)
        text = _replace_nested(text, *_TABLE_MARKS, lambda *_: "\n\n")
        text = _HIDDEN_LINK.sub("", text)
        text = _LIST_ITEM.sub(r"\n\n\1\n", _NOT_PROSE.sub("\n\n", text))
        text = "".join(_WEB_LINK.split("".join(_LINK.split(text))))
        text = _BREAK_TAG.sub("\n\n", _POWER.sub("^", _EMPHASIS.sub("", text)))
        text = _INLINE_TAG.sub(lambda tag: " " if tag[1] else "", text)
        text = _without(_INVISIBLE, _ENTITY.sub(_character, _SWITCH.sub("", text)))
        blocks = filter(None, map(str.strip, _BLANK_LINE.split(text)))
        return [b if b.isprintable() and "  " not in b else " ".join(b.split()) for b in blocks]

    def _hole(self, reason: str, detail: str) -> str:
        self.holes.append(Drop("sentence", reason, detail))
        return f"X\x01{len(self.holes) - 1}\x02"

    def _extension(self, match: re.Match[str]) -> str:
        tag, content, unclosed = (match[1] or "ref").lower(), match[2], match[3]
        if unclosed is not None:
            return f" {self._hole('broken_markup', tag)}"
        if tag == "ref":
            return ""
        if tag in _VERBATIM.split("|"):
            return re.sub("</?nowiki>", "", content or "").translate(_ESCAPES)
        return self._hole("formula", tag) if tag in _FORMULAS.split("|") else "\n\n"

    def _body_sections(self, text: str) -> Iterator[str]:
        """The page less its references, links and their subsections."""
        start, skipped_level = 0, 0
        for heading in _HEADING.finditer(text):
            level = len(heading[1])
            if skipped_level and level <= skipped_level:
                start, skipped_level = heading.start(), 0
            if not skipped_level and _END_MATTER.fullmatch(heading[2].strip("= \t").lower()[:80]):
                self._drops[Drop("section", "references")] += 1
                skipped_level = level
                yield text[start : heading.start() + 1]
        if not skipped_level:
            yield text[start:]

    def _expand(self, text: str, depth: int) -> str:
        line_start = [0]  # where the run of templates that opens the current line ends

        def render(start: int, end: int) -> str:
            found = _TEMPLATE_NAME.match(text, start)
            name = " ".join((found[1] if found else "").replace("_", " ").split()).lower()
            opens_line = not depth and (
                text[max(0, start - 8) : start].rstrip(" \t").endswith("\n")
                or line_start[0] in (start, start - 1)
            )
            rule = templates.rule_for(name)
            if rule is None or rule == templates.ASIDE:
                if opens_line and (_ALONE.match(text, end) or text.find("\n", start, end) >= 0):
                    rule = ""  # a box or a banner
                elif rule is None and text[start - 1 : start] == ".":
                    rule = ""  # set like a footnote mark
            if rule is None:
                return self._hole("template", name)
            if opens_line and not rule:
                line_start[0] = end
            return self._template(name, rule, text[start:end], depth)

        return _replace_nested(text, *_BRACES, render)

    def _template(self, name: str, rule: templates.Rule, source: str, depth: int) -> str:
        if not templates.needs_arguments(rule):
            return str(rule)
        if len(source) > MAX_TEMPLATE_CHARACTERS or depth >= MAX_TEMPLATE_DEPTH:
            return self._hole("template_too_large", name)
        inner = self._expand(source[2:-2], depth + 1)
        if name == "formatnum":  # a parser function, whose first argument follows a colon
            inner = inner.replace(":", "|", 1)
        try:
            return templates.apply(rule, _arguments(inner))
        except (LookupError, ValueError):
            return self._hole("template", name)


def _arguments(inner: str) -> dict[str, str]:
    n_nested = inner.count("[") + inner.count("<") + inner.count("{")
    if n_nested > 100:
        raise ValueError("so much markup could keep the parser backtracking")
    if not n_nested:  # nothing can hide a bar or an equals sign, so no parser is needed
        parts, numbers = (part.partition("=") for part in inner.split("|")[1:]), map(str, count(1))
        return {
            key.strip() if named else next(numbers): (value if named else key).strip()
            for key, named, value in parts
        }
    (template, *_) = mwparserfromhell.parse(
        f"{{{{t|{inner.partition('|')[2]}}}}}", skip_style_tags=True
    ).nodes
    if not isinstance(template, mwparserfromhell.nodes.Template):
        raise ValueError(inner)
    return {str(param.name).strip(): str(param.value).strip() for param in template.params}


def _without(characters: str, text: str) -> str:
    for character in characters:
        text = text.replace(character, "")
    return text


def _character(entity: re.Match[str]) -> str:
    return _without(_RESERVED, html.unescape(entity[0]))


def _replace_nested(
    text: str, opener: re.Pattern[str], closer: re.Pattern[str], replace: Callable[[int, int], str]
) -> str:
    """Replace each outermost pair of marks. A mark without a partner stays, and spoils no other."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for mark in sorted([*opener.finditer(text), *closer.finditer(text)], key=re.Match.start):
        if mark.re is opener:
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    parts: list[str] = []
    position = 0
    for start, end in spans:
        parts += text[position:start], replace(start, end)
        position = end
    return "".join([*parts, text[position:]])
