"""Extractions as a web page."""

import sys

from kpipe.display.pages import render
from kpipe.export.extractions import Extractions


def write(extractions: Extractions) -> None:
    """Print one self-contained page, with the phrases highlighted in their texts."""
    sys.stdout.writelines(render("extraction.html", results=extractions))
