"""Web pages: the main text, without menus, banners, scripts and listings of code.

What goes is decided by markup, never by a text's length, so short headings and lists all stay.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO

from lxml import etree
from lxml.etree import _Element as Element
from w3lib.encoding import html_to_unicode

from kpipe.documents.blocks import as_row
from kpipe.documents.columns import Columns, Row
from kpipe.documents.faults import UnreadableFileError

_HEADINGS = "h1 h2 h3 h4 h5 h6".split()
_BLOCKS = (
    _HEADINGS
    + """address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure
    footer form header hr legend li main menu nav ol p pre section summary table td th tr ul""".split()
)
_NOT_PROSE = """audio button canvas datalist dialog head iframe label math noscript object pre rp rt script
    select style svg template textarea video""".split()
_BOILERPLATE_ROLES = {"banner", "complementary", "contentinfo", "dialog", "menu", "navigation", "search"}
# One of these words, in a class or id such as `cookie-banner` or `site_footer`.
_BOILERPLATE_NAME = re.compile(
    r"""(?<![a-z])(?:ads|advert(?:isement)?s?|breadcrumbs?|catlinks|comments|consent|cookies?|editsection
    |footer|headerlink|masthead|menu|nav|navbar|navbox|navfooter|navheader|navigation|newsletter|pagination
    |permalink|popup|promo|related|share|sharing|sidebar|skip|social|sphinxsidebar|sr-only|toc|visually-hidden)(?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_MAX_BOILERPLATE_SHARE = 0.5  # of the text
# Private characters, put into the text to mark where blocks and links begin and end.
_BREAK, _LINK_START, _LINK_END = "\U0010fffb", "\U0010fffc", "\U0010fffd"
_LINK = re.compile(f"{_LINK_START}[^{_LINK_END}]*{_LINK_END}?|^[^{_LINK_START}]*{_LINK_END}")
_PAGE_END = re.compile(rb"</(?:html|HTML)>")  # browsers show what follows it, and lxml would not
_UNLINKED_TEXT = etree.XPath(".//text()[not(ancestor::a[@href])]", smart_strings=False)
_LETTER = re.compile(r"[^\W\d_]")


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The page's main text, and its `<title>` or else its first heading."""
    page = parse(file.read(), name)
    title = page.findtext("head/title", "").strip()
    etree.strip_elements(page, "script", "style", with_tail=False)
    main = _main_part(page)
    _clear_all_but_prose(main)  # first, since highlighted code has the most elements to look at
    for element in list(_boilerplate(main)):
        element.clear(keep_tail=True)
    title = title or first_heading(main)
    yield as_row(prose_blocks(main), title)


def parse(content: bytes, name: str) -> Element:
    """The tree of a page that is in UTF-8, or else in the encoding that a browser would take.

    Raises:
        UnreadableFileError: It is no text at all, or is nested too deeply.
    """
    if b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableFileError(f"{name} is not a web page: it holds binary data.")
    try:
        text = content.decode("utf-8-sig")  # whatever it declares: a page is often saved anew as UTF-8
    except UnicodeError:
        _, text = html_to_unicode(None, content)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    content = _PAGE_END.sub(b"", text.encode())
    page = etree.fromstring(content, parser) if content.strip() else None
    for error in parser.error_log.filter_from_fatals():  # after which the rest of the page is lost
        raise UnreadableFileError(f"{name} is not a readable web page: {error.message.strip()}")
    return etree.Element("html") if page is None else page


def first_heading(root: Element) -> str:
    """The text of the first `<h1>`, if there is one."""
    return str(root.xpath("string(.//h1)"))


def prose_blocks(root: Element) -> Iterator[str]:
    """The text of each paragraph, heading, list item and cell, but for those that are only links.

    This alters the tree.
    """
    _clear_all_but_prose(root)
    for mark in root.xpath(".//sup[.//a[starts-with(@href, '#')]]"):  # a footnote's number
        mark.clear(keep_tail=True)
    in_headings = {link for heading in root.iter(*_HEADINGS) for link in heading.iter("a")}
    marks = {
        link: (_LINK_START, _LINK_END) for link in root.iterfind(".//a[@href]") if link not in in_headings
    }
    marks |= dict.fromkeys(root.iter(*_BLOCKS), (_BREAK, _BREAK))
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        before, after = marks.get(element, ("", ""))
        if event == "start":
            pieces += [before, element.text or ""]
        elif element is not root:
            pieces += [after, element.tail or ""]
    for block in "".join(pieces).split(_BREAK):
        if _LINK_START not in block and _LINK_END not in block:
            yield block
        elif _LETTER.search(_LINK.sub("", block)):
            yield block.replace(_LINK_START, "").replace(_LINK_END, "")


def _clear_all_but_prose(root: Element) -> None:
    for element in list(root.iter(*_NOT_PROSE)):
        element.clear(keep_tail=True)


def _main_part(page: Element) -> Element:
    """The `<main>` element, or an `<article>` that has most of the text, or else the whole page."""
    marked: list[Element] = page.xpath("//main | //@role[. = 'main']/..")
    main = max(marked, key=_length, default=page)
    if not _length(main):
        main = page
    article = max(main.iter("article"), key=_length, default=None)
    if article is None:
        return main
    is_whole_story = _paragraph_length(article) > 0.8 * _paragraph_length(main)
    has_no_other_title = first_heading(article) == first_heading(main)
    return article if is_whole_story and has_no_other_title else main


def _boilerplate(main: Element) -> Iterator[Element]:
    """The elements to leave out. One that has most of the text is the page's frame, whatever its name."""
    limits = {
        length: _MAX_BOILERPLATE_SHARE * length(main) for length in (_paragraph_length, _unlinked_length)
    }
    for element in main.iterdescendants():
        if (
            element.tag in ("nav", "footer")
            or _is_hidden(element)
            or (
                _looks_like_boilerplate(element)
                and all(length(element) <= limit for length, limit in limits.items())
            )
        ):
            yield element


def _is_hidden(element: Element) -> bool:
    """A script shows a hidden body, and the reader's search a section that is hidden `until-found`."""
    has_attribute = element.get("hidden") not in (None, "until-found")
    style = element.get("style")
    return (has_attribute or bool(style and _HIDDEN_STYLE.search(style))) and element.tag != "body"


def _looks_like_boilerplate(element: Element) -> bool:
    if element.tag == "header":  # an article's own header has its title
        return (
            element.find(".//h1") is None and next(element.iterancestors("article", "section"), None) is None
        )
    if element.tag == "aside" or element.get("role") in _BOILERPLATE_ROLES:
        return True
    if element.get("title") in ("header", "footer"):  # as LibreOffice saves them
        return True
    names = element.get("class", "")
    # The id of a heading, or of the section under it, is made from its words: `related-work`.
    if element.tag in ("div", "ul", "table") and "section" not in names:
        names = f"{names} {element.get('id', '')}"
    return bool(names) and element.tag not in ("body", *_HEADINGS) and _is_boilerplate_name(names)


@lru_cache(maxsize=4096)
def _is_boilerplate_name(names: str) -> bool:
    return bool(_BOILERPLATE_NAME.search(names))


def _length(element: Element) -> int:
    return len(etree.tostring(element, method="text", encoding=str, with_tail=False).strip())


def _paragraph_length(element: Element) -> int:
    return sum(map(_length, element.iter("p")))


def _unlinked_length(element: Element) -> int:
    """Text outside links, without the white space that lays out the markup."""
    return sum(len(text.strip()) for text in _UNLINKED_TEXT(element))
