"""Texts with gold keyphrases."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from kpipe.documents.columns import GOLD_NAMES, is_missing
from kpipe.documents.formats import without_compression
from kpipe.documents.reading import Columns, Document, read_documents
from kpipe.errors import InputError
from kpipe.extraction.extractor import checked_strings, with_titles
from kpipe.extraction.routing import languages_of
from kpipe.languages import ENGLISH, LANGUAGES, Language, find_language
from kpipe.languages.identification import commonest, unread_languages
from kpipe.system.paths import as_text
from kpipe.text.titles import as_heading

_SEMICOLON = re.compile("[;；]")
# A comma between digits is part of a phrase, as in "1,2-dichloroethane".
_OTHER_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d)|[|\t\r\n，、•]| [·/] ")
_IN_BRACKETS = re.compile(r"\[.*\]|\{.*\}|\(\s*['\"].*\)|c\(\".*\)", re.DOTALL)
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# The commas must be there: Python would read NumPy's `['a' 'b']` as one phrase.
_PYTHON_LIST = re.compile(rf"\[\s*{_QUOTED}(?:\s*,\s*{_QUOTED})*+\s*\]")


@dataclass(frozen=True)
class Dataset:
    """Texts, and for each of them the keyphrases that a model should find."""

    texts: list[str]
    keyphrases: list[list[str]]

    @classmethod
    def read(cls, path: Path, text_column: str | None = None) -> "Dataset":
        """Read a table that has a text column and a `keyphrases` or `keywords` column.

        A cell of phrases is a list; a list written out as in JSON or Python; or text with `;` between them.
        A `title` goes before its text, as in the field's benchmarks.

        Raises:
            InputError: The table cannot be read, a cell's phrases cannot be told apart, or it has none.
        """
        name, texts, keyphrases = as_text(path), [], []
        for document in read_documents({name: path}, Columns(text_column)):
            texts.append(as_heading(document.shown_fields().get("title"), document.text) + document.text)
            keyphrases.append(_gold_phrases(document, f"{name}: document {document.id}"))
        if not any(keyphrases):
            raise InputError(f"{name} has no document with keyphrases.")
        return cls(texts, keyphrases)

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        keyphrases: Iterable[Iterable[str]],
        titles: Iterable[str | None] | None = None,
    ) -> "Dataset":
        """From a caller's lists. A missing list of keyphrases, None or a table's NaN, is the empty one.

        Raises:
            TypeError: If a list is one string, or holds what is no string.
            InputError: If the lists differ in length.
        """
        if titles is not None:
            texts = (as_heading(title, text) + text for text, title in with_titles(texts, titles))
        checked = list(checked_strings(texts, "texts"))
        cells = (() if cell is None or isinstance(cell, float) else cell for cell in keyphrases)
        gold = [_stripped(checked_strings(cell, f"keyphrases[{i}]")) for i, cell in enumerate(cells)]
        if len(gold) != len(checked):
            raise InputError(f"There are {len(checked):,} texts, but {len(gold):,} lists of `keyphrases`.")
        return cls(checked, gold)

    def language(self) -> Language:
        """The commonest language of the texts that have keyphrases.

        Raises:
            InputError: If kpipe does not read it.
        """
        texts = compress(self.texts, self.keyphrases)
        counts = Counter(languages_of(texts, ENGLISH.code)) or {ENGLISH.code: 0}
        if commonest(counts) not in LANGUAGES:
            raise unread_languages("Of the texts with keyphrases", counts, LANGUAGES)
        return find_language(commonest(counts))

    def take(self, rows: list[int]) -> "Dataset":
        """The dataset of just these rows, counted from 0."""
        return Dataset([self.texts[i] for i in rows], [self.keyphrases[i] for i in rows])

    def sample(self, size: int) -> list[int]:
        """The numbers of up to `size` rows, evenly spaced."""
        return sorted({i * len(self.texts) // size for i in range(size)})


def dataset_name(path: Path) -> str:
    """The name that a dataset's scores are kept under: `inspec/test` for `inspec/test.jsonl.gz`.

    A dataset that Hugging Face's `datasets` saved is named after its folder.
    """
    folder = path.resolve().parent
    if path.match("data-*-of-*.arrow"):
        return as_text(f"{folder.parent.name}/{folder.name}")
    return as_text(f"{folder.name}/{without_compression(path).stem}")


def _gold_phrases(document: Document, where: str) -> list[str]:
    column = next((name for name in GOLD_NAMES if name in document.fields), None)
    if column is None:
        raise InputError(f"{where} has no list of `keyphrases`.")
    cell = document.fields[column]
    if is_missing(cell):
        return []
    phrases = _split(cell.strip(), where) if isinstance(cell, str) else cell
    if not (isinstance(phrases, list) and all(isinstance(phrase, str) for phrase in phrases)):
        raise InputError(f"{where} has no list of `keyphrases`, but {cell!r:.60}.")
    return _stripped(phrases)


def _stripped(phrases: Iterable[str]) -> list[str]:
    return [phrase.strip() for phrase in phrases if phrase.strip()]


def _split(cell: str, where: str) -> object:
    is_list = bool(_IN_BRACKETS.fullmatch(cell))
    if is_list:
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    if _PYTHON_LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError):
            return ast.literal_eval(cell)
    if is_list or (_OTHER_SEPARATOR.search(cell) and not _SEMICOLON.search(cell)):
        raise InputError(
            f"{where}: cannot tell the keyphrases in {cell[:60]!r} apart. Put `;` between them, "
            "or after the phrase if it is only one."
        )
    return _SEMICOLON.split(cell)
