"""What extraction returns."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa


class Mention(NamedTuple):
    """One place where a phrase occurs.

    Attributes:
        start: Its first character, from 0.
        end: The character after its last, so that `text[start:end]` is the mention.
        type: Such as "Material", from a model that gives types; else None.
    """

    start: int
    end: int
    type: str | None = None


class Keyphrase(NamedTuple):
    """A phrase of one text.

    Attributes:
        text: Its first mention, as written.
        score: Higher is better. From `salience` or a tagger, the probability that it is a keyphrase.
        mentions: Where it occurs, in any letter case or inflection, in order.
    """

    text: str
    score: float
    mentions: tuple[Mention, ...]


class Keyphrases(list[Keyphrase]):
    """The keyphrases of one text, best first: a list, which a notebook shows highlighted in that text.

    Attributes:
        text: The text.
        language: The code of the language that it was read in, or that the model does not read.
    """

    __slots__ = ("language", "text")
    text: str
    language: str

    @classmethod
    def of(cls, keyphrases: Iterable[Keyphrase], text: str, language: str) -> "Keyphrases":
        """These keyphrases of this text."""
        found = cls(keyphrases)
        found.text, found.language = text, language
        return found

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


class Results(list[Keyphrases]):
    """A list with the `Keyphrases` of each text."""

    def to_arrow(self) -> "pa.Array":
        """An Arrow column with a row for each text, which pandas, Polars, `datasets` and Parquet all take.

        A row is a list of `{text, score, mentions: [{start, end, type}]}`.
        """
        import pyarrow as pa

        mention = pa.struct({"start": pa.int64(), "end": pa.int64(), "type": pa.string()})
        keyphrase = pa.struct({"text": pa.string(), "score": pa.float64(), "mentions": pa.list_(mention)})
        return pa.array(self, pa.list_(keyphrase))

    def _repr_html_(self) -> str:
        from kpipe.display.pages import render

        return "".join(render("notebook.html", results=self))
