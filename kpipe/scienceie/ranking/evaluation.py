"""The figures that a trained system reports."""

from collections.abc import Collection, Sequence

from kpipe.metrics.records import Metric
from kpipe.scienceie.ranking.examples import LabelledCandidates
from kpipe.scienceie.ranking.ranker import Ranker
from kpipe.scienceie.scoring import candidate_recall, score


def score_split(
    ranker: Ranker, split: str, labelled: LabelledCandidates, also_in_train: Collection[str]
) -> list[Metric]:
    """The official scores of a ranker on one split.

    Args:
        ranker: What to score.
        split: The split's name, which becomes each metric's dataset.
        labelled: The split's candidates and passages.
        also_in_train: The ids of passages that repeat a training passage. If there are any, the split is
            scored a second time without them.
    """
    candidates, passages = labelled
    predicted = ranker.predict(candidates).in_characters(candidates.analysis)
    parts = {split: list(range(len(passages)))}
    if also_in_train:
        unseen = [i for i, passage in enumerate(passages) if passage.id not in also_in_train]
        parts[f"{split}, not in train"] = unseen
    metrics = []
    for part, rows in parts.items():
        scores = score([predicted[i] for i in rows], [passages[i].spans for i in rows])
        metrics += [Metric(part, name, value) for name, value in scores.items()]
    return metrics


def score_candidates(held_out: Sequence[LabelledCandidates]) -> list[Metric]:
    """The share of gold spans that are candidates, in training text that the generator had not seen."""
    offsets = [of_text for fold in held_out for of_text in fold.candidates.offsets()]
    gold = [passage.spans for fold in held_out for passage in fold.passages]
    return [Metric("train", name, value) for name, value in candidate_recall(offsets, gold).items()]
