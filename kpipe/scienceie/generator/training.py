"""Training the generator, whichever network it is."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.training_data import TrainingData
from kpipe.scienceie.decoding import decode
from kpipe.scienceie.generator.tagger import CandidateTagger
from kpipe.scienceie.scoring import score
from kpipe.training.loop import Scores, train
from kpipe.training.schedule import Schedule

_DEV_THRESHOLD = 0.35


def train_generator(
    generator: CandidateTagger,
    data: TrainingData,
    passages: Sequence[Passage],
    schedule: Schedule,
    checkpoint: Path,
) -> list[Scores]:
    """Train the generator in place, and keep the epoch whose own likeliest spans score best on dev.

    Args:
        generator: What `new_generator` gave, with any weights that it has learned before.
        data: Gives the types, the dev split and the analysis of texts.
        passages: What to learn from: annotated passages, and any that an identifier labelled.
        schedule: The epochs, rate and seed.
        checkpoint: A file written between epochs. If it exists, training goes on from it.

    Returns:
        Each epoch's scores, among them `identification_f1` and `typed_f1` on dev.
    """
    analysis = data.analyse(passages)
    encoded, targets = generator.encode(analysis), analysis.targets(passages, data.corpus.types)
    # A window of partial text with no span in it has nothing to teach.
    has_span = np.diff(np.searchsorted(targets.spans.first, encoded.cuts)) > 0
    useful = np.flatnonzero(has_span | ~targets.is_partial[encoded.cuts[:-1]])

    def validate() -> Scores:
        figures = score_on_dev(generator, data)
        return {"score": sum(figures.values()), **figures}

    return train(
        generator,
        name="generator",
        lengths=np.diff(encoded.cuts)[useful],
        loss=lambda batch: encoded.loss(useful[batch], targets),
        validate=validate,
        schedule=schedule,
        checkpoint=checkpoint,
    )


def score_on_dev(generator: CandidateTagger, data: TrainingData) -> Scores:
    """The `identification_f1` and `typed_f1` of the generator's own likeliest spans, with no ranker."""
    dev = data.corpus.splits["dev"]
    analysis = data.analyse(dev)
    predicted = generator.predict_spans(analysis)
    by_type = predicted.probabilities
    mentions = decode(predicted.spans, by_type.sum(1), by_type, data.corpus.types, _DEV_THRESHOLD)
    scores = score(mentions.in_characters(analysis), [passage.spans for passage in dev])
    return {name: scores[name] for name in ("identification_f1", "typed_f1")}
