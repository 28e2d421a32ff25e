"""Extractions as a list for people to read."""

import os
import sys

import click

from kpipe.display.highlights import keyphrase_runs
from kpipe.display.tables import shown
from kpipe.export.extractions import Extractions
from kpipe.extraction.results import Keyphrase

_TERMINAL_CHARACTERS = 1500


def write(extractions: Extractions) -> None:
    """Print each document's id and phrases. A terminal also gets the start of its text, highlighted."""
    for number, (document, keyphrases) in enumerate(extractions):
        if number > 0:
            print()
        print(shown(document.id))
        if sys.stdout.isatty():
            print(_highlighted(document.text, keyphrases), end="\n\n")
        print("    score  mentions  phrase" if keyphrases else "  (no keyphrase)")
        for text, score, mentions in keyphrases:
            kind = f"  ({shown(mentions[0].type)})" if mentions[0].type else ""
            print(f"{score:9.3f}  {len(mentions):8}  {shown(text)}{kind}")


def _highlighted(text: str, keyphrases: list[Keyphrase]) -> str:
    runs = keyphrase_runs(text.rstrip(), keyphrases, _TERMINAL_CHARACTERS)
    colour = None if os.environ.get("NO_COLOR") else "yellow"
    return "".join(
        shown(run) if label is None else click.style(shown(run), colour, bold=True) for run, label in runs
    )
