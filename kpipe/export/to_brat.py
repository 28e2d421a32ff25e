"""Extractions as standoff annotations for brat."""

import re
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from kpipe.errors import InputError
from kpipe.export.extractions import Extractions
from kpipe.extraction.results import Keyphrase

_LINE = re.compile(r"[^\r\n]+")
_MAX_NAME_CHARACTERS = 60


def write(extractions: Extractions) -> None:
    """Print the `.ann` file of one document.

    Raises:
        InputError: There are more documents than one.
    """
    first_two = list(islice(extractions, 2))
    if len(first_two) > 1:
        raise InputError("brat takes a file for each document: give a folder with --output.")
    for document, keyphrases in first_two:
        sys.stdout.write(_annotations(document.text, keyphrases))


def fill(extractions: Extractions, folder: Path) -> None:
    """Write a `.txt` and an `.ann` file for each document, named after its id."""
    copies: Counter[str] = Counter()
    for document, keyphrases in extractions:
        name = stem = _file_stem(document.id)
        while (folder / f"{name}.ann").exists():
            copies[stem] += 1
            name = f"{stem}-{copies[stem] + 1}"
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes(_annotations(document.text, keyphrases).encode())


def _file_stem(document_id: str) -> str:
    harmless = re.sub(r"[^\w.-]", "_", document_id.removesuffix(".txt"))
    return harmless[-_MAX_NAME_CHARACTERS:].lstrip(".") or "_"


def _annotations(text: str, keyphrases: list[Keyphrase]) -> str:
    """A line for each mention. One that runs over a line's end is given as fragments."""
    mentions = [mention for keyphrase in keyphrases for mention in keyphrase.mentions]
    mentions.sort(key=lambda mention: (mention.start, mention.end))
    lines = []
    for number, (start, end, kind) in enumerate(mentions, 1):
        fragments = list(_LINE.finditer(text, start, end))
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        words = " ".join(fragment[0] for fragment in fragments)
        lines.append(f"T{number}\t{kind or 'Keyphrase'} {offsets}\t{words}\n")
    return "".join(lines)
