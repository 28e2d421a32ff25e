"""The generator (the paper's G) before the rounds, and after them.

Its artefacts hold only the weights that it has learned. The rest are the pretrained encoder's.
"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from kpipe.metrics.records import Metric
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.generator.averaging import average_weights
from kpipe.scienceie.generator.networks import NetworkSpec, new_generator
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import StoredMetric, stored_metrics
from kpipe.tasks.scienceie.loading import HELD_OUT_SCORES, LEARNED_WEIGHTS, load_data, restore_generator
from kpipe.tasks.stages import stage, step
from kpipe.training.schedule import Schedule

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.generator.tagger import CandidateTagger

EPOCH_PREFIX = "epoch_"  # tells the figures of an epoch from those of a round


@step
def find_network(encoder: str | None) -> NetworkSpec:
    """`NetworkSpec.resolve`. Run it on a worker, whose hardware decides the precision."""
    return NetworkSpec.resolve(encoder)


@stage("generator", version=4)
def pretrain_generator(
    draft: Draft, training_data: Artifact, network: NetworkSpec, schedule: Schedule, fold: int, n_folds: int
) -> None:
    """Train a generator without one fold. Its scores for that fold are as good as those for new text.

    With no folds, it learns from all the training passages.
    """
    data = load_data(training_data, salience=None)
    generator, corpus = new_generator(network, data, schedule.seed), data.corpus
    passages = corpus.outside_fold(fold, n_folds) if n_folds else corpus.splits["train"]
    train_and_save(draft, generator, data, passages, schedule)
    if n_folds:
        held_out = data.analyse(corpus.in_fold(fold, n_folds))
        generator.predict_spans(held_out).save(draft.folder / HELD_OUT_SCORES)


@stage("averaged-generator", version=2)
def average_generators(draft: Draft, folds: list[Artifact]) -> None:
    """Make one generator that has learned from every text, and less of the noise in any one's labels."""
    average_weights([fold.folder / LEARNED_WEIGHTS for fold in folds], draft.folder / LEARNED_WEIGHTS)
    draft.metrics = folds[0].manifest.metrics  # one fold's learning curve stands for all


@stage("finished-generator", version=3)
def finish_generator(
    draft: Draft, training_data: Artifact, network: NetworkSpec, last_generator: Artifact, schedule: Schedule
) -> None:
    """Train the generator further on all the annotated training passages, and on nothing else."""
    data = load_data(training_data, salience=None)
    generator = restore_generator(data, network, last_generator)
    train_and_save(draft, generator, data, data.corpus.splits["train"], schedule)


def train_and_save(
    draft: Draft,
    generator: "CandidateTagger",
    data: "TrainingData",
    passages: list[Passage],
    schedule: Schedule,
) -> list[dict[str, float]]:
    """Train the generator on the passages, and put it in the draft. Returns each epoch's scores."""
    from kpipe.scienceie.generator.training import train_generator

    history = train_generator(generator, data, passages, schedule, draft.scratch / "checkpoint.safetensors")
    generator.save_learned(draft.folder / LEARNED_WEIGHTS)
    for epoch, scores in enumerate(history, 1):
        figures = {f"{EPOCH_PREFIX}{name}": value for name, value in scores.items() if name != "score"}
        draft.metrics += dev_metrics(figures, epoch)
    draft.environment |= asdict(generator.hardware)
    return history


def dev_metrics(figures: dict[str, float], step: int) -> list[StoredMetric]:
    """Figures that were taken on dev after an epoch or a round, as a draft takes them."""
    return stored_metrics(Metric("dev", name, value, step=step) for name, value in figures.items())
