"""A trained system, as a model like any other."""

from collections.abc import Callable, Iterator
from json import JSONDecodeError
from pathlib import Path
from typing import TypeVar

import numpy as np
from safetensors import SafetensorError

from kpipe.errors import InputError
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.spans import Spans
from kpipe.scienceie.data.analysis import Analysis
from kpipe.scienceie.data.knowledge import Knowledge
from kpipe.scienceie.generator.networks import load_generator
from kpipe.scienceie.generator.tagger import CandidateTagger
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.scienceie.ranking.ranker import Ranker
from kpipe.system.parallel import map_on_threads
from kpipe.text.arrays import range_sums
from kpipe.text.words import Words

T = TypeVar("T")
R = TypeVar("R")


class MentionExtractor(Extractor):
    """Finds typed mentions. A phrase's score is that of its best mention. Get one from `kpipe.load`.

    Args:
        generator: The network that proposes spans (the paper's G). Rules add more (R).
        ranker: The forests that pick the mentions among those candidates, and type them (C).
        knowledge: What the two were trained with.

    Attributes:
        ranker: The argument of that name.
    """

    def __init__(self, generator: CandidateTagger, ranker: Ranker, knowledge: Knowledge) -> None:
        self._generator = generator
        self.ranker = ranker
        self._knowledge = knowledge
        if generator.hardware.is_cpu:
            self.chunk_characters = 6000

    @classmethod
    def load(cls, folder: Path, precision: str | None = None) -> "MentionExtractor":
        """The model that the flow `train-scienceie` wrote, or a copy of its folder.

        Its generator runs in `precision`, or else in the best for this machine.

        Raises:
            InputError: If a file is missing or damaged.
        """
        try:
            model = cls(
                load_generator(folder / "generator", precision),
                Ranker.load(folder / "ranker"),
                Knowledge(folder / "knowledge"),
            )
            model.rank(["A first text loads the rest."])
        except (FileNotFoundError, JSONDecodeError, SafetensorError) as error:
            raise InputError(f"The model in {folder} is incomplete or damaged: {error}") from error
        return model

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        """`rank` for each chunk, in order."""
        return self.map_chunks(self.rank, chunks)

    def map_chunks(self, work: Callable[[T], R], chunks: Iterator[T]) -> Iterator[R]:
        """Like `map`, for work that runs this model: on a CPU, with a chunk on each core."""
        return map_on_threads(work, chunks) if self._generator.hardware.is_cpu else map(work, chunks)

    def find_candidates(self, texts: list[str]) -> Candidates:
        """What the generator and the rules put before the ranker."""
        analysis = Analysis(texts, self._knowledge)
        return Candidates(analysis, self._generator.predict_spans(analysis), self.ranker.sources)

    def rank(self, texts: list[str]) -> Ranking:
        """The mentions in a few texts with their types, grouped into scored phrases."""
        if not has_words(texts):
            no_spans = Spans(np.zeros(0, np.int64), np.zeros(0, np.int64))
            return Ranking(Phrases(Words.split(texts), no_spans), np.zeros(0))
        candidates = self.find_candidates(texts)
        words, mentions = candidates.analysis.words, self.ranker.predict(candidates)
        phrases = Phrases(words, mentions.spans)
        # `min_words` and `max_words` count words: "check-in" is one, though it is three tokens here.
        n_spaces = range_sums(~words.is_glued, phrases.first + 1, phrases.first + phrases.lengths)
        phrases.lengths = 1 + n_spaces.astype(int)
        scores = np.zeros(len(phrases.counts))
        np.maximum.at(scores, phrases.of_mention, mentions.scores)
        return Ranking(phrases, scores, mentions.types)


def has_words(texts: list[str]) -> bool:
    """Whether any of the texts holds a letter or a digit, without which there is nothing to analyse."""
    return any(map(str.isalnum, "".join(texts)))
