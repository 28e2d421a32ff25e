"""Turning a page's wikitext into paragraphs of plain text.

Everything that holds no prose is cut by linear scans; only the templates left in prose are parsed.
Markup that carries meaning and cannot be rendered leaves a hole, and a sentence with one is dropped.
"""

import html
import re
from collections.abc import Callable
from functools import cache

from kpipe.corpus.drops import Drop, Drops
from kpipe.wikipedia import templates
from kpipe.wikipedia.notation import flatten_scripts, plain_formula
from kpipe.wikipedia.sections import body_sections
from kpipe.wikipedia.wiki import Wiki

MAX_TEMPLATE_CHARACTERS = 4000  # of one template in prose
MAX_TEMPLATE_DEPTH = 8
HOLE = re.compile(r"X\x01(\d+)\x02")  # begins with a capital, so that it can begin a sentence
NO_BREAK = "\x06"  # follows a full stop or the like within a name or title, where no sentence ends

# Patterns here begin with a literal where they can: Python's `re` then scans many times as fast.
_RESERVED = "\x00\x01\x02\x03\x04\x05\x06\r"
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
_BRACES = re.compile(r"\{\{"), re.compile(r"\}\}")
_TABLE_MARKS = re.compile(r"\n[ :]*+\{\|"), re.compile(r"\n[ :]*+\|\}")
_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\||:)?+([^\[\]]++)\]\]")
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?+([^\[\]|=]++)\]\]")
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]++ ?([^\[\]\n]*+)\]")
_EMPHASIS = re.compile(r"''(?:'''|')?(?!')")
_BOLD_WITHIN_WORD = re.compile(r"'''(?<=\w''')(?=\w)")
_ITALIC_TITLE = re.compile(  # one with a mark that could end a sentence
    r"''(?<![\w.!?,)\]]'')(?=\w)[^'\n.!?]{1,60}+(?:'[^'\n.!?]{1,60}+)?+"
    r"[.!?] (?:[^'\n]|'(?!')){1,80}+(?<! )''"
)
_SCRIPT_VARIANTS = re.compile(r"-\{(?:(\w)\|)?(?: ?zh[\w-]*:([^;{}]*+)[^{}]*+|([^{}]*+))\}-")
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
_OTHER_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace(" ", "").replace("\n", "")
_SWITCH = re.compile(r"__[A-Z]++__")
_BLANK_LINE = re.compile(r"\n\s*\n")
_ESCAPES = {ord(mark): f"&#{ord(mark)};" for mark in "[]{}<>'|*#=_"}


class _Patterns:
    """The patterns that hold a wiki's own words."""

    def __init__(self, wiki: Wiki) -> None:
        hidden = "|".join(
            map(re.escape, dict.fromkeys(("File", "Image", "Category", *wiki.hidden_namespaces)))
        )
        namespace = f"(?i:Template|{re.escape(wiki.template_namespace)})"
        self.template_name = re.compile(r"\{\{\s*+" + f"(?:{namespace}:)?" + r"([^|{}:]{0,100})")
        self.no_prose_follows = re.compile(r"[ \t]*+(?:\n|\{\{|" + rf"\[\[(?i:{hidden}):|\Z)")
        self.hidden_link = re.compile(
            rf"\[\[(?=[^:|\]]{{0,40}}+:) *+(?:(?i:{hidden}) *:"
            r"|[a-z]{2,3}(?:-[a-z]+)*:(?=[^|\[\]]*+\]\])"  # the same page in another language
            r"|[^\s:|\[\]]++:[^|\[\]\n]*\.(?i:jpe?g|png|svg|gif)\|)"  # an image, in any namespace
            r"(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+\]\]"  # its caption, which may hold links
        )


_patterns_of = cache(_Patterns)


class Renderer:
    """Renders one page of `wiki`, and adds the sections that it leaves out to `drops`.

    Attributes:
        holes: For each `HOLE` in the paragraphs, by its number, why the markup there was not rendered.
    """

    def __init__(self, wiki: Wiki, drops: Drops) -> None:
        self.holes: list[Drop] = []
        self._wiki = wiki
        self._patterns = _patterns_of(wiki)
        self._drops = drops

    def paragraphs(self, wikitext: str) -> list[str]:
        """The page's prose, with single spaces. It may hold the marks of this module and `templates`."""
        text = _EXTENSION.sub(self._extension, _replace_each(_RESERVED, "", f"\n{wikitext}\n"))
        text = "".join(body_sections(text, self._wiki, self._drops))
        text = self._expand(text, depth=0)
        if "{" in text:
            text = _replace_nested(text, *_TABLE_MARKS, lambda *_: "\n\n")
        text = self._patterns.hidden_link.sub("", text)
        text = _NOT_PROSE.sub("\n\n", text)
        text = _LIST_ITEM.sub(lambda item: f"\n\n{item[1]}\n", text)
        if not self._wiki.has_spaces:
            text = _SCRIPT_VARIANTS.sub(_first_variant, text)
        text = _labels_of(_LINK, text)
        text = _labels_of(_WEB_LINK, text)
        text = _keep_apostrophes(text)
        text = _ITALIC_TITLE.sub(lambda title: _unbreakable(title[0]), text)
        text = _EMPHASIS.sub("", text)
        text = flatten_scripts(text, self._wiki.raised_endings)
        text = _BREAK_TAG.sub("\n\n", text)
        text = _INLINE_TAG.sub(lambda tag: " " if tag[1] else "", text)
        if "_" in text:
            text = _SWITCH.sub("", text)
        text = _replace_each(_INVISIBLE, "", _ENTITY.sub(_character, text))
        text = _replace_each(_OTHER_SPACES, " ", text)
        blocks = map(str.strip, _BLANK_LINE.split(text))
        return [_single_spaced(block) for block in blocks if block]

    def _hole(self, reason: str, detail: str) -> str:
        self.holes.append(Drop("sentence", reason, detail))
        return f"X\x01{len(self.holes) - 1}\x02"

    def _extension(self, match: re.Match[str]) -> str:
        """What replaces a comment, or a tag whose content is not wikitext. A comment goes like a `ref`."""
        tag, content, unclosed = (match[1] or "ref").lower(), match[2], match[3]
        if unclosed is not None:
            return f" {self._hole('broken_markup', tag)}"
        if tag == "ref":
            return ""
        if tag in _VERBATIM.split("|"):
            return re.sub("</?nowiki>", "", content or "").translate(_ESCAPES)
        if tag == "math" and (formula := plain_formula(content or "")):
            return formula
        return self._hole("formula", tag) if tag in _FORMULAS.split("|") else "\n\n"

    def _expand(self, text: str, depth: int) -> str:
        """The text with each outermost template rendered. `depth` is how many templates it lies in."""
        end_of_boxes = 0  # where the run of unseen templates that opens the current line ends
        end_of_headword = 0  # where the pronunciations that follow a name in bold end

        def render(start: int, end: int) -> str:
            nonlocal end_of_boxes, end_of_headword
            found = self._patterns.template_name.match(text, start)
            name = " ".join(found[1].replace("_", " ").split()).lower() if found else ""
            before = text[max(0, start - 8) : start].rstrip(" \t")
            opens_line = depth == 0 and (before.endswith("\n") or end_of_boxes in (start, start - 1))
            rule = self._wiki.templates.rule_for(name)
            if rule is None or rule == templates.ASIDE:
                if opens_line and self._stands_apart(text, start, end):
                    rule = ""  # a box or a banner
                elif rule is None and text[start - 1 : start] in (".", "。"):
                    rule = ""  # set like a footnote mark
                elif rule and (before.endswith("'''") or 0 < end_of_headword >= start - 1):
                    rule, end_of_headword = "", end  # a name's pronunciation, which the sentence can spare
            if rule is None:
                return self._hole("template", name)
            if opens_line and not rule:
                end_of_boxes = end
            shown = self._template(name, rule, text[start:end], depth)
            would_merge = shown[:1].isdigit() and text[start - 1 : start].isdigit()  # as 1 and 1⁄4 would
            return f" {shown}" if would_merge else shown

        return _replace_nested(text, *_BRACES, render)

    def _stands_apart(self, text: str, start: int, end: int) -> bool:
        has_several_lines = text.find("\n", start, end) >= 0
        return has_several_lines or bool(self._patterns.no_prose_follows.match(text, end))

    def _template(self, name: str, rule: templates.Rule, source: str, depth: int) -> str:
        if not templates.needs_arguments(rule):
            return str(rule)
        if len(source) > MAX_TEMPLATE_CHARACTERS or depth >= MAX_TEMPLATE_DEPTH:
            return self._hole("template_too_large", name)
        inner = source[2:-2]
        if "{" in inner:
            inner = self._expand(inner, depth + 1)
        if "[" in inner and ":" not in inner:  # without its links, it seldom needs the slow parser
            inner = _PLAIN_LINK.sub(lambda link: _unbreakable(link[1]), inner)
        if name == "formatnum":  # a parser function, whose first argument follows a colon
            inner = inner.replace(":", "|", 1)
        try:
            return templates.apply(rule, templates.parse_arguments(inner))
        except (LookupError, ValueError):
            return self._hole("template", name)


def _labels_of(link: re.Pattern[str], text: str) -> str:
    """Replace each link by its label, the pattern's one group. Splitting is faster than `sub` at this."""
    parts = link.split(text)
    if len(parts) > 1:
        parts[1::2] = _unbreakable("\0".join(parts[1::2])).split("\0")
    return "".join(parts)


def _keep_apostrophes(text: str) -> str:
    """Where a line leaves both bold and italics open, three marks in a word are an apostrophe and two."""

    def mended(line: str) -> str:
        runs = [len(run) for run in re.findall("''+", line)]
        n_italic, n_bold = sum(length in (2, 5) for length in runs), sum(length > 2 for length in runs)
        return _BOLD_WITHIN_WORD.sub("&#39;''", line, count=1) if n_italic % 2 and n_bold % 2 else line

    if not _BOLD_WITHIN_WORD.search(text):
        return text
    return "\n".join(mended(line) if "'''" in line else line for line in text.split("\n"))


def _unbreakable(name: str) -> str:
    for mark in (". ", "! ", "? ", "。", "！", "？"):
        if mark[0] in name:
            name = name.replace(mark, mark[0] + NO_BREAK + mark[1:])
    return name


def _first_variant(variants: re.Match[str]) -> str:
    """Of `-{zh-hans:…;zh-hant:…}-`, the first spelling. One with a flag such as `H|` only sets a rule."""
    return "" if variants[1] in ("H", "T", "D") else variants[2] or variants[3] or ""


def _single_spaced(block: str) -> str:
    return " ".join(block.split()) if "\n" in block or "  " in block else block


def _replace_each(characters: str, replacement: str, text: str) -> str:
    for character in characters:
        if character in text:  # which is many times as quick as a `replace` that finds nothing
            text = text.replace(character, replacement)
    return text


def _character(entity: re.Match[str]) -> str:
    return _replace_each(_RESERVED, "", html.unescape(entity[0]))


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
