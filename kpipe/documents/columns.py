"""Which columns of a table hold a document's text and its id. Only their names decide."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kpipe.errors import InputError

Row = dict[str, Any]  # values by the name of their column

TEXT_NAMES = ("text", "abstract", "body", "content", "document", "sentence", "description")
ID_NAMES = ("id", "doc_id", "document_id", "docid", "_id")
SHOWN_NAMES = ("title", "url")  # kept beside a document
GOLD_NAMES = ("keyphrases", "keywords")  # the phrases that a model is scored against


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A column's name with letter case and spacing evened out: `Doc ID` as `doc_id`."""
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a repeated one numbered as pandas does it: `tag`, `tag.1`. Blank ones stay blank."""
    distinct: list[str] = []
    taken: set[str] = set()
    for name in names:
        candidate, number = name, 0
        while name.strip() and candidate in taken:
            number += 1
            candidate = f"{name}.{number}"
        distinct.append(candidate)
        taken.add(candidate)
    return distinct


def is_missing(value: object) -> bool:
    """Whether a cell is null, or the NaN that pandas writes for null."""
    return value is None or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. One that is `None` is found by its usual names."""

    text: str | None = None
    id: str | None = None

    @property
    def text_names(self) -> Sequence[str]:
        """The plain names that the text column may have."""
        return [plain_name(self.text)] if self.text else TEXT_NAMES

    @property
    def id_names(self) -> Sequence[str]:
        """The plain names that the id column may have, the preferred one first."""
        return [plain_name(self.id)] if self.id else ID_NAMES

    def wanted(self, names: Sequence[str], where: str) -> dict[str, int]:
        """The plain name and the position of each of a table's columns that kpipe has a use for.

        Raises:
            InputError: Two of them have the same plain name. The message starts with `where`.
        """
        useful = {*self.text_names, *self.id_names, *SHOWN_NAMES, *GOLD_NAMES}
        positions: dict[str, int] = {}
        for position, name in enumerate(map(plain_name, names)):
            if name in positions:
                raise InputError(f"{where} has two columns named {name!r}.")
            if name in useful:
                positions[name] = position
        return positions

    def find_text(self, names: Collection[str], where: str) -> str:
        """The text column among the plain `names`: `text`, or the only one with a name for a text.

        Raises:
            InputError: There is none, or there are several. The message starts with `where`.
        """
        found = [name for name in self.text_names if name in names]
        if "text" in found:
            return "text"
        if len(found) == 1:
            return found[0]
        if self.text:
            raise missing_column(self.text, names, where)
        raise InputError(
            f"{where}: name the text column, with --text-column or `text_column`. {_list(names)}"
        )

    def find_id(self, names: Collection[str]) -> str | None:
        """The id column among the plain `names`, if there is one."""
        return next((name for name in self.id_names if name in names), None)


def missing_column(name: str, names: Collection[str], where: str) -> InputError:
    """The error for a column that the user named and the table lacks."""
    return InputError(f"{where} has no column {name!r}. {_list(names)}")


def _list(names: Collection[str]) -> str:
    return f"Its columns are: {', '.join(name[:40] for name in names if name)}."
