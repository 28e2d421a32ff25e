"""A trained system, as a model like any other: G and R propose, C picks and types."""

from collections.abc import Iterator
from json import JSONDecodeError
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from kpipe.errors import InputError
from kpipe.extraction.candidates import Spans
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.scienceie.analysis import Analysis
from kpipe.scienceie.candidates import Candidates
from kpipe.scienceie.generator import CandidateTagger
from kpipe.scienceie.knowledge import Knowledge
from kpipe.scienceie.ranker import Ranker
from kpipe.system.parallel import map_on_threads
from kpipe.text.arrays import range_sums


def load_generator(folder: Path, *, to_train: bool = False) -> CandidateTagger:
    if (folder / "encoder").is_dir():
        from kpipe.scienceie.span_model import SpanTagger

        return SpanTagger.load(folder, to_train=to_train)
    from kpipe.scienceie.bilstm import BiLSTMTagger

    return BiLSTMTagger.load(folder)


class MentionExtractor(Extractor):
    """A phrase's score is that of its best mention."""

    def __init__(self, generator: CandidateTagger, ranker: Ranker, knowledge: Knowledge) -> None:
        self._generator, self._ranker, self._knowledge = generator, ranker, knowledge
        if generator.hardware.is_cpu:
            self.chunk_characters = 6000

    @classmethod
    def load(cls, folder: Path) -> "MentionExtractor":
        try:
            model = cls(
                load_generator(folder / "generator"),
                Ranker.load(folder / "ranker"),
                Knowledge(folder / "knowledge"),
            )
            model.rank(["A first text loads the rest."])
        except (FileNotFoundError, JSONDecodeError, SafetensorError) as error:
            raise InputError(f"The model in {folder} is incomplete or damaged: {error}") from error
        return model

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        return (map_on_threads if self._generator.hardware.is_cpu else map)(self.rank, chunks)

    def rank(self, texts: list[str]) -> Ranking:
        analysis = Analysis(texts, self._knowledge)
        words = analysis.words
        if not words.where(str.isalnum).any():
            return Ranking(Phrases(words, Spans(*np.zeros((2, 0), np.int64))), np.zeros(0))
        found = self._ranker.find(
            Candidates(analysis, self._generator.believe(analysis), self._ranker.sources)
        )
        phrases = Phrases(words, found.spans)
        phrases.lengths = 1 + range_sums(
            ~words.is_glued, phrases.first + 1, phrases.first + phrases.lengths
        ).astype(int)
        scores = np.zeros(len(phrases.counts))
        np.maximum.at(scores, phrases.of_mention, found.scores)
        return Ranking(phrases, scores, found.types)
