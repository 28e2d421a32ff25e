"""Counting a collection's phrases, in its texts with gold and in its unlabelled ones.

Counts need tags but no encoder, so they can come from many more texts than a scorer is trained on.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee

import numpy as np

from kpipe.extraction.candidates import Candidates, find_candidates
from kpipe.extraction.features import Features
from kpipe.extraction.memory import COUNTS, Hashes, Memory, hashes_of, memory_features, phrase_hashes
from kpipe.extraction.phrases import Phrases
from kpipe.extraction.scorer import Evidence, default_scorer
from kpipe.extraction.symbols import word_classes
from kpipe.fitting.examples import Examples, gold_keys, is_gold
from kpipe.labelling.labeller import Labeller
from kpipe.system.parallel import map_on_threads
from kpipe.system.progress import counted
from kpipe.text.arrays import Floats, sums_by
from kpipe.text.tags import analyse
from kpipe.text.windows import chunk_texts
from kpipe.text.words import Words

_CHUNK_CHARACTERS = 100_000
_EARLY_WORDS = 15  # about a title
_FIRST_UNLABELLED = COUNTS.index("seen")


def count_texts(labeller: Labeller, rows: Iterable[tuple[str, list[str]]]) -> Iterator[Memory]:
    """The counts of texts, a chunk at a time. Each comes with its gold, empty if it is unlabelled."""
    for_texts, for_gold = tee(counted(rows, "Counting phrases", "texts"))
    chunks = chunk_texts((text for text, _ in for_texts), _CHUNK_CHARACTERS)
    with_gold = ((texts, [next(for_gold)[1] for _ in texts]) for texts in chunks)
    return map_on_threads(partial(_count_chunk, labeller), with_gold)


def remember(examples: Sequence[Examples], others: Iterable[Memory]) -> Memory:
    """Count all of a collection, and set each of the examples' `remembered`.

    A text's own gold is left out of what it is shown, as it will be for a new text. Every second text does
    see its own unlabelled counts, as a text of the unlabelled corpus will when that is labelled.

    Args:
        examples: The texts that the scorer is trained on.
        others: What `count_texts` gives for the rest.
    """
    tallies = [_Tally(chunk.features.candidates, chunk.gold) for chunk in examples]
    memory = Memory.merged([*(tally.total() for tally in tallies), *others])
    for chunk, tally in zip(examples, tallies, strict=True):
        own = tally.of_own_texts()
        own[tally.phrases.text_ids % 2 == 1, :, _FIRST_UNLABELLED:] = 0
        chunk.remembered = memory_features(memory.look_up(tally.hashes) - own)
    return memory.pruned()


def _count_chunk(labeller: Labeller, chunk: tuple[list[str], list[list[str]]]) -> Memory:
    texts, gold = chunk
    words = Words.split(texts, labeller.language)
    classes = word_classes(analyse(words, labeller.pipeline).tags, words.language)
    return _Tally(find_candidates(words, classes), gold).total()


class _Tally:
    """What each candidate phrase of a few texts adds to the `COUNTS` of its two `hashes`."""

    def __init__(self, candidates: Candidates, gold: Sequence[list[str]]) -> None:
        words = candidates.words
        features = Features(candidates, np.ones(len(words), np.float32))
        scores = (
            default_scorer(words.language)
            .rank_features(features, Evidence.of_weights(features.weights))
            .scores
        )
        self.phrases: Phrases = features.phrases
        self.hashes: Hashes = phrase_hashes(self.phrases)
        self._gold = gold_keys(gold, words.language)
        has_gold = np.array(list(map(bool, gold)))[self.phrases.text_ids]
        columns = {
            "candidate": has_gold,
            "expected": has_gold * scores,
            "gold": is_gold(self.phrases, self._gold),
            "gold, but no candidate": np.zeros(len(scores)),
            "seen": np.ones(len(scores)),
            "whole": sums_by(self.phrases.of_mention, candidates.is_chunk, len(scores)) > 0,
            "early": words.positions[self.phrases.first] < _EARLY_WORDS,
            "score": scores,
        }
        self._counts = np.column_stack([columns[name] for name in COUNTS]).astype(np.float32)

    def total(self) -> Memory:
        offered = Memory(self.hashes.ravel(), np.repeat(self._counts, 2, axis=0))
        return Memory.merged([offered, self._gold_not_offered()])

    def of_own_texts(self) -> Floats:
        """For each phrase and each of its hashes, what its whole text adds under that hash."""
        last_word_in_text = self.hashes[:, 1] + self.phrases.text_ids.astype(np.uint64)
        of_last_word = Memory.summed(last_word_in_text, self._counts).look_up(last_word_in_text)
        return np.stack([self._counts, of_last_word], 1)

    def _gold_not_offered(self) -> Memory:
        """The gold phrases that are no candidates in their own texts. They may be in others."""
        offered = set(zip(self.phrases.text_ids.tolist(), self.phrases.stems, strict=True))
        hashes = hashes_of(
            key for text, keys in enumerate(self._gold) for key in keys if (text, key) not in offered
        )
        counts = np.zeros((len(hashes), len(COUNTS)), np.float32)
        counts[:, COUNTS.index("gold, but no candidate")] = 1
        return Memory(hashes, counts)
