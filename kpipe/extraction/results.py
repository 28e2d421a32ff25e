"""What extraction returns."""

from typing import NamedTuple


class Mention(NamedTuple):
    """Where a phrase occurs: `text[start:end]`."""

    start: int
    end: int
    type: str | None = None


class Keyphrase(NamedTuple):
    """A phrase as it is first written, its score (higher is better), and all its mentions."""

    text: str
    score: float
    mentions: tuple[Mention, ...]


class Keyphrases(list[Keyphrase]):
    """The keyphrases of one `text`: a list, which a notebook shows highlighted in that text."""

    __slots__ = ("text",)
    text: str

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


class Results(list[Keyphrases]):
    """A list with the keyphrases of each text."""

    def _repr_html_(self) -> str:
        from kpipe.display.pages import render

        return "".join(render("notebook.html", results=self))
