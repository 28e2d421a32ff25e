"""What the labellers share: the steps from texts to labels, and how they use the hardware."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Self

import numpy as np

from kpipe.encoding.windows import Windows
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Evidence
from kpipe.labelling.feeders import map_around_device, n_feeders
from kpipe.languages import ENGLISH, Language
from kpipe.system.parallel import map_on_threads, may_start_processes
from kpipe.text.arrays import Bools, Floats, row_sums
from kpipe.text.pieces import Pieces
from kpipe.text.tags import Syntax, Tags, analyse, load_pipeline
from kpipe.text.words import Words

if TYPE_CHECKING:  # a run with nothing to label imports this file, and has no use for torch or spaCy
    from spacy.language import Language as Pipeline

    from kpipe.encoding.encoder import Encoder
    from kpipe.labelling.device_tags import DeviceTagger, EmbeddedWords

_CPU_CHUNK_CHARACTERS = 6000
_GPU_CHUNK_CHARACTERS = 100_000
_MIN_CHUNKS_TO_FEED = 4

_DeviceInputs = tuple[Windows, "EmbeddedWords | None"]
_DeviceOutputs = tuple[Evidence, Tags | None]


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
        tags_on_device: Whether torch runs spaCy's tagger, on the encoder's device.
    """

    uses_entities = False  # whether `phrase` reads `Syntax.entities`, which double spaCy's cost
    uses_heads = False  # whether the constructor takes attention `heads`
    uses_scorer = False  # whether it takes a `scorer`

    def __init__(self, encoder: "Encoder", pipeline: str | None = None, language: Language = ENGLISH) -> None:
        from kpipe.labelling.device_tags import can_tag_on_device

        self.encoder = encoder
        self.pipeline = pipeline
        self.language = language
        self.chunk_characters = _CPU_CHUNK_CHARACTERS if encoder.hardware.is_cpu else _GPU_CHUNK_CHARACTERS
        self.tags_on_device = can_tag_on_device(self._spacy())
        self._read = encoder.read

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
        words, (windows, embedded) = self._before_device(texts)
        return words, self._syntax(words, self._tags(embedded)), windows

    def rank(self, texts: list[str]) -> Labels:
        """The scored phrases of a few texts, with each word's tag and evidence."""
        words, inputs = self._before_device(texts)
        return self._after_device(words, self._on_device(inputs))

    def form_vectors(self, forms: list[str]) -> Floats:
        """The sum of each spelling's word-piece vectors, out of context and centred."""
        pieces = Pieces.of_forms(forms, self.encoder.read.tokenizer)
        vectors = self.encoder.network.embeddings[pieces.ids].float().cpu().numpy()
        return row_sums(vectors - self._mean_piece_vector, pieces.bounds)

    @cached_property
    def _mean_piece_vector(self) -> Floats:
        return self.encoder.network.embeddings.float().mean(0).cpu().numpy()

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Labels]:
        """`rank` for each chunk, in order, on all cores."""
        if self.encoder.hardware.is_cpu:
            return map_on_threads(self.rank, chunks)
        return self.rank_fed_by_workers(chunks, n_feeders())

    def rank_fed_by_workers(self, chunks: Iterator[list[str]], n_workers: int) -> Iterator[Labels]:
        """`rank` for each chunk, with all that runs on a CPU done by other processes.

        This process does it all if there is no worker, or less work than starting one would cost.
        """
        first_chunks = list(islice(chunks, _MIN_CHUNKS_TO_FEED))
        all_chunks = chain(first_chunks, chunks)
        if len(first_chunks) < _MIN_CHUNKS_TO_FEED or n_workers < 1 or not may_start_processes():
            return map(self.rank, all_chunks)
        light = self._without_networks()
        return map_around_device(
            all_chunks,
            before=light._before_device,
            on_device=self._on_device,
            after=light._after_device,
            n_workers=n_workers,
            spacy_needs_torch=self.pipeline is not None,
        )

    def _before_device(self, texts: list[str]) -> tuple[Words, _DeviceInputs]:
        from kpipe.labelling.device_tags import embed_words

        words = Words.split(texts, self.language)
        return words, (self._read(words), embed_words(words, self._spacy()) if self.tags_on_device else None)

    def _on_device(self, inputs: _DeviceInputs) -> _DeviceOutputs:
        windows, embedded = inputs
        return self.weigh(windows), self._tags(embedded)

    def _after_device(self, words: Words, outputs: _DeviceOutputs) -> Labels:
        evidence, tags = outputs
        syntax = self._syntax(words, tags)
        ranking = self.phrase(words, syntax, evidence)
        _ = ranking.phrases.stems  # a table of labels needs them, and this step runs on every core
        return Labels(**vars(ranking), tags=syntax.tags, evidence=evidence)

    def _tags(self, embedded: "EmbeddedWords | None") -> Tags | None:
        return self._device_tagger(embedded) if embedded else None

    def _syntax(self, words: Words, tags: Tags | None) -> Syntax:
        if tags is None:
            return analyse(words, self.pipeline, entities=self.uses_entities)
        return Syntax(tags, entities=np.full(len(tags), ""))

    def _spacy(self) -> "Pipeline":
        return load_pipeline(self.pipeline or self.language.pipeline, self.uses_entities)

    @cached_property
    def _device_tagger(self) -> "DeviceTagger":
        from kpipe.labelling.device_tags import DeviceTagger

        return DeviceTagger(self._spacy(), str(self.encoder.network.embeddings.device))

    def _without_networks(self) -> Self:
        from torch import Tensor, nn

        from kpipe.labelling.device_tags import DeviceTagger
        from kpipe.labelling.probe import PieceSignals

        light = copy(self)
        for name, value in vars(self).items():
            if value is self.encoder or isinstance(value, nn.Module | Tensor | DeviceTagger | PieceSignals):
                delattr(light, name)
        return light
