"""What the labellers share: the steps from texts to labels, and how they use the hardware."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from kpipe.encoding.encoder import Encoder, WindowReader, Windows
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.languages import ENGLISH, Language
from kpipe.system.parallel import map_on_processes, map_on_threads, n_cores
from kpipe.text.arrays import Floats
from kpipe.text.tags import Syntax, analyse, load_pipeline
from kpipe.text.words import Words


@dataclass(frozen=True, kw_only=True)
class Labels(Ranking):
    """A ranking, with each word's weight and part of speech."""

    weights: Floats
    syntax: Syntax


class Labeller(Extractor):
    """Weighs words with an encoder, then makes phrases of them. A new one implements those two steps.

    Args:
        encoder: The pretrained network that reads the words.
        pipeline: A spaCy pipeline's name or folder, in place of the language's own.
        language: The language of the texts.
    """

    uses_entities = False  # whether `phrase` reads `Syntax.entities`, which double spaCy's cost
    uses_heads = False  # whether the constructor takes attention `heads`

    def __init__(self, encoder: Encoder, pipeline: str | None = None, language: Language = ENGLISH) -> None:
        self.encoder = encoder
        self.pipeline = pipeline
        self.language = language
        self.chunk_characters = 6000 if encoder.hardware.is_cpu else 400_000
        load_pipeline(pipeline or language.pipeline, self.uses_entities)
        self._prepare = partial(
            _prepare, language=language, read=encoder.read, pipeline=pipeline, entities=self.uses_entities
        )

    @abstractmethod
    def weigh(self, windows: Windows) -> Floats:
        """Each word's weight."""

    @abstractmethod
    def phrase(self, words: Words, syntax: Syntax, weights: Floats) -> Ranking:
        """The scored phrases, given the weights."""

    def rank(self, texts: list[str]) -> Labels:
        return self._finish(*self._prepare(texts))

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Labels]:
        if self.encoder.hardware.is_cpu:
            return map_on_threads(self.rank, chunks)
        return self.rank_fed_by_workers(chunks, n_cores() - 1)

    def rank_fed_by_workers(self, chunks: Iterator[list[str]], n_workers: int) -> Iterator[Labels]:
        """Worker processes split and tag the texts, so that a GPU does not wait for spaCy."""
        return (self._finish(*ready) for ready in map_on_processes(self._prepare, chunks, n_workers))

    def _finish(self, words: Words, syntax: Syntax, windows: Windows) -> Labels:
        weights = self.weigh(windows)
        ranking = self.phrase(words, syntax, weights)
        return Labels(ranking.phrases, ranking.scores, weights=weights, syntax=syntax)


def _prepare(
    texts: list[str], language: Language, read: WindowReader, pipeline: str | None, entities: bool
) -> tuple[Words, Syntax, Windows]:
    words = Words.split(texts, language)
    return words, analyse(words, pipeline, entities=entities), read(words)
