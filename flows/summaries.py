"""What a flow tells its user when it ends."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from prefect import runtime

from kpipe.storage.artifacts import Artifact

Table = list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Summary:
    headline: str
    tables: list[Table]
    next_command: str
    artifact_id: str | None = None  # of the build or model that the flow made


def of_build(corpus: str, build: Artifact, shards: list[Artifact]) -> Summary:
    counts = build.manifest["counts"]
    n_labelled = sum(shard.manifest["counts"]["texts"] for shard in shards if _is_new(shard))
    n_reused = sum(shard.manifest["counts"]["texts"] for shard in shards) - n_labelled
    dropped: Counter[tuple[str, str]] = Counter()
    for drop in build.manifest["drops"]:
        dropped[drop["unit"], drop["reason"]] += drop["count"]
    how = f"{n_labelled:,} texts labelled now" + (", the rest reused" if n_reused else "")
    tables: list[Table] = [
        [counts],
        [{"dropped": unit, "reason": reason, "count": n} for (unit, reason), n in dropped.most_common(6)],
    ]
    return Summary(
        headline=f"Corpus {corpus!r} is build {build.key}: {how if n_labelled else 'all labels reused'}.",
        tables=list(filter(None, tables)),
        next_command=f"kpipe run train-tagger -p corpus={corpus}",
        artifact_id=build.key,
    )


def of_model(name: str, model: Artifact) -> Summary:
    final = [metric for metric in model.manifest["metrics"] if metric["step"] is None]
    return Summary(
        headline=f"Model {name!r} is {model.key}: {'trained now' if _is_new(model) else 'reused'}.",
        tables=[[{"on": m["dataset"], "metric": m["metric"], "value": round(m["value"], 3)} for m in final]],
        next_command=f"echo 'Any text of yours.' | kpipe extract --model {name}",
        artifact_id=model.key,
    )


def of_scores(scored: list[Artifact], headline: str, next_command: str) -> Summary:
    """A table for each dataset, with a row for each model."""
    rows: dict[str, dict[str, dict[str, Any]]] = {}
    for metric in (metric for artifact in scored for metric in artifact.manifest["metrics"]):
        dataset, model, name = metric["dataset"], metric["model"], metric["metric"]
        row = rows.setdefault(dataset, {}).setdefault(model, {dataset: model})
        if name == "bert_cosine":
            row["cosine"] = round(metric["value"], 3)
        elif name.startswith("f1") or name.endswith("@10"):
            row[name.replace("precision", "P").replace("recall", "R").upper()] = round(
                100 * metric["value"], 1
            )
        if name == "f1@10":
            row["95%"] = f"{100 * metric['low']:.1f}-{100 * metric['high']:.1f}"
    return Summary(
        headline=headline, tables=[list(table.values()) for table in rows.values()], next_command=next_command
    )


def _is_new(artifact: Artifact) -> bool:
    return bool(artifact.manifest["run_id"] == runtime.flow_run.id)
