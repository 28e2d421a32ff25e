"""What a flow tells its user when it ends."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from prefect import runtime

from kpipe.fitting.summary import MEASURES, FitSummary
from kpipe.languages.identification import name_of
from kpipe.metrics.comparison import MIN_TEXTS
from kpipe.storage.artifacts import Artifact
from kpipe.storage.manifests import StoredMetric

Table = list[dict[str, Any]]

# The metrics that each table shows.
_OFFICIAL = re.compile(r".*_f1")
_TABLES = re.compile(r".*(_f1|candidate_recall)")
_ROUNDS = re.compile(r"accepted|[gq]_.*")


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A flow's result: a line on what it made, tables as lists of rows, and a command to try next."""

    headline: str
    tables: list[Table]
    next_command: str
    artifact_id: str | None = None  # of the build or model that the flow made


def of_build(corpus: str, build: Artifact, shards: list[Artifact]) -> Summary:
    """What a build holds and dropped, and how many of its texts this run had to label."""
    n_labelled = sum(shard.manifest.n_texts for shard in shards if _is_new(shard))
    n_reused = sum(shard.manifest.n_texts for shard in shards) - n_labelled
    dropped: Counter[tuple[str, str]] = Counter()
    for drop in build.manifest.drops:
        dropped[drop.unit, drop.reason] += drop.count
    if not n_labelled:
        how = "all labels reused"
    elif n_reused:
        how = f"{n_labelled:,} texts labelled now, the rest reused"
    else:
        how = f"{n_labelled:,} texts labelled now"
    tables: list[Table] = [
        [dict(build.manifest.counts)],
        _languages(build),
        [{"dropped": unit, "reason": reason, "count": n} for (unit, reason), n in dropped.most_common(6)],
    ]
    return Summary(
        headline=f"Corpus {corpus!r} is build {build.key}: {how}.",
        tables=list(filter(None, tables)),
        next_command=f"kpipe run train-tagger -p corpus={corpus}",
        artifact_id=build.key,
    )


def of_model(name: str, model: Artifact) -> Summary:
    """A model's held-out scores, and whether this run trained it."""
    final = [metric for metric in model.manifest.metrics if metric.step is None]
    left_out = [
        f" It leaves out {drop.count:,} sentences in other languages." for drop in model.manifest.drops
    ]
    return Summary(
        headline=f"Model {name!r} is {model.key}: {'trained now' if _is_new(model) else 'reused'}."
        + "".join(left_out),
        tables=[[{"on": m.dataset, "metric": m.metric, "value": round(m.value, 3)} for m in final]],
        next_command=f"echo 'Any text of yours.' | kpipe extract --model {name}",
        artifact_id=model.key,
    )


def of_labeller(name: str, labeller: Artifact) -> Summary:
    """A fitted labeller's held-out scores before and after, and how much of the gold could be found."""
    fit = FitSummary.load(labeller.folder)
    rows = [
        {"held out": model} | {title: round(100 * scores[key], 1) for key, title in MEASURES.items()}
        for model, scores in (("salience", fit.before), (name, fit.after))
    ]
    return Summary(
        headline=f"{of_model(name, labeller).headline}\n{fit.describe_data()}",
        tables=[rows],
        next_command=f"kpipe run label-documents -p source=… -p labeller={name}",
        artifact_id=labeller.key,
    )


def of_scores(scored: list[Artifact], headline: str, next_command: str) -> Summary:
    """A table for each dataset, with a row for each model."""
    rows: dict[str, dict[str, dict[str, Any]]] = {}
    for metric in (metric for artifact in scored for metric in artifact.manifest.metrics):
        dataset, model, name = metric.dataset, str(metric.model), metric.metric
        row = rows.setdefault(dataset, {}).setdefault(model, {dataset: model})
        if name == "bert_cosine":
            row["cosine"] = round(metric.value, 3)
        elif name.startswith("f1") or name.endswith("@10"):
            column = name.replace("precision", "P").replace("recall", "R").upper()
            row[column] = round(100 * metric.value, 1)
        if name == "f1@10" and metric.low is not None and metric.high is not None:
            row["95%"] = f"{100 * metric.low:.1f}-{100 * metric.high:.1f}"
    return Summary(
        headline=headline, tables=[list(table.values()) for table in rows.values()], next_command=next_command
    )


def of_documents(
    corpus: str,
    build: Artifact,
    shards: list[Artifact],
    models: dict[str, Artifact],
    scored: list[Artifact],
    n_held_out: int | None,
) -> Summary:
    """A build and its models by their names. With gold, their scores on the `n_held_out` texts of it."""
    parts = [of_build(corpus, build, shards), *(of_model(name, model) for name, model in models.items())]
    if n_held_out is not None:
        parts[1:] = [replace(part, tables=[]) for part in parts[1:]]  # those on gold say more
        headline = f"Scores in percent on the {n_held_out:,} texts of the gold that are held out."
        if not n_held_out:
            headline = "The gold is so small that no text of it is held out, so there are no scores."
        elif n_held_out < MIN_TEXTS:
            headline += " So few can show only a very large loss: add more gold."
        parts.append(of_scores(scored, headline, ""))
    return replace(joined(parts), next_command=f"kpipe report {corpus}", artifact_id=build.key)


def of_system(name: str, system: Artifact, corpus: Artifact, *, wants_rounds: bool) -> Summary:
    """A ScienceIE model's rounds and scores. It warns if the `corpus`'s splits overlap, or no round ran."""
    metrics = system.manifest.metrics
    scores = _pivot([m for m in metrics if m.step is None and m.dataset != "train"], "dataset", _OFFICIAL)
    rounds = _pivot([m for m in metrics if m.step is not None], "step", _ROUNDS)
    rounds.sort(key=lambda row: row["round"])
    summary = replace(of_model(name, system), tables=list(filter(None, [rounds, scores])))
    overlaps = json.loads((corpus.folder / "corpus.json").read_bytes())["also_in_train"]
    warnings = [
        f"\nThe splits overlap: {len(ids)} of {split} also in train ({', '.join(ids[:5])})."
        for split, ids in overlaps.items()
        if ids
    ]
    if wants_rounds and not rounds:
        warnings.append("\nNo round ran, for want of unlabelled text: add .txt files with no .ann to `data`.")
    return replace(summary, headline=summary.headline + "".join(warnings))


def of_variants(scored: list[Artifact]) -> Summary:
    """The scores of ScienceIE variants, as Tables 2 and 3 of Liu et al."""
    metrics = [metric for artifact in scored for metric in artifact.manifest.metrics]
    split = "test" if any(metric.dataset == "test" for metric in metrics) else "dev"
    rows = _pivot([m for m in metrics if m.dataset in ("train", split)], "model", _TABLES)
    table_3 = [row for row in rows if not row["model"].startswith("rules")]
    return Summary(
        headline=f"Table 2, with candidate recall on train, and Table 3. F1 is on {split}.",
        tables=[
            [row for row in rows if row not in table_3 or "augmentation" in row["model"]],
            [{column: value for column, value in row.items() if "recall" not in column} for row in table_3],
        ],
        next_command="kpipe sql \"SELECT model, metric, value FROM metrics WHERE dataset = 'test'\"",
    )


def joined(summaries: list[Summary]) -> Summary:
    """The summaries of several flows as one, with the last one's next command."""
    tables = [table for summary in summaries for table in summary.tables]
    return replace(
        summaries[-1], headline="\n".join(summary.headline for summary in summaries), tables=tables
    )


def _languages(build: Artifact) -> Table:
    """The documents in each language, unless all are English."""
    identified = (each.manifest.counts for each in build.inputs if each.kind == "languages")
    counts = Counter(next(identified, {}))
    return [
        {
            "language": name_of(code),
            "documents": n,
            "labelled": "yes" if code in build.manifest.labellers else "no",
        }
        for code, n in counts.most_common()
        if set(counts) != {"en"}
    ]


def _pivot(metrics: list[StoredMetric], by: str, wanted: re.Pattern[str]) -> Table:
    """A row for each value of the field `by`, and a column for each metric that is `wanted`."""
    rows: dict[object, dict[str, Any]] = {}
    for metric in (metric for metric in metrics if wanted.fullmatch(metric.metric)):
        row = rows.setdefault(getattr(metric, by), {by.replace("step", "round"): getattr(metric, by)})
        row[metric.metric.replace("_candidate", "").replace("_", " ")] = round(metric.value, 3)
    return list(rows.values())


def _is_new(artifact: Artifact) -> bool:
    return bool(artifact.manifest.run_id == runtime.flow_run.id)
