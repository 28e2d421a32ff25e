"""Extractions as JSON Lines."""

import json
from typing import Any

from kpipe.documents.reading import Document
from kpipe.export.extractions import Extractions
from kpipe.extraction.results import Keyphrase


def write(extractions: Extractions) -> None:
    """Print a line for each document."""
    for document, keyphrases in extractions:
        print(json.dumps(as_record(document, keyphrases)))


def as_record(document: Document, keyphrases: list[Keyphrase]) -> dict[str, Any]:
    """The document's `id` and `keyphrases`, in plain dictionaries and lists."""
    listed = [
        {"text": text, "score": score, "mentions": [mention._asdict() for mention in mentions]}
        for text, score, mentions in keyphrases
    ]
    return {"id": document.id, "keyphrases": listed}
