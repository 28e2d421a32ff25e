"""C and the type classifier: in a model, or in a row of the paper's tables."""

import shutil
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from safetensors.numpy import load_file

from kpipe.extraction.model_folders import write_config
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.tasks.scienceie.materials import Materials
from kpipe.tasks.stages import stage

if TYPE_CHECKING:
    from kpipe.scienceie.ranker import Ranker


class Trained(NamedTuple):
    """G for each fold; Q and the rounds, if there were any; and the finished G."""

    folds: list[Artifact]
    rounds: list[Artifact]
    generator: Artifact


@stage("scienceie", version=2)
def fit_system(
    draft: Draft, materials: Materials, trained: Trained, settings: RankerSettings, seed: int
) -> None:
    """In one folder with all else that extraction needs."""
    ranker = _fit_and_score(draft, materials, trained, settings, seed)
    for earlier in (*trained.rounds, trained.generator):
        draft.metrics += earlier.manifest.metrics
    (draft.folder / "ranker").mkdir()
    ranker.save(draft.folder / "ranker")
    shutil.copytree(trained.generator.folder / "generator", draft.folder / "generator")
    materials.knowledge.copy_to(draft.folder / "knowledge")
    write_config(draft.folder, "scienceie", types=ranker.types)


@stage("evaluation", version=2)
def score_variant(
    draft: Draft, materials: Materials, trained: Trained, settings: RankerSettings, seed: int, name: str
) -> None:
    """Scored, and not kept as a model."""
    _fit_and_score(draft, materials, trained, settings, seed)
    draft.metrics = [replace(metric, model=name) for metric in draft.metrics]


def _fit_and_score(
    draft: Draft, materials: Materials, trained: Trained, settings: RankerSettings, seed: int
) -> "Ranker":
    from kpipe.scienceie.ranker import Examples, fit_ranker
    from kpipe.scienceie.workbench import recall_of

    bench, held_out = materials.bench, materials.held_out(trained.folds, settings)
    files = [file for done in trained.rounds for file in done.files("accepted.safetensors")]
    splits = {split: materials.labelled(split, trained.generator, settings) for split in bench.scored_splits}
    accepted = [Examples(**load_file(file)) for file in files]
    ranker = fit_ranker(held_out, accepted, splits["dev"], bench.types, settings, seed)
    scores = [
        metric for split, labelled in splits.items() for metric in bench.report(ranker, split, labelled)
    ]
    draft.metrics = stored_metrics(recall_of(held_out) + scores)
    return ranker
