"""Reading a brat corpus into its train, dev and test splits."""

import codecs
from pathlib import Path, PurePosixPath

from kpipe.documents.decoding import decode
from kpipe.errors import InputError
from kpipe.scienceie.data.brat import BYTE_ORDER_MARK, Passage, parse_passage, parse_spans
from kpipe.scienceie.data.entries import Entries, read_entries, split_of
from kpipe.scienceie.data.faults import Faults

SPLITS = ("train", "dev", "test")

_EVERY_SEVENTH = slice(3, None, 7)
_MIN_TRAINING_TEXTS = 5


def read_splits(files: dict[str, Path]) -> dict[str, list[Passage]]:
    """The passages of each of `SPLITS`, in order of their ids.

    A folder or zip with a split's name in its own is that split, and anything else is for training.
    Without a dev split, a seventh of the training passages become one.

    Args:
        files: What `find_files` gives.

    Raises:
        InputError: With a line for every fault in every file; or if too few texts are annotated.
    """
    faults = Faults()
    entries = read_entries(files, faults)
    splits: dict[str, list[Passage]] = {split: [] for split in SPLITS}
    for name in entries:
        if name.suffix == ".ann":
            with faults.collect():
                splits[split_of(name) or "train"].append(_read_passage(name, entries))
    faults.raise_if_any()

    for passages in splits.values():
        passages.sort(key=lambda passage: passage.id)
    if not splits["dev"]:
        splits["dev"] = splits["train"][_EVERY_SEVENTH]
        del splits["train"][_EVERY_SEVENTH]
    n_annotated = len([passage for passage in splits["train"] if passage.spans])
    if n_annotated < _MIN_TRAINING_TEXTS or not any(passage.spans for passage in splits["dev"]):
        raise InputError(
            f"Too few annotated texts: training has {n_annotated} and needs {_MIN_TRAINING_TEXTS}, "
            "and dev needs 1."
        )
    return splits


def _read_passage(name: PurePosixPath, entries: Entries) -> Passage:
    """If one of the two files cannot be read, the other is still checked as far as it can be."""
    faults, text = Faults(), None
    with faults.collect():
        text = _read_text(name, entries)
    with faults.collect():
        annotations = decode(entries[name](), str(name))
        if text is not None:
            return parse_passage(name.stem, annotations, text, str(name))
        parse_spans(annotations, None, str(name))
    raise InputError("\n".join(faults.messages))


def _read_text(annotations_name: PurePosixPath, entries: Entries) -> str:
    """With its byte order mark, if it has one, since brat counts that."""
    name = annotations_name.with_suffix(".txt")
    if name not in entries:
        raise InputError(f"{annotations_name} has no text: {name} is missing.")
    content = entries[name]()
    text = decode(content, str(name))
    return BYTE_ORDER_MARK + text if content.startswith(codecs.BOM_UTF8) else text
