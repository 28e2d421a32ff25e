"""The one input that every step of training shares."""

from collections.abc import Sequence
from pathlib import Path

from kpipe.labelling.spec import LabellerSpec
from kpipe.scienceie.data.analysis import Analysis
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.corpus import Corpus
from kpipe.scienceie.data.knowledge import Knowledge


class TrainingData:
    """An annotated `corpus`, with the `knowledge` by which its texts are analysed.

    Args:
        folder: Holds the files of `Corpus.save`, and a `knowledge` folder.
        salience: As for `Knowledge`.
    """

    def __init__(self, folder: Path, salience: LabellerSpec | None = None) -> None:
        self.corpus = Corpus.load(folder)
        self.knowledge = Knowledge(folder / "knowledge", salience)
        self._analyses: dict[tuple[str, ...], Analysis] = {}

    def analyse(self, passages: Sequence[Passage]) -> Analysis:
        """The analysis of the passages' texts. That of annotated ones is kept, since many steps read it."""
        texts = tuple(passage.text for passage in passages)
        if any(passage.partial for passage in passages):
            return Analysis(texts, self.knowledge)
        if texts not in self._analyses:
            self._analyses[texts] = Analysis(texts, self.knowledge)
        return self._analyses[texts]
