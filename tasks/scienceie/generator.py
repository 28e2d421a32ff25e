"""G before the rounds, and after them."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.metrics.records import Metric
from kpipe.scienceie.averaging import average_weights
from kpipe.scienceie.brat import Passage
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import StoredMetric, stored_metrics
from kpipe.tasks.pretrained import EncoderSpec
from kpipe.tasks.scienceie.materials import Materials
from kpipe.tasks.stages import stage
from kpipe.training.schedule import Schedule

if TYPE_CHECKING:
    from kpipe.scienceie.generator import CandidateTagger


@stage("generator", version=2)
def pretrain_generator(
    draft: Draft,
    materials: Materials,
    encoder: EncoderSpec | None,
    schedule: Schedule,
    fold: int,
    n_folds: int,
) -> None:
    """G without one fold, and its beliefs about that fold: as good as they will be on new text."""
    bench = materials.bench
    training, held_out = bench.fold(fold, n_folds)
    generator = bench.new_generator(Checkpoint.find(encoder.name) if encoder else None, schedule.seed)
    teach(draft, materials, generator, training, schedule)
    save_beliefs(draft, materials, {"held-out": held_out, "dev": bench.splits["dev"]})


@stage("averaged-generator", version=1)
def average_generators(draft: Draft, materials: Materials, folds: list[Artifact]) -> None:
    """One G that has learned from every text, and less of the noise in any one's labels."""
    average_weights([fold.folder / "generator" for fold in folds], draft.folder / "generator")
    save_beliefs(draft, materials, materials.bench.scored_splits)
    draft.metrics = folds[0].manifest.metrics  # one fold's learning curve stands for all


@stage("finished-generator", version=2)
def finish_generator(
    draft: Draft, materials: Materials, last_generator: Artifact, schedule: Schedule
) -> None:
    """G ends on all the real data."""
    training = materials.bench.splits["train"]
    teach(draft, materials, generator_of(last_generator, to_train=True), training, schedule)
    save_beliefs(draft, materials, materials.bench.scored_splits)


def generator_of(holder: Artifact | Draft, *, to_train: bool = False) -> "CandidateTagger":
    from kpipe.scienceie.system import load_generator

    return load_generator(holder.folder / "generator", to_train=to_train)


def teach(
    draft: Draft,
    materials: Materials,
    generator: "CandidateTagger",
    training: list[Passage],
    schedule: Schedule,
) -> list[dict[str, float]]:
    """Train G and save it. Returns each epoch's scores."""
    history = materials.bench.teach(generator, training, schedule, draft.scratch / "checkpoint.safetensors")
    (draft.folder / "generator").mkdir()
    generator.save(draft.folder / "generator")
    for epoch, scores in enumerate(history, 1):
        figures = {f"epoch_{name}": value for name, value in scores.items() if name != "score"}
        draft.metrics += on_dev(figures, epoch)
    draft.environment |= asdict(generator.hardware)
    return history


def save_beliefs(draft: Draft, materials: Materials, readings: dict[str, list[Passage]]) -> None:
    """By the G that was saved, as users will run it, so that the scores are those that they get."""
    generator = generator_of(draft)
    for name, passages in readings.items():
        generator.believe(materials.bench.analysis(passages)).save(draft.folder / f"{name}.safetensors")


def on_dev(figures: dict[str, float], step: int) -> list[StoredMetric]:
    return stored_metrics(Metric("dev", name, value, step=step) for name, value in figures.items())
