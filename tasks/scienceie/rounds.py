"""The rounds of augmentation as the paper has them, with forests as the identifier (its Q)."""

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.corpus import read_passages, write_passages
from kpipe.scienceie.generator.networks import NetworkSpec
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.catalog import ACCEPTED_COLUMNS, arrow_schema
from kpipe.tasks.scienceie.generator import dev_metrics, train_and_save
from kpipe.tasks.scienceie.loading import held_out_candidates, load_data, proposed_in, restore_generator
from kpipe.tasks.stages import stage
from kpipe.training.schedule import Schedule


@stage("identifier", version=3)
def fit_identifier(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    folds: list[Artifact],
    settings: RankerSettings,
    seed: int,
) -> None:
    """Fit the identifier to the candidates of every fold. It is scored with the first fold's generator."""
    from kpipe.scienceie.ranking.examples import Examples
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=None)
    groups, types = settings.groups, data.corpus.types
    identifier = Identifier.fit(Examples.of(held_out_candidates(data, folds, settings), groups, types), seed)
    identifier.save(draft.folder)
    dev = proposed_in(data, data.corpus.splits["dev"], restore_generator(data, network, folds[0]), settings)
    draft.metrics = dev_metrics(identifier.quality(dev, groups, types), step=0)


@stage("round", version=4)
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
    seed: int,
) -> None:
    """Filter the generator's proposals in this round's part of the unlabelled text. Rounds count from 1.

    The artefact is the stricter identifier that results, with the phrases that were accepted.
    """
    from kpipe.scienceie.ranking.candidates import Candidates
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=None)
    passages = passages_of_round(unlabelled, number, n_rounds)
    analysis = data.analyse(passages)
    span_scores = restore_generator(data, network, generator).predict_spans(analysis)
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
    record_accepted(draft, number, filtered.passages)


@stage("augmented-generator", version=2)
def augment_generator(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    last_generator: Artifact,
    identifier: Artifact,
    settings: RankerSettings,
    schedule: Schedule,
) -> None:
    """Train the generator further on the annotated passages and on what `accept_phrases` accepted.

    Its figures are the round's: how good the generator and the identifier now are on dev.
    """
    from kpipe.scienceie.ranking.identifier import Identifier

    data = load_data(training_data, salience=None)
    passages = data.corpus.splits["train"] + read_passages(identifier.folder / "accepted.jsonl")
    generator = restore_generator(data, network, last_generator)
    history = train_and_save(draft, generator, data, passages, schedule)
    dev = proposed_in(data, data.corpus.splits["dev"], generator, settings)
    figures = {
        "g_identification_f1": history[-1]["identification_f1"],
        **Identifier.load(identifier.folder).quality(dev, settings.groups, data.corpus.types),
    }
    draft.metrics = dev_metrics(figures, step=identifier.manifest.argument("number", int))


def passages_of_round(unlabelled: Artifact, number: int, n_rounds: int) -> list[Passage]:
    """A round's part of the unlabelled text. Rounds count from 1."""
    return read_passages(unlabelled.folder / "unlabelled.jsonl")[number - 1 :: n_rounds]


def record_accepted(draft: Draft, number: int, passages: list[Passage]) -> None:
    """Store the passages' spans as a round's rows of the `accepted_phrases` view, and count them."""
    rows = [
        (number, passage.id, passage.text[start:end], type_name, start, end, score, passage.text)
        for passage in passages
        for start, end, type_name, score in passage.spans
    ]
    records = [dict(zip(ACCEPTED_COLUMNS, row, strict=True)) for row in rows]
    table = pa.Table.from_pylist(records, arrow_schema(ACCEPTED_COLUMNS))
    pq.write_table(table, draft.folder / "accepted.parquet", compression="zstd")
    draft.metrics += dev_metrics({"accepted": len(rows)}, step=number)
