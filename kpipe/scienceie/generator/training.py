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
        generator: A new network, or one that was loaded `to_train`.
        data: Gives the types, the dev split and the analysis of texts.
        passages: What to learn from: annotated passages, and any partial ones.
        schedule: The epochs, rate and seed.
        checkpoint: A file written after each epoch. If it exists, training goes on from it.

    Returns:
        Each epoch's scores, among them `identification_f1` and `typed_f1` on dev.
    """
    types, dev = data.corpus.types, data.corpus.splits["dev"]
    analysis, dev_analysis = data.analyse(passages), data.analyse(dev)
    encoded, dev_encoded = generator.encode(analysis), generator.encode(dev_analysis)
    targets = analysis.targets(passages, types)
    # A window of partial text with no span in it has nothing to teach.
    has_span = np.diff(np.searchsorted(targets.spans.first, encoded.cuts)) > 0
    useful = np.flatnonzero(has_span | ~targets.is_partial[encoded.cuts[:-1]])

    def validate() -> Scores:
        predicted = generator.predict_spans(dev_analysis, dev_encoded)
        by_type = predicted.probabilities
        mentions = decode(predicted.spans, by_type.sum(1), by_type, types, _DEV_THRESHOLD)
        scores = score(mentions.in_characters(dev_analysis), [passage.spans for passage in dev])
        figures = {name: scores[name] for name in ("identification_f1", "typed_f1")}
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
