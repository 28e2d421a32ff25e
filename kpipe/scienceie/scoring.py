"""The official ScienceIE measure: exact character offsets, micro-averaged."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kpipe.metrics.records import precision_recall_f1
from kpipe.scienceie.data.brat import Span


def score(predicted: Sequence[Iterable[Span]], gold: Sequence[Iterable[Span]]) -> dict[str, float]:
    """Score predicted spans, given a text at a time. Every gold span counts, even one off token edges.

    >>> scores = score([[Span(0, 5, "Task")]], [[Span(0, 5, "Process")]])
    >>> scores["identification_f1"], scores["typed_f1"]
    (1.0, 0.0)

    Returns:
        `precision`, `recall` and `f1` after `identification_`, where types are ignored, and after
        `typed_`. And for each gold type, `TYPE_f1`, `TYPE_hits`, `TYPE_misses` and `TYPE_false_alarms`.
    """
    predicted_at, gold_at = _types_by_place(predicted), _types_by_place(gold)
    n_predicted, n_gold = Counter(predicted_at.values()), Counter(gold_at.values())
    n_hits = Counter(name for place, name in predicted_at.items() if gold_at.get(place) == name)
    total_hits = {"identification": len(predicted_at.keys() & gold_at.keys()), "typed": n_hits.total()}
    scores = {
        f"{level}_{measure}": float(value)
        for level, hits in total_hits.items()
        for measure, value in precision_recall_f1(hits, len(predicted_at), len(gold_at)).items()
    }
    for name in sorted(n_gold):
        scores[f"{name}_f1"] = float(precision_recall_f1(n_hits[name], n_predicted[name], n_gold[name])["f1"])
        scores[f"{name}_hits"] = n_hits[name]
        scores[f"{name}_misses"] = n_gold[name] - n_hits[name]
        scores[f"{name}_false_alarms"] = n_predicted[name] - n_hits[name]
    return scores


def candidate_recall(
    candidates: Sequence[Iterable[tuple[int, int]]], gold: Sequence[Iterable[Span]]
) -> dict[str, float]:
    """The share of gold spans that are candidates: `TYPE_candidate_recall`, and `candidate_recall` of all.

    Both are given a text at a time, and a candidate as its start and end.
    """
    places = {(text, start, end) for text, offsets in enumerate(candidates) for start, end in offsets}
    gold_at = _types_by_place(gold)
    n_gold = Counter(gold_at.values())
    n_found = Counter(name for place, name in gold_at.items() if place in places)
    by_type = {f"{name}_candidate_recall": n_found[name] / n_gold[name] for name in sorted(n_gold)}
    return by_type | {"candidate_recall": n_found.total() / max(len(gold_at), 1)}


def _types_by_place(texts: Sequence[Iterable[Span]]) -> dict[tuple[int, int, int], str]:
    """By the text's number, start and end. A repeated span has its first type."""
    places: dict[tuple[int, int, int], str] = {}
    for text, spans in enumerate(texts):
        for span in spans:
            places.setdefault((text, span.start, span.end), span.type)
    return places
