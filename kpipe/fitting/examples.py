"""Texts with gold keyphrases, read by the encoder once and kept in the form that a scorer learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from kpipe.extraction.candidates import find_candidates
from kpipe.extraction.features import Features
from kpipe.extraction.phrases import Phrases, Ranking, phrase_keys
from kpipe.extraction.scorer import Evidence, Scorer
from kpipe.extraction.symbols import word_classes
from kpipe.labelling.probe import Probe, context_inputs, piece_signals
from kpipe.labelling.salience import SalienceLabeller
from kpipe.languages import Language
from kpipe.system.parallel import map_on_threads
from kpipe.system.progress import progress
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.text.pieces import Pieces
from kpipe.text.windows import chunk_texts

_CHUNK_CHARACTERS = 30_000


@dataclass
class Examples:
    """A few texts.

    Attributes:
        features: Of their candidates.
        context_inputs: A row for each word, in half precision.
        pieces: The pieces of each word.
        gold: Each text's gold keyphrases.
        remembered: In a fit to one collection, what the other texts say of each candidate phrase.
    """

    features: Features
    context_inputs: Floats
    pieces: Pieces
    gold: Sequence[list[str]]
    remembered: Floats | None = None

    @cached_property
    def table(self) -> Floats:
        """A row of features for each candidate phrase, in half precision."""
        return np.ascontiguousarray(self.features.table(), np.float16)

    @cached_property
    def is_gold(self) -> Bools:
        """Which candidate phrases are gold ones, in any inflection."""
        phrases = self.features.phrases
        return is_gold(phrases, gold_keys(self.gold, phrases.words.language))

    @cached_property
    def cut_shares(self) -> Floats:
        """For each candidate that is not gold, the share of its mentions that are pieces of a gold one."""
        phrases, (outer, inner) = self.features.phrases, self.features.nested
        is_piece = np.zeros(len(phrases.of_mention), np.bool_)
        is_piece[inner[self.is_gold[phrases.of_mention[outer]]]] = True
        shares = np.bincount(phrases.of_mention, is_piece, len(phrases)) / phrases.counts
        return np.where(self.is_gold, 0, shares).astype(np.float32)

    @cached_property
    def phrase_bounds(self) -> Ints:
        """Where each text's phrases start."""
        return np.searchsorted(self.features.phrases.text_ids, np.arange(len(self.gold) + 1))


def gold_keys(gold: Sequence[list[str]], language: Language) -> list[set[str]]:
    """For each text, what `Phrases.stems` would be for its gold keyphrases."""
    keys = iter(phrase_keys([phrase for of_text in gold for phrase in of_text], language))
    return [set(islice(keys, len(of_text))) - {""} for of_text in gold]


def is_gold(phrases: Phrases, keys: list[set[str]]) -> Bools:
    """Which phrases are among their texts' `gold_keys`."""
    pairs = zip(phrases.text_ids.tolist(), phrases.stems, strict=True)
    return np.array([stem in keys[text] for text, stem in pairs], np.bool_)


def read_examples(
    labeller: SalienceLabeller, texts: Sequence[str], gold: Sequence[list[str]], what: str = "Reading"
) -> list[Examples]:
    """Encode the texts and find their candidates, as the labeller would. `what` names the progress bar."""
    examples, done = [], 0
    with progress(what, len(texts), "texts") as bar:
        chunks = chunk_texts(texts, _CHUNK_CHARACTERS)
        for features, inputs, pieces in map_on_threads(partial(_read, labeller), chunks):
            n_texts = len(features.phrases.words.texts)
            examples.append(Examples(features, inputs, pieces, gold[done : done + n_texts]))
            done += n_texts
            bar.update(n_texts)
    return examples


def rank_examples(scorer: Scorer, examples: Sequence[Examples], embeddings: Tensor) -> Iterator[Ranking]:
    """What a labeller with this scorer would give for the texts. `embeddings` are its encoder's."""
    if not scorer.encoder:
        return (scorer.rank_features(c.features, Evidence.of_weights(c.features.weights)) for c in examples)
    probe, of_pieces = Probe.of(scorer, "context"), piece_signals(scorer, embeddings)

    def rank(chunk: Examples) -> Ranking:
        context = probe(torch.from_numpy(chunk.context_inputs).float()).numpy()
        evidence = Evidence(chunk.features.weights, context, chunk.pieces.mean(of_pieces))
        return scorer.rank_features(chunk.features, evidence, chunk.remembered if scorer.memory else None)

    return map(rank, examples)


def _read(labeller: SalienceLabeller, texts: list[str]) -> tuple[Features, Floats, Pieces]:
    words, syntax, windows = labeller.prepare(texts)
    width = labeller.encoder.width + len(labeller.heads)
    attention, inputs = labeller.encoder.probe(windows, labeller.heads, context_inputs, width)
    candidates = find_candidates(words, word_classes(syntax.tags, words.language))
    return Features(candidates, labeller.mean_attention(attention)), inputs.astype(np.float16), windows.pieces
