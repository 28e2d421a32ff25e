"""Markdown: the prose, without markup, front matter and blocks of code."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import BinaryIO

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from kpipe.documents import html
from kpipe.documents.blocks import as_row
from kpipe.documents.columns import Columns, Row
from kpipe.documents.decoding import decode


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The prose, and the `title` of the front matter or else the first heading."""
    parser = _parser()
    references: dict[str, object] = {}
    tokens = parser.parse(decode(file.read(), name), references)
    page = html.parse(parser.renderer.render(tokens, parser.options, references).encode(), name)
    front_matter = tokens[0].content if tokens and tokens[0].type == "front_matter" else ""
    title = _title_in(front_matter) or html.first_heading(page)
    yield as_row(html.prose_blocks(page), title)


@cache
def _parser() -> MarkdownIt:
    """CommonMark, with GitHub's additions."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin).use(tasklists_plugin)
    parser.add_render_rule("footnote_anchor", lambda *_: "")
    parser.add_render_rule("html_inline", _line_break_or_nothing)
    return parser


def _line_break_or_nothing(renderer: object, tokens: list[Token], index: int, *_: object) -> str:
    """A tag within a sentence may be a placeholder, such as `<title>`, that would hide all the rest."""
    return "<br>" if tokens[index].content.lower().startswith("<br") else ""


def _title_in(front_matter: str) -> str:
    with suppress(yaml.YAMLError, RecursionError):
        fields = yaml.load(front_matter, yaml.BaseLoader)  # which reads every value as text
        if isinstance(fields, dict) and isinstance(title := fields.get("title"), str):
            return title
    return ""
