"""A brat corpus in its splits, and the files that keep its passages."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from kpipe.documents.reading import decode
from kpipe.errors import InputError
from kpipe.scienceie.brat import Passage, Span, parse_spans
from kpipe.scienceie.entries import read_entries, split_of

SPLITS = ("train", "dev", "test")


def read_splits(files: dict[str, Path]) -> dict[str, list[Passage]]:
    """`train`, `dev` and `test`.

    A folder or zip with a split's name in its own is that split, and anything else is for training.
    Without a dev split, a seventh of the training passages become one.
    """
    entries = read_entries(files)
    splits: dict[str, list[Passage]] = {split: [] for split in SPLITS}
    for name in (name for name in entries if name.suffix == ".ann"):
        if (text_name := name.with_suffix(".txt")) not in entries:
            raise InputError(f"{name} has no text: {text_name} is missing.")
        text = decode(entries[text_name](), str(text_name))
        spans = parse_spans(decode(entries[name](), str(name)), text, str(name))
        splits[split_of(name) or "train"].append(Passage(name.stem, text, spans))
    splits = {split: sorted(passages, key=lambda passage: passage.id) for split, passages in splits.items()}
    if not splits["dev"]:
        splits["dev"] = splits["train"][3::7]
        del splits["train"][3::7]
    n_annotated = sum(bool(passage.spans) for passage in splits["train"])
    if n_annotated < 5 or not any(passage.spans for passage in splits["dev"]):
        raise InputError(f"Too few annotated texts: training has {n_annotated} and needs 5, and dev needs 1.")
    return splits


def write_passages(path: Path, passages: Iterable[Passage]) -> None:
    path.write_text("".join(f"{json.dumps(asdict(passage))}\n" for passage in passages))


def write_as_dataset(path: Path, passages: Iterable[Passage]) -> None:
    """In the form that `evaluate` reads."""
    rows = (
        {"id": p.id, "text": p.text, "keyphrases": [p.text[s.start : s.end] for s in p.spans]}
        for p in passages
    )
    path.parent.mkdir()
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def read_passages(path: Path) -> list[Passage]:
    rows = map(json.loads, path.read_text().splitlines())
    return [Passage(**row | {"spans": tuple(map(Span._make, row["spans"]))}) for row in rows]
