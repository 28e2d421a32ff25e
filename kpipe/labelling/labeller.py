"""What the labellers share: the steps from texts to labels, and how they use the hardware."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from kpipe.encoding.encoder import Encoder, WindowReader, Windows
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Evidence
from kpipe.languages import ENGLISH, Language
from kpipe.system.parallel import map_on_processes, map_on_threads, n_cores
from kpipe.text.arrays import Bools
from kpipe.text.tags import Syntax, Tags, analyse, load_pipeline
from kpipe.text.words import Words


@dataclass(frozen=True, kw_only=True)
class Labels(Ranking):
    """A ranking, with what is known of each word: its part of speech, and what the encoder said of it."""

    tags: Tags
    evidence: Evidence

    def _on_words(self, words: Words, remain: Bools) -> Self:
        evidence = Evidence(*(of_words[remain] for of_words in self.evidence))
        return replace(super()._on_words(words, remain), tags=self.tags[remain], evidence=evidence)


class Labeller(Extractor):
    """Weighs words with an encoder, then makes phrases of them. A new one implements those two steps.

    Args:
        encoder: The pretrained network that reads the words.
        pipeline: A spaCy pipeline's name or folder, in place of the language's own.
        language: The language of the texts.

    Attributes:
        prepare: Splits and tags texts, and cuts them into the encoder's windows.
    """

    uses_entities = False  # whether `phrase` reads `Syntax.entities`, which double spaCy's cost
    uses_heads = False  # whether the constructor takes attention `heads`
    uses_scorer = False  # whether it takes a `scorer`

    def __init__(self, encoder: Encoder, pipeline: str | None = None, language: Language = ENGLISH) -> None:
        self.encoder = encoder
        self.pipeline = pipeline
        self.language = language
        self.chunk_characters = 6000 if encoder.hardware.is_cpu else 400_000
        load_pipeline(pipeline or language.pipeline, self.uses_entities)
        self.prepare = partial(
            _prepare, language=language, read=encoder.read, pipeline=pipeline, entities=self.uses_entities
        )

    @abstractmethod
    def weigh(self, windows: Windows) -> Evidence:
        """What the encoder says of each word."""

    @abstractmethod
    def phrase(self, words: Words, syntax: Syntax, evidence: Evidence) -> Ranking:
        """The scored phrases, given that evidence."""

    def rank(self, texts: list[str]) -> Labels:
        return self._finish(*self.prepare(texts))

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Labels]:
        if self.encoder.hardware.is_cpu:
            return map_on_threads(self.rank, chunks)
        return self.rank_fed_by_workers(chunks, n_cores() - 1)

    def rank_fed_by_workers(self, chunks: Iterator[list[str]], n_workers: int) -> Iterator[Labels]:
        """Worker processes split and tag the texts, so that a GPU does not wait for spaCy."""
        return (self._finish(*ready) for ready in map_on_processes(self.prepare, chunks, n_workers))

    def _finish(self, words: Words, syntax: Syntax, windows: Windows) -> Labels:
        evidence = self.weigh(windows)
        return Labels(**vars(self.phrase(words, syntax, evidence)), tags=syntax.tags, evidence=evidence)


def _prepare(
    texts: list[str], language: Language, read: WindowReader, pipeline: str | None, entities: bool
) -> tuple[Words, Syntax, Windows]:
    words = Words.split(texts, language)
    return words, analyse(words, pipeline, entities=entities), read(words)
