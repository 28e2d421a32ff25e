"""The reasons for which a new build or model must not replace the current one unasked."""

from kpipe.metrics.comparison import PHRASES_PER_TEXT, Comparison, compare_paired, compare_unpaired
from kpipe.storage.artifacts import Artifact
from kpipe.storage.manifests import Manifest
from kpipe.system.progress import say
from kpipe.tasks.contenders import trained_contender
from kpipe.tasks.evaluation import counts_by_text, score_model
from kpipe.tasks.stages import InputFile

Gold = dict[str, InputFile]  # datasets by the names of their scores, as from `find_datasets`

# The figure on its own gold that each kind of model records: its dataset and metric.
_OWN_SCORES = {"scienceie": ("dev", "typed_f1"), "labeller": ("held out", "f1@10")}


def objections(name: str, current: Artifact, new: Artifact, gold: Gold) -> list[str]:
    """Why `new` must be held back, in a sentence for each reason. Usually there is none.

    Args:
        name: The name of the corpus or model.
        current: What that name means now.
        new: What a run has made for it.
        gold: Datasets that neither model was fitted on. A model that was trained on gold is also judged
            by the score that it recorded then, which falls if the gold itself has been spoilt.
    """
    if not current.has_manifest():
        say(f"The current {name!r} is damaged, so the new one cannot be compared with it.")
        return []
    if new.kind == "build":
        return _lost_documents(name, current.manifest, new.manifest)
    compared = _by_own_scores(current.manifest, new.manifest)
    if current.is_whole():
        compared |= {f"F1@10 on {dataset}": _on_gold(name, current, new, dataset, gold) for dataset in gold}
    return [
        f"The new model {name!r} is clearly worse: its {score} is {100 * each.new:.1f}, "
        f"and the current one's is {100 * each.old:.1f}."
        for score, each in compared.items()
        if each.is_clearly_worse
    ]


def _lost_documents(name: str, current: Manifest, new: Manifest) -> list[str]:
    before, after = current.counts["documents"], new.counts["documents"]
    if 2 * after >= before:
        return []
    return [f"The corpus {name!r} would lose over half its documents, from {before:,} to {after:,}."]


def _on_gold(name: str, current: Artifact, new: Artifact, dataset: str, gold: Gold) -> Comparison:
    """Both are scored on today's gold. A model that has its scores already is not run again."""
    scored = (
        score_model(gold[dataset], dataset, None, trained_contender(name, model), [model], None)
        for model in (current, new)
    )
    return compare_paired(*map(counts_by_text, scored))


def _by_own_scores(current: Manifest, new: Manifest) -> dict[str, Comparison]:
    """Each model may have learned the texts that the other held out, so they cannot be scored together."""
    before, after = _own_score(current), _own_score(new)
    if current.kind != new.kind or not before or not after:
        return {}
    return {"F1 on the gold that its training held out": compare_unpaired(*before, *after)}


def _own_score(model: Manifest) -> tuple[float, int] | None:
    """The F1 that a model recorded, and the number of gold phrases that it stands on."""
    dataset, metric = _OWN_SCORES.get(model.kind, (None, None))
    figures = {
        each.metric: each.value for each in model.metrics if (each.dataset, each.step) == (dataset, None)
    }
    n_spans = sum(value for name, value in figures.items() if name.endswith(("_hits", "_misses")))
    n_phrases = int(n_spans) or PHRASES_PER_TEXT * model.counts.get("held_out", 0)
    return (figures[metric], n_phrases) if metric in figures and n_phrases else None
