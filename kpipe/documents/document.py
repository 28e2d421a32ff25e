"""A document, as every reader gives it."""

from typing import NamedTuple

from kpipe.documents.columns import SHOWN_NAMES, Row, is_missing
from kpipe.documents.metadata import to_json


class Document(NamedTuple):
    """A text to find keyphrases in.

    Attributes:
        fields: The table's row that it came from, by its columns' `plain_name`, or else its `title`.
        other_columns: That row without the text and the id, by the names as the file has them.
    """

    id: str
    text: str
    fields: Row
    other_columns: Row | None = None

    def metadata(self) -> str:
        """Its `other_columns` as one JSON object. Dates are in ISO form. This never fails."""
        return to_json(self.other_columns or {})

    def shown_fields(self) -> dict[str, str]:
        """Its `title` and `url`, where it has them."""
        values = {name: self.fields.get(name) for name in SHOWN_NAMES}
        return {name: str(value) for name, value in values.items() if not is_missing(value) and value != ""}
