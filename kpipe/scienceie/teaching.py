"""A whole trained system as the identifier (the paper's Q): it labels text for a generator to learn from."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from kpipe.scienceie.data.brat import Span
from kpipe.scienceie.decoding import PredictedSpans
from kpipe.scienceie.system import MentionExtractor, has_words

_LEAST_PROBABILITY = 0.01  # of a span and type that is worth teaching


class Labels(NamedTuple):
    """What a teacher makes of one text.

    Attributes:
        graded: Every span and type that it does not rule out, weighted by its probability. These are what
            the learner is taught, so that it learns the teacher's doubts too.
        accepted: The mentions that it would extract.
    """

    graded: tuple[Span, ...]
    accepted: tuple[Span, ...]


def label_texts(teacher: MentionExtractor, texts: Iterable[str]) -> Iterator[Labels]:
    """The teacher's labels for each text, in order."""
    return chain.from_iterable(teacher.map_chunks(partial(_label_chunk, teacher), teacher.chunks(texts)))


def _label_chunk(teacher: MentionExtractor, texts: list[str]) -> list[Labels]:
    if not has_words(texts):
        return [Labels((), ())] * len(texts)
    ranker, candidates = teacher.ranker, teacher.find_candidates(texts)
    verdicts = ranker.judge(candidates)
    shares = verdicts.type_shares + 1e-6  # the generator gives none to a span that only the rules propose
    probabilities = verdicts.scores[:, None] * shares / shares.sum(1, keepdims=True)
    rows, type_ids = np.nonzero(probabilities > _LEAST_PROBABILITY)
    types = [ranker.types[type_id] for type_id in type_ids.tolist()]
    graded = PredictedSpans(candidates.spans.take(rows), types, probabilities[rows, type_ids], rows)
    accepted = ranker.choose(candidates, verdicts)
    return list(
        map(Labels, graded.in_characters(candidates.analysis), accepted.in_characters(candidates.analysis))
    )
