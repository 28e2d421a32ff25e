"""What `kpipe report` shows of a corpus and a model, gathered from the store's views."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from kpipe.display import charts
from kpipe.display.pages import render
from kpipe.storage import lineage
from kpipe.storage.artifacts import Artifact

Table = tuple[list[str], list[tuple[Any, ...]]]

_N_SENTENCES = 12
_N_ROWS = 15


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table] = field(default_factory=list)
    charts: dict[str, str] = field(default_factory=dict)


class Report:
    """A name may stand for a corpus, a model or both. A tagger's report shows its corpus too."""

    def __init__(
        self, connection: DuckDBPyConnection, name: str, build: Artifact | None, model: Artifact | None
    ) -> None:
        self._connection, self._name, self._model = connection, name, model
        taught_by = (
            [used for used in model.inputs if used.kind == "build" and used.is_whole()] if model else []
        )
        self._build = build or next(iter(taught_by), None)
        self._subjects = [artifact for artifact in (model, self._build) if artifact]

    def html(self) -> Iterator[str]:
        made = (
            f"{a.kind} {a.key}, made {a.manifest.created_at[:16].replace('T', ' ')} UTC"
            for a in self._subjects
        )
        model_sections = self._model_sections(self._model) if self._model else []
        corpus_sections = self._corpus_sections(self._build) if self._build else []
        return render(
            "report.html",
            name=self._name,
            subtitle="; ".join(made),
            facts=self._facts(),
            sentences=self._sentences(self._build) if self._build else [],
            sections=[*corpus_sections, *model_sections, self._scores()],
            lineage=lineage.tree(self._subjects[0]),
            credit=self._build and self._build.manifest.is_from_wiki,
        )

    def _table(self, query: str, *values: object) -> Table:
        result = self._connection.execute(query, values)
        return [column[0] for column in result.description], result.fetchall()

    def _facts(self) -> dict[str, object]:
        facts: dict[str, object] = dict(self._build.manifest.counts) if self._build else {}
        for metric in self._model.manifest.metrics if self._model else []:
            if metric.step is None and metric.metric in ("keyword_f1", "identification_f1", "typed_f1"):
                facts[f"{metric.metric.replace('_f1', ' F1')} ({metric.dataset})"] = metric.value
        return facts

    def _sentences(self, build: Artifact) -> list[tuple[Any, ...]]:
        query = f"""
            SELECT coalesce(title, doc_id)[:80], text[:1500],
                [(m.start_char, m.end_char, NULL) FOR m IN mentions IF m.end_char <= 1500]
            FROM all_sentences WHERE build_id = $1 AND sentence_id IN (
                SELECT range FROM range($2) ORDER BY hash(range + 1) LIMIT {_N_SENTENCES}
            ) ORDER BY sentence_id"""
        return self._table(query, build.key, build.manifest.n_sentences)[1]

    def _corpus_sections(self, build: Artifact) -> list[Section]:
        commonest = f"""
            SELECT lower(phrase)[:80] AS "{{}}", count(*) AS documents, sum(mention_count)::BIGINT AS mentions
            FROM all_document_keyphrases WHERE build_id = $1 AND contains(phrase, ' ') = $2
            GROUP BY 1 ORDER BY mentions DESC, 1 LIMIT {_N_ROWS}"""
        dropped = "FROM (SELECT unnest(drops, recursive := true) FROM manifests('build') WHERE key = $1)"
        drops = [
            self._table(
                f"SELECT unit, reason, sum(count)::BIGINT AS count {dropped} GROUP BY ALL ORDER BY 3 DESC",
                build.key,
            ),
            self._table(
                f"SELECT detail AS cause, reason, count {dropped} "
                "WHERE detail <> '' ORDER BY 3 DESC, 1 LIMIT 12",
                build.key,
            ),
        ]
        phrases = [
            self._table(commonest.format(title), build.key, title == "phrase")
            for title in ("phrase", "single word")
        ]
        return [
            Section("Commonest keyphrases", phrases),
            Section("What was dropped, and why", [table for table in drops if table[1]]),
        ]

    def _model_sections(self, model: Artifact) -> list[Section]:
        curves: dict[str, list[tuple[int, float]]] = defaultdict(list)
        finals: dict[str, dict[str, float]] = defaultdict(dict)
        for metric in model.manifest.metrics:
            if metric.step is None:
                finals[metric.dataset][metric.metric] = metric.value
            else:
                curves[metric.metric].append((metric.step, metric.value))

        def plots(x_label: str, wanted: dict[str, tuple[str, ...]]) -> dict[str, str]:
            series = {
                title: {
                    name.removeprefix("epoch_").replace("_", " "): points
                    for name, points in curves.items()
                    if name.endswith(endings)
                }
                for title, endings in wanted.items()
            }
            return {title: charts.lines(title, x_label, found) for title, found in series.items() if found}

        rounds = {"Q on dev": ("q_precision", "q_recall"), "Accepted phrases": ("accepted",)}
        training = {
            "Loss": ("loss",),
            "F1 on validation": ("keyword_f1", "epoch_identification_f1", "typed_f1"),
        }
        by_type = [(dataset, _by_type(scores)) for dataset, scores in finals.items()]
        return [
            Section("Training", charts=plots("epoch", training)),
            Section("Augmentation rounds", charts=plots("round", rounds)),
            Section(
                "Hits and misses by type",
                [([name, "hits", "misses", "false alarms", "F1"], rows) for name, rows in by_type if rows],
            ),
            Section(
                "Held-out scores",
                [
                    (
                        [dataset, "value"],
                        [
                            (name.replace("_", " "), value)
                            for name, value in scores.items()
                            if not name.endswith(("hits", "misses", "alarms"))
                        ],
                    )
                    for dataset, scores in finals.items()
                ],
            ),
        ]

    def _scores(self) -> Section:
        """F1@10, and the first paper's Figures 6 and 9, for all that `evaluate` has measured."""
        _, groups = self._table(
            """SELECT dataset, metric, list((model, value, low, high) ORDER BY value DESC)[:15] FROM metrics
            WHERE metric IN ('f1@10', 'bert_cosine') AND is_current AND kind <> 'calibration'
            GROUP BY ALL ORDER BY dataset, metric DESC LIMIT 20"""
        )
        titles = {"f1@10": "F1@10", "bert_cosine": "BERT cosine to the text"}
        named = {f"{titles[metric]}: {dataset}": rows for dataset, metric, rows in groups}
        return Section(
            "Scores beside the baselines",
            charts={title: charts.bars(title, rows, self._name) for title, rows in named.items()},
        )


def _by_type(scores: dict[str, float]) -> list[tuple[Any, ...]]:
    kinds = [name.removesuffix("_hits") for name in scores if name.endswith("_hits")]
    counts = ("hits", "misses", "false_alarms")
    return [
        (kind, *(int(scores[f"{kind}_{count}"]) for count in counts), scores[f"{kind}_f1"]) for kind in kinds
    ]
