"""How well rankings match gold keyphrases, and the threshold at which they match best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Scorer
from kpipe.extraction.selection import Selection, select_keyphrases
from kpipe.fitting.examples import Examples
from kpipe.metrics.at_k import N_PREDICTIONS, f1_of_all
from kpipe.text.arrays import Bools, Floats

THRESHOLDS = np.arange(6, 42, 2) / 100


def f1_at(k: int, rankings: Sequence[Ranking], gold: Sequence[list[str]]) -> float:
    """The F1 of each text's best k phrases."""
    return f1_of_all(chosen_phrases(rankings, Selection(N_PREDICTIONS)), gold, k)


def f1_of_labels(threshold: float, rankings: Sequence[Ranking], gold: Sequence[list[str]]) -> float:
    """The F1 of the phrases that labelling would mark at this threshold."""
    with_threshold = [replace(ranking, threshold=threshold) for ranking in rankings]
    return f1_of_all(chosen_phrases(with_threshold, Selection(top=None)), gold)


def chosen_phrases(rankings: Sequence[Ranking], selection: Selection) -> list[list[str]]:
    """Each text's phrases as written, best first."""
    return [
        [k.text for k in found] for ranking in rankings for found in select_keyphrases(ranking, selection)
    ]


def returnable(rankings: Sequence[Ranking], examples: Sequence[Examples]) -> tuple[Floats, Bools]:
    """The scores of the phrases that can be returned, and which of them are gold."""
    scores, is_gold = [], []
    for ranking, chunk in zip(rankings, examples, strict=True):
        phrases = np.unique(ranking.phrases.of_mention[Selection(top=None, min_score=0).mentions(ranking)])
        scores.append(ranking.scores[phrases])
        is_gold.append(chunk.is_gold[phrases])
    return np.concatenate(scores), np.concatenate(is_gold)


def calibrated(scorer: Scorer, scores: Floats, is_gold: Bools) -> Scorer:
    """The scorer with its logits scaled and shifted, so that such held-out scores are probabilities."""
    line = LogisticRegression().fit(logit(scores.clip(1e-6, 1 - 1e-6))[:, None], is_gold)
    return replace(scorer, calibration=(float(line.coef_[0, 0]), float(line.intercept_[0])))
