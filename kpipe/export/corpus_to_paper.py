"""A corpus in the format that Sharma and Li released theirs in."""

import numpy as np
import pyarrow as pa

from kpipe.export.parts import Part


def write(part: Part) -> None:
    """Add to `SPLIT.txt` a line for each row: its text, a tab, and its keywords, best first, with commas."""
    with part.path.with_suffix(".txt").open("a", encoding="utf-8") as file:
        texts = part.table["text"].to_pylist()
        for text, phrases in zip(texts, _phrases_best_first(part), strict=True):
            keywords = dict.fromkeys(_on_one_line(phrase.lower().replace(",", "")) for phrase in phrases)
            file.write(f"{_on_one_line(text)}\t{','.join(keywords)}\n")


def _phrases_best_first(part: Part) -> list[list[str]]:
    if part.holds_documents:
        return list(part.table["keyphrases"].to_pylist())
    lists = part.table["mentions"].combine_chunks()
    mentions = lists.values
    best_first = np.lexsort((-mentions.field("score").to_numpy(), lists.value_parent_indices()))
    return list(
        pa.ListArray.from_arrays(lists.offsets, mentions.field("phrase").take(best_first)).to_pylist()
    )


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
