"""The generator (the paper's G) before the rounds, and after them. An artefact has it in `generator/`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from kpipe.metrics.records import Metric
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.generator.averaging import average_weights
from kpipe.scienceie.generator.networks import NetworkSpec, load_generator, new_generator
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import StoredMetric, stored_metrics
from kpipe.tasks.scienceie.loading import load_data
from kpipe.tasks.stages import stage, step
from kpipe.training.schedule import Schedule

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.generator.tagger import CandidateTagger


@step
def find_network(encoder: str | None) -> NetworkSpec:
    """`NetworkSpec.resolve`. Run it on a worker, whose hardware decides the precision."""
    return NetworkSpec.resolve(encoder)


@stage("generator", version=3)
def pretrain_generator(
    draft: Draft, training_data: Artifact, network: NetworkSpec, schedule: Schedule, fold: int, n_folds: int
) -> None:
    """Train a generator without one fold. Its scores for that fold are as good as those for new text."""
    data = load_data(training_data, salience=None)
    generator = new_generator(network, data, schedule.seed)
    train_and_save(draft, generator, data, data.corpus.outside_fold(fold, n_folds), schedule)
    _save_scores(draft, data, network, {"held-out": data.corpus.in_fold(fold, n_folds)})


@stage("averaged-generator", version=1)
def average_generators(
    draft: Draft, training_data: Artifact, network: NetworkSpec, folds: list[Artifact]
) -> None:
    """Make one generator that has learned from every text, and less of the noise in any one's labels."""
    data = load_data(training_data, salience=None)
    average_weights([fold.folder / "generator" for fold in folds], draft.folder / "generator")
    _save_scores(draft, data, network, data.corpus.scored_splits)
    draft.metrics = folds[0].manifest.metrics  # one fold's learning curve stands for all


@stage("finished-generator", version=2)
def finish_generator(
    draft: Draft, training_data: Artifact, network: NetworkSpec, last_generator: Artifact, schedule: Schedule
) -> None:
    """Train the generator further on all the annotated training passages, and on nothing else."""
    data = load_data(training_data, salience=None)
    generator = load_generator(last_generator.folder / "generator", network.precision, to_train=True)
    train_and_save(draft, generator, data, data.corpus.splits["train"], schedule)
    _save_scores(draft, data, network, data.corpus.scored_splits)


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
    (draft.folder / "generator").mkdir()
    generator.save(draft.folder / "generator")
    for epoch, scores in enumerate(history, 1):
        figures = {f"epoch_{name}": value for name, value in scores.items() if name != "score"}
        draft.metrics += dev_metrics(figures, epoch)
    draft.environment |= asdict(generator.hardware)
    return history


def dev_metrics(figures: dict[str, float], step: int) -> list[StoredMetric]:
    """Figures that were taken on dev after an epoch or a round, as a draft takes them."""
    return stored_metrics(Metric("dev", name, value, step=step) for name, value in figures.items())


def _save_scores(
    draft: Draft, data: "TrainingData", network: NetworkSpec, parts: dict[str, list[Passage]]
) -> None:
    """By the generator that was saved, as users will run it, so that the figures are those that they get."""
    generator = load_generator(draft.folder / "generator", network.precision)
    for name, passages in parts.items():
        generator.predict_spans(data.analyse(passages)).save(draft.folder / f"{name}.safetensors")
