"""The identifier (the paper's Q), and the two halves of a round of augmentation."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.labelling.spec import LabellerSpec
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.corpus import read_passages, write_passages
from kpipe.scienceie.generator.networks import NetworkSpec, load_generator
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.catalog import ACCEPTED_COLUMNS, arrow_schema
from kpipe.tasks.scienceie.generator import dev_metrics, train_and_save
from kpipe.tasks.scienceie.loading import candidates_in, held_out_candidates, load_data
from kpipe.tasks.stages import stage
from kpipe.training.schedule import Schedule

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.ranking.examples import LabelledCandidates


@stage("identifier", version=2)
def fit_identifier(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    folds: list[Artifact],
    settings: RankerSettings,
    salience: LabellerSpec | None,
    seed: int,
) -> None:
    """Fit the identifier to the candidates of every fold. It is scored with the first fold's generator."""
    from kpipe.scienceie.ranking.examples import Examples
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=salience)
    groups, types = settings.groups, data.corpus.types
    identifier = Identifier.fit(Examples.of(held_out_candidates(data, folds, settings), groups, types), seed)
    identifier.save(draft.folder)
    dev = _dev_candidates(data, folds[0].folder / "generator", network, settings)
    draft.metrics = dev_metrics(identifier.quality(dev, groups, types), step=0)


@stage("round", version=3)
def accept_phrases(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    generator: Artifact,
    identifier: Artifact,
    unlabelled: Artifact,
    number: int,
    n_rounds: int,
    settings: RankerSettings,
    salience: LabellerSpec | None,
    seed: int,
) -> None:
    """Filter the generator's proposals in this round's part of the unlabelled text. Rounds count from 1.

    The artefact is the stricter identifier that results, with the phrases that were accepted.
    """
    from kpipe.scienceie.ranking.candidates import Candidates
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=salience)
    passages = read_passages(unlabelled.folder / "unlabelled.jsonl")[number - 1 :: n_rounds]
    analysis = data.analyse(passages)
    span_scores = load_generator(generator.folder / "generator", network.precision).predict_spans(analysis)
    filtered = Identifier.load(identifier.folder).filter(
        Candidates(analysis, span_scores, settings.sources),
        passages,
        settings.groups,
        data.corpus.types,
        seed,
    )
    filtered.identifier.save(draft.folder)
    write_passages(draft.folder / "accepted.jsonl", filtered.passages)  # for the generator
    filtered.examples.save(draft.folder / "accepted.safetensors")  # for the ranker
    _write_table(draft.folder / "accepted.parquet", number, filtered.passages)  # for SQL
    draft.metrics = dev_metrics({"accepted": len(filtered.examples.types)}, step=number)


@stage("augmented-generator", version=1)
def augment_generator(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    last_generator: Artifact,
    identifier: Artifact,
    settings: RankerSettings,
    salience: LabellerSpec | None,
    schedule: Schedule,
) -> None:
    """Train the generator further on the annotated passages and on what `accept_phrases` accepted.

    Its figures are the round's: how good the generator and the identifier now are on dev.
    """
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=salience)
    passages = data.corpus.splits["train"] + read_passages(identifier.folder / "accepted.jsonl")
    generator = load_generator(last_generator.folder / "generator", network.precision, to_train=True)
    history = train_and_save(draft, generator, data, passages, schedule)
    dev = _dev_candidates(data, draft.folder / "generator", network, settings)
    figures = {
        "g_identification_f1": history[-1]["identification_f1"],
        **Identifier.load(identifier.folder).quality(dev, settings.groups, data.corpus.types),
    }
    draft.metrics = dev_metrics(figures, step=identifier.manifest.argument("number", int))


def _dev_candidates(
    data: "TrainingData", generator: Path, network: NetworkSpec, settings: RankerSettings
) -> "LabelledCandidates":
    dev = data.corpus.splits["dev"]
    span_scores = load_generator(generator, network.precision).predict_spans(data.analyse(dev))
    return candidates_in(data, dev, span_scores, settings)


def _write_table(path: Path, number: int, passages: list[Passage]) -> None:
    """The rows of the `accepted_phrases` view."""
    rows = [
        (number, passage.id, passage.text[start:end], type_name, start, end, score, passage.text)
        for passage in passages
        for start, end, type_name, score in passage.spans
    ]
    records = [dict(zip(ACCEPTED_COLUMNS, row, strict=True)) for row in rows]
    pq.write_table(pa.Table.from_pylist(records, arrow_schema(ACCEPTED_COLUMNS)), path, compression="zstd")
