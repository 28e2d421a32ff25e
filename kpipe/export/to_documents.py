"""Extractions as JSON Lines, each with the text that its offsets count in."""

import json

from kpipe.export.extractions import Extractions
from kpipe.export.to_jsonl import as_record


def write(extractions: Extractions) -> None:
    """Print a line for each document: as in `jsonl`, with its `text`, and its `title` and `url` if any."""
    for document, keyphrases in extractions:
        print(json.dumps(as_record(document, keyphrases) | document.shown_fields() | {"text": document.text}))
