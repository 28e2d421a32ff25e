"""A corpus as JSON Lines."""

import json

from kpipe.export.parts import Part


def write(part: Part) -> None:
    """Add a line for each row to `SPLIT.jsonl`."""
    with part.path.with_suffix(".jsonl").open("a", encoding="utf-8") as file:
        for row in part.published_table().to_pylist():
            file.write(json.dumps(row) + "\n")
