"""The ranker (the paper's C): in a model, or in a row of the paper's tables."""

import shutil
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from kpipe.extraction.model_folders import write_config
from kpipe.labelling.spec import LabellerSpec
from kpipe.scienceie.data.knowledge import Knowledge
from kpipe.scienceie.generator.networks import NetworkSpec, load_generator
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.tasks.scienceie.generator import EPOCH_PREFIX
from kpipe.tasks.scienceie.loading import held_out_candidates, load_data, proposed_in, restore_generator
from kpipe.tasks.stages import stage, step

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.generator.tagger import CandidateTagger
    from kpipe.scienceie.ranking.ranker import Ranker


class TrainedGenerator(NamedTuple):
    """The generator that a model gets, with the earlier artefacts that its ranker learns from."""

    network: NetworkSpec
    generator: Artifact
    folds: list[Artifact]  # the generator of each fold
    rounds: list[Artifact]  # any first identifier, then each round's accepted phrases and generator


@step
def find_salience(training_data: Artifact, settings: RankerSettings) -> LabellerSpec | None:
    """The labeller of the `salience` feature as a worker would run it. If that is not used, None."""
    if "salience" not in settings.groups:
        return None
    return Knowledge(training_data.folder / "knowledge").find_salience()


@stage("scienceie", version=4)
def fit_system(
    draft: Draft,
    training_data: Artifact,
    trained: TrainedGenerator,
    settings: RankerSettings,
    salience: LabellerSpec | None,
    seed: int,
) -> None:
    """Fit the ranker, and put it in one folder with all else that extraction needs: the model."""
    data, folder = load_data(training_data, salience=salience), draft.folder / "generator"
    folder.mkdir()
    restore_generator(data, trained.network, trained.generator).save(folder)
    # It is scored as users will run it, so that the figures are those that they get.
    generator = load_generator(folder, trained.network.precision)
    ranker = _fit_and_score(draft, data, trained, generator, settings, seed)
    of_rounds = [metric for done in trained.rounds for metric in done.manifest.metrics]
    draft.metrics += [metric for metric in of_rounds if not metric.metric.startswith(EPOCH_PREFIX)]
    of_generator = trained.generator.manifest.metrics
    draft.metrics += [metric for metric in of_generator if metric.metric.startswith(EPOCH_PREFIX)]
    (draft.folder / "ranker").mkdir()
    ranker.save(draft.folder / "ranker")
    shutil.copytree(training_data.folder / "knowledge", draft.folder / "knowledge")
    write_config(draft.folder, "scienceie", types=ranker.types)


@stage("evaluation", version=2)
def score_variant(
    draft: Draft,
    training_data: Artifact,
    trained: TrainedGenerator,
    settings: RankerSettings,
    seed: int,
    name: str,
) -> None:
    """Fit a ranker for one row of the paper's tables, none of which uses `salience`. Keep only its scores."""
    data = load_data(training_data, salience=None)
    generator = restore_generator(data, trained.network, trained.generator)
    _fit_and_score(draft, data, trained, generator, settings, seed)
    draft.metrics = [replace(metric, model=name) for metric in draft.metrics]


def _fit_and_score(
    draft: Draft,
    data: "TrainingData",
    trained: TrainedGenerator,
    generator: "CandidateTagger",
    settings: RankerSettings,
    seed: int,
) -> "Ranker":
    from kpipe.scienceie.ranking.evaluation import score_candidates, score_split
    from kpipe.scienceie.ranking.examples import Examples
    from kpipe.scienceie.ranking.fitting import fit_ranker

    held_out = held_out_candidates(data, trained.folds, settings)
    accepted = [Examples.load(file) for done in trained.rounds for file in done.files("accepted.safetensors")]
    splits = data.corpus.scored_splits
    scored = {split: proposed_in(data, passages, generator, settings) for split, passages in splits.items()}
    ranker = fit_ranker(held_out, accepted, scored["dev"], data.corpus, settings, seed)

    metrics = score_candidates(held_out) if held_out else []
    for split, labelled in scored.items():
        metrics += score_split(ranker, split, labelled, data.corpus.also_in_train[split])
    draft.metrics = stored_metrics(metrics)
    return ranker
