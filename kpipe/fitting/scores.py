"""How well rankings match gold keyphrases, and the threshold at which they match best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Scorer
from kpipe.extraction.selection import Selection, select_keyphrases
from kpipe.fitting.examples import Examples
from kpipe.languages import Language
from kpipe.metrics.at_k import N_PREDICTIONS, f1_of_all
from kpipe.text.arrays import Bools, Floats

_FIRST_THRESHOLD, _MIN_THRESHOLD = 0.15, 0.05
_ENOUGH_GOLD = 50  # to calibrate more than the level
_MIN_FACTOR = 0.5
_FAR_LOGIT = 30


def f1_at(k: int, rankings: Sequence[Ranking], gold: Sequence[list[str]]) -> float:
    """The F1 of each text's best k phrases."""
    return f1_of_all(chosen_phrases(rankings, Selection(N_PREDICTIONS)), gold, k, _languages(rankings))


def f1_of_labels(threshold: float, rankings: Sequence[Ranking], gold: Sequence[list[str]]) -> float:
    """The F1 of the phrases that labelling would mark at this threshold."""
    with_threshold = [replace(ranking, threshold=threshold) for ranking in rankings]
    return f1_of_all(chosen_phrases(with_threshold, Selection(top=None)), gold, None, _languages(rankings))


def scores_of(rankings: Sequence[Ranking], gold: Sequence[list[str]], threshold: float) -> dict[str, float]:
    """The `MEASURES` of a fit's summary."""
    best = chosen_phrases(rankings, Selection(N_PREDICTIONS))
    return {f"f1@{k}": f1_of_all(best, gold, k, _languages(rankings)) for k in (5, 10)} | {
        "f1_of_labels": f1_of_labels(threshold, rankings, gold)
    }


def settled_threshold(rankings: Sequence[Ranking], gold: Sequence[list[str]]) -> float:
    """The threshold for the best F1 of the labels, given held-out rankings with calibrated scores.

    For true probabilities that is half the best F1. On few texts, this is far steadier than trying each.
    """
    threshold = _FIRST_THRESHOLD
    for _ in range(3):
        threshold = max(f1_of_labels(threshold, rankings, gold) / 2, _MIN_THRESHOLD)
    return round(threshold, 3)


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
    logits = logit(scores.clip(1e-6, 1 - 1e-6))
    factor = 1.0
    if _ENOUGH_GOLD <= is_gold.sum() < len(is_gold):
        factor = max(float(LogisticRegression().fit(logits[:, None], is_gold).coef_[0, 0]), _MIN_FACTOR)
    return replace(scorer, calibration=(factor, shift_to_rate(factor * logits, is_gold)))


def rescored(ranking: Ranking, scorer: Scorer) -> Ranking:
    """What an uncalibrated scorer ranked, as the calibrated `scorer` would score it."""
    return replace(ranking, scores=scorer.probabilities(logit(ranking.scores)))


def shift_to_rate(logits: Floats, is_gold: Bools) -> float:
    """What to add to the logits, so that their probabilities add up to the number that are gold."""
    if not len(logits):
        return 0.0
    n_gold = np.clip(is_gold.sum(), 0.5, len(logits) - 0.5)
    reach = np.abs(logits).max() + _FAR_LOGIT
    return float(brentq(lambda shift: expit(logits + shift).sum() - n_gold, -reach, reach))


def _languages(rankings: Sequence[Ranking]) -> list[Language]:
    """The language of each text."""
    return [ranking.phrases.words.language for ranking in rankings for _ in ranking.phrases.words.texts]
