"""Reading what earlier stages stored. The heavy imports wait, so that a finished run is skipped quickly."""

from functools import lru_cache
from typing import TYPE_CHECKING

from kpipe.labelling.spec import LabellerSpec
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.generator.networks import NetworkSpec, new_generator
from kpipe.scienceie.generator.span_scores import SpanScores
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.generator.tagger import CandidateTagger
    from kpipe.scienceie.ranking.examples import LabelledCandidates

# The files of a generator's artefact
LEARNED_WEIGHTS = "learned.safetensors"
HELD_OUT_SCORES = "held-out.safetensors"


@lru_cache(maxsize=1)
def load_data(data: Artifact, *, salience: LabellerSpec | None) -> "TrainingData":
    """The last one stays loaded, so that a worker's next stage need not analyse the same texts again."""
    from kpipe.scienceie.data.training_data import TrainingData

    return TrainingData(data.folder, salience)


def restore_generator(data: "TrainingData", network: NetworkSpec, stored: Artifact) -> "CandidateTagger":
    """The generator of an artefact, ready to predict or to learn more."""
    generator = new_generator(network, data, seed=0)
    generator.load_learned(stored.folder / LEARNED_WEIGHTS)
    return generator


def proposed_in(
    data: "TrainingData", passages: list[Passage], generator: "CandidateTagger", settings: RankerSettings
) -> "LabelledCandidates":
    """The candidates in annotated passages, with a generator's proposals."""
    return _candidates_in(data, passages, generator.predict_spans(data.analyse(passages)), settings)


def _candidates_in(
    data: "TrainingData", passages: list[Passage], span_scores: SpanScores, settings: RankerSettings
) -> "LabelledCandidates":
    from kpipe.scienceie.ranking.candidates import Candidates
    from kpipe.scienceie.ranking.examples import LabelledCandidates

    return LabelledCandidates(Candidates(data.analyse(passages), span_scores, settings.sources), passages)


def held_out_candidates(
    data: "TrainingData", folds: list[Artifact], settings: RankerSettings
) -> list["LabelledCandidates"]:
    """The candidates in each fold, from the generator that had not learned from it."""
    scores = [SpanScores.load(fold.folder / HELD_OUT_SCORES) for fold in folds]
    return [
        _candidates_in(data, data.corpus.in_fold(fold, len(folds)), of_fold, settings)
        for fold, of_fold in enumerate(scores)
    ]
