"""What the labellers share: the steps from texts to labels, and how they use the hardware."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Self

from kpipe.encoding.windows import WindowReader, Windows
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Evidence
from kpipe.labelling.feeders import map_around_device, n_feeders
from kpipe.languages import ENGLISH, Language
from kpipe.system.parallel import map_on_threads, may_start_processes
from kpipe.text.arrays import Bools
from kpipe.text.tags import Syntax, Tags, analyse, load_pipeline
from kpipe.text.words import Words

if TYPE_CHECKING:  # feeders import this file, and have no use for torch
    from kpipe.encoding.encoder import Encoder

_CPU_CHUNK_CHARACTERS = 6000
_GPU_CHUNK_CHARACTERS = 100_000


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
    """

    uses_entities = False  # whether `phrase` reads `Syntax.entities`, which double spaCy's cost
    uses_heads = False  # whether the constructor takes attention `heads`
    uses_scorer = False  # whether it takes a `scorer`

    def __init__(self, encoder: "Encoder", pipeline: str | None = None, language: Language = ENGLISH) -> None:
        self.encoder = encoder
        self.pipeline = pipeline
        self.language = language
        self.chunk_characters = _CPU_CHUNK_CHARACTERS if encoder.hardware.is_cpu else _GPU_CHUNK_CHARACTERS
        load_pipeline(pipeline or language.pipeline, self.uses_entities)

    @abstractmethod
    def weigh(self, windows: Windows) -> Evidence:
        """What the encoder says of each word."""

    @abstractmethod
    def phrase(self, words: Words, syntax: Syntax, evidence: Evidence) -> Ranking:
        """The scored phrases, given that evidence.

        With a GPU this runs in another process, on a copy that lacks the encoder and all else of torch's.
        """

    def prepare(self, texts: list[str]) -> tuple[Words, Syntax, Windows]:
        """Split and tag texts, and cut them into the encoder's windows."""
        words, windows = _read(texts, self.language, self.encoder.read)
        return words, self._analyse(words), windows

    def rank(self, texts: list[str]) -> Labels:
        """The scored phrases of a few texts, with each word's tag and evidence."""
        words, windows = _read(texts, self.language, self.encoder.read)
        evidence = self.weigh(windows)
        return _labels(evidence, *self._tag_and_phrase(words, evidence))

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Labels]:
        """`rank` for each chunk, in order, on all cores."""
        if self.encoder.hardware.is_cpu:
            return map_on_threads(self.rank, chunks)
        return self.rank_fed_by_workers(chunks, n_feeders())

    def rank_fed_by_workers(self, chunks: Iterator[list[str]], n_workers: int) -> Iterator[Labels]:
        """`rank` for each chunk, with all but `weigh` done by other processes, so that a GPU need not wait.

        This process does it all if there is only one chunk, or no worker.
        """
        first_chunks = list(islice(chunks, 2))
        all_chunks = chain(first_chunks, chunks)
        if len(first_chunks) < 2 or n_workers < 1 or not may_start_processes():
            return map(self.rank, all_chunks)
        results = map_around_device(
            all_chunks,
            before=partial(_read, language=self.language, read=self.encoder.read),
            on_device=self.weigh,
            after=self._without_networks()._tag_and_phrase,
            n_workers=n_workers,
            spacy_needs_torch=self.pipeline is not None,
        )
        return (_labels(evidence, ranking, tags) for evidence, (ranking, tags) in results)

    def _analyse(self, words: Words) -> Syntax:
        return analyse(words, self.pipeline, entities=self.uses_entities)

    def _tag_and_phrase(self, words: Words, evidence: Evidence) -> tuple[Ranking, Tags]:
        syntax = self._analyse(words)
        return self.phrase(words, syntax, evidence), syntax.tags

    def _without_networks(self) -> Self:
        from torch import Tensor, nn

        light = copy(self)
        for name, value in vars(self).items():
            if value is self.encoder or isinstance(value, nn.Module | Tensor):
                delattr(light, name)
        return light


def _read(texts: list[str], language: Language, read: WindowReader) -> tuple[Words, Windows]:
    words = Words.split(texts, language)
    return words, read(words)


def _labels(evidence: Evidence, ranking: Ranking, tags: Tags) -> Labels:
    return Labels(**vars(ranking), tags=tags, evidence=evidence)
