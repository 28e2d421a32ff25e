"""The page that `kpipe report` writes about a corpus and a model."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from kpipe.display import charts
from kpipe.display.pages import render
from kpipe.export.licences import WikiTerms
from kpipe.storage import lineage, report_corpus
from kpipe.storage.artifacts import Artifact
from kpipe.storage.report_sections import Section, final_score_tables, tables_by_type, training_sections
from kpipe.storage.report_terms import term_sections

_MAX_CHARTS = 10
_MAX_BARS = 15
_SCORES = """
SELECT metric, dataset, model, value, low, high, kind, artifact_id FROM metrics
WHERE metric IN ('f1@10', 'bert_cosine') AND is_current AND kind <> 'calibration' ORDER BY dataset, model"""


class _Score(NamedTuple):
    metric: str
    dataset: str
    bar: charts.Bar


class Report:
    """A page about all that a name stands for. A tagger's report shows the corpus that taught it, too.

    Args:
        connection: To the store's views.
        name: The name.
        build: The corpus of that name, if there is one.
        model: The model of that name, if there is one.
    """

    def __init__(
        self, connection: DuckDBPyConnection, name: str, build: Artifact | None, model: Artifact | None
    ) -> None:
        self._connection, self._name, self._model = connection, name, model
        self._build = build
        if model and not build:
            self._build = next(
                (used for used in model.inputs if used.kind == "build" and used.is_whole()), None
            )

    def html(self) -> Iterator[str]:
        """The page, in pieces. It needs no other file."""
        build, scores = self._build, self._scores()
        subjects = [artifact for artifact in (self._model, build) if artifact]
        sentences = report_corpus.sample_sentences(self._connection, build) if build else []
        is_from_wiki = build is not None and build.manifest.is_from_wiki
        return render(
            "report.html",
            name=self._name,
            subtitle="; ".join(map(_when_made, subjects)),
            gold_scores=self._own_gold_scores(scores),
            counts=build.manifest.counts if build else {},
            evaluated_as=self._name if self._model or not build else build.manifest.labeller.name,
            gold_sections=self._gold_sections(scores),
            documents=report_corpus.top_phrases(self._connection, build, sentences) if build else [],
            sentences=sentences,
            sections=self._other_sections(scores),
            lineage=lineage.tree(subjects[0]),
            wiki=WikiTerms.of(build.files("sentences-*")) if build and is_from_wiki else None,
        )

    def _scores(self) -> list[_Score]:
        """What `evaluate` has measured of any model, with this page's models stressed."""
        scores = []
        for row in self._connection.execute(_SCORES).fetchall():
            metric, dataset, model, value, low, high, kind, key = row
            is_own = self._model is not None and model == self._name
            if self._build and kind == "evaluation":
                is_own = is_own or _scores_the_labeller(Artifact(self._build.root, kind, key), self._build)
            scores.append(_Score(metric, dataset, charts.Bar(model, value, low, high, is_own)))
        return scores

    def _own_gold_scores(self, scores: list[_Score]) -> dict[str, float]:
        """The model's scores; for want of any, those of the corpus's labeller."""
        own = [score for score in scores if score.metric == "f1@10" and score.bar.is_stressed]
        of_model = [score for score in own if score.bar.label == self._name]
        figures = {
            f"F1@10 of {score.bar.label} on {score.dataset}": score.bar.value
            for score in (of_model or own)[:_MAX_CHARTS]
        }
        for metric in self._model.manifest.metrics if self._model else []:
            if metric.step is None and metric.metric in ("identification_f1", "typed_f1"):
                figures[f"{metric.metric.replace('_f1', ' F1')} on {metric.dataset}"] = metric.value
        return figures

    def _gold_sections(self, scores: list[_Score]) -> list[Section]:
        note = "F1 of the ten best phrases against each dataset's gold keyphrases, with 95% intervals."
        sections = [Section("Scores beside the baselines", charts=_bar_charts(scores, "f1@10"), note=note)]
        if self._model and self._model.kind != "tagger":
            metrics = self._model.manifest.metrics
            sections.append(Section("Hits and misses by type", tables_by_type(metrics)))
            sections.append(Section("Held-out scores", final_score_tables(metrics)))
        return sections

    def _other_sections(self, scores: list[_Score]) -> list[Section]:
        sections = []
        if self._build:
            sections += term_sections(self._connection, self._build)
            sections.append(report_corpus.drops(self._build))
        if self._model:
            sections += training_sections(self._model.manifest.metrics)
        if self._model and self._model.kind == "tagger":
            note = "How closely the tagger copies the corpus's labels, not how good those labels are."
            tables = final_score_tables(self._model.manifest.metrics)
            sections.append(Section("Agreement with the labeller", tables, note=note))
        note = (
            "Sharma and Li's measure: how near the phrases lie to the text. It can rank gold keyphrases last."
        )
        sections.append(Section("Cosine to the text", charts=_bar_charts(scores, "bert_cosine"), note=note))
        return sections


def _when_made(artifact: Artifact) -> str:
    day_and_minute = artifact.manifest.created_at[:16].replace("T", " ")
    return f"{artifact.kind} {artifact.key}, made {day_and_minute} UTC"


def _scores_the_labeller(evaluation: Artifact, build: Artifact) -> bool:
    """Whether the evaluated model has every setting of the one that labelled the build."""
    evaluated, labeller = (
        evaluation.manifest.parameters["model"]["identity"],
        build.manifest.parameters["labeller"],
    )
    if not isinstance(evaluated, dict):
        return False
    of_every_model = ("labels_version", "language_option", "analyses")
    return {key: value for key, value in evaluated.items() if key not in of_every_model} == dict(labeller)


def _bar_charts(scores: list[_Score], metric: str) -> dict[str, str]:
    """A chart for each dataset. Where there is too much to show, this page's models come first."""
    datasets: dict[str, list[charts.Bar]] = defaultdict(list)
    for score in sorted(scores, key=lambda score: not score.bar.is_stressed):
        if score.metric == metric:
            datasets[score.dataset].append(score.bar)
    drawn = {}
    for dataset, bars in list(datasets.items())[:_MAX_CHARTS]:
        kept = sorted(bars, key=lambda bar: (not bar.is_stressed, -bar.value))[:_MAX_BARS]
        drawn[dataset] = charts.bars(dataset, sorted(kept, key=lambda bar: -bar.value))
    return drawn
