"""Word documents, as they read with all tracked changes accepted."""

from collections.abc import Iterator
from typing import BinaryIO

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree
from lxml.etree import _Element as Element

from kpipe.documents.blocks import as_row
from kpipe.documents.columns import Columns, Row
from kpipe.documents.faults import UnreadableFileError, library_faults
from kpipe.documents.unpacking import check_zip

_PARAGRAPH, _RUN, _TEXT = qn("w:p"), qn("w:r"), qn("w:t")
_CHARACTERS = {qn("w:tab"): "\n", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# A text box is saved twice, the second time as a fallback for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
_STYLES_LEFT_OUT = ("toc ", "contents ", "source code", "preformatted text", "html preformatted")
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"  # of .doc files, and of encrypted ones


def read(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    """The body with its tables and text boxes, then the notes. Headers, footers and comments are left out."""
    _refuse_old_container(file, name)
    with library_faults(name, "Word file"):
        check_zip(file, name, is_table=False)
        document = docx.Document(file)
        paragraphs = list(_paragraphs(document))
        title = _saved_title(document) or next((text for style, text in paragraphs if style == "title"), "")
    prose = (text for style, text in paragraphs if not style.startswith(_STYLES_LEFT_OUT))
    yield as_row((block for text in prose for block in text.split("\n")), title)


def _refuse_old_container(file: BinaryIO, name: str) -> None:
    if file.read(len(_OLD_CONTAINER)) != _OLD_CONTAINER:
        return
    if "EncryptedPackage".encode("utf-16-le") in file.read():
        raise UnreadableFileError(f"{name} is encrypted. Save it without its password.", "encrypted")
    raise UnreadableFileError(f"{name} is in Word's old format. Save it as .docx.")


def _saved_title(document: Document) -> str:
    """Where a file has no properties, the library makes some up."""
    kinds = {relation.reltype for relation in document.part.package.rels.values()}
    return document.core_properties.title.strip() if RELATIONSHIP_TYPE.CORE_PROPERTIES in kinds else ""


def _paragraphs(document: Document) -> Iterator[tuple[str, str]]:
    """The name of each paragraph's style, in lower case, and its text."""
    styles = {style.styleId: (style.name_val or "").lower() for style in document.styles.element.style_lst}
    notes = [each.target_part for each in document.part.rels.values() if each.reltype in _NOTES]
    for root in (document.element.body, *(parse_xml(part.blob) for part in notes)):
        etree.strip_elements(root, *_LEFT_OUT)
        for paragraph in root.iter(_PARAGRAPH):
            yield styles.get(paragraph.style, ""), "".join(_pieces(paragraph))


def _pieces(paragraph: Element) -> Iterator[str]:
    """A run may lie within a link, a field or an insertion. Those of a text box have their own paragraph."""
    for run in paragraph.iter(_RUN):
        if next(run.iterancestors(_PARAGRAPH)) is paragraph and not _is_hidden(run):
            for child in run:
                yield (child.text or "") if child.tag == _TEXT else _CHARACTERS.get(str(child.tag), "")


def _is_hidden(run: Element) -> bool:
    setting = run.find(f"{qn('w:rPr')}/{qn('w:vanish')}")
    return setting is not None and setting.get(qn("w:val")) not in ("0", "false", "off")
