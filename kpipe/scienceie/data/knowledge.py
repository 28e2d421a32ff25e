"""What a system knows from outside its corpus."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.scienceie.data.lexicon import Lexicon
from kpipe.scienceie.data.spacy_pipeline import saved_pipeline
from kpipe.scienceie.data.word_counts import WordCounts
from kpipe.scienceie.data.word_vectors import WordVectors

if TYPE_CHECKING:
    from kpipe.labelling.labeller import Labeller


class Knowledge:
    """Word counts, word vectors, a lexicon and pretrained models. Each is loaded on first use.

    Args:
        folder: The `knowledge` folder of a model or of training data.
        salience: The labeller for the feature of that name. By default, what `find_salience` gives.
    """

    def __init__(self, folder: Path, salience: LabellerSpec | None = None) -> None:
        self.folder = folder
        self._salience = salience

    @cached_property
    def counts(self) -> WordCounts:
        """How common each word is in Wikipedia."""
        return WordCounts(self.folder)

    @cached_property
    def vectors(self) -> WordVectors:
        """The frozen word vectors."""
        return WordVectors.load(self.folder)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The known terms; none, unless the user gave some."""
        return Lexicon(self.folder)

    @cached_property
    def pipeline(self) -> str:
        """The folder or name of the spaCy pipeline."""
        return saved_pipeline(self.folder)

    @cached_property
    def salience(self) -> "Labeller":
        """The `salience` labeller."""
        spec = self._salience or self.find_salience()
        return load_labeller(replace(spec, pipeline=self.pipeline))  # another machine may have made the spec

    def find_salience(self) -> LabellerSpec:
        """This machine's `salience`, on the system's own pipeline. Downloads its encoder if need be."""
        return LabellerSpec.resolve("salience", pipeline=self.pipeline)
