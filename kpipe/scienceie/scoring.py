"""The official ScienceIE measure: exact character offsets, micro-averaged."""

from collections.abc import Iterable, Sequence

from kpipe.metrics.records import precision_recall_f1
from kpipe.scienceie.brat import Span


def score(predicted: Sequence[Iterable[Span]], gold: Sequence[Iterable[Span]]) -> dict[str, float]:
    """Precision, recall and F1 for `identification` and `typed`, and F1 and counts for each type.

    Both are given a text at a time. Every gold span counts, whether or not a model could reach it.
    """
    said, true = _by_place(predicted), _by_place(gold)
    typed_hits = [kind for place, kind in said.items() if true.get(place) == kind]
    hits = {"identification": len(said.keys() & true.keys()), "typed": len(typed_hits)}
    scores = {
        f"{level}_{name}": float(value)
        for level, n_hits in hits.items()
        for name, value in precision_recall_f1(n_hits, len(said), len(true)).items()
    }
    for kind in sorted(set(true.values())):
        n_hits, n_said, n_true = (
            list(kinds).count(kind) for kinds in (typed_hits, said.values(), true.values())
        )
        scores[f"{kind}_f1"] = float(precision_recall_f1(n_hits, n_said, n_true)["f1"])
        scores |= {
            f"{kind}_hits": n_hits,
            f"{kind}_misses": n_true - n_hits,
            f"{kind}_false_alarms": n_said - n_hits,
        }
    return scores


def candidate_recall(
    candidates: Sequence[Iterable[Span]], gold: Sequence[Iterable[Span]]
) -> dict[str, float]:
    said, true = _by_place(candidates), _by_place(gold)
    found = [kind for place, kind in true.items() if place in said]
    by_type = {
        f"{kind}_candidate_recall": found.count(kind) / list(true.values()).count(kind)
        for kind in sorted(set(true.values()))
    }
    return by_type | {"candidate_recall": len(found) / max(len(true), 1)}


def _by_place(texts: Sequence[Iterable[Span]]) -> dict[tuple[int, int, int], str]:
    places: dict[tuple[int, int, int], str] = {}
    for text, spans in enumerate(texts):
        for span in spans:
            places.setdefault((text, span.start, span.end), span.type)
    return places
