"""Q, and each round of augmentation."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import save_file

from kpipe.scienceie.brat import Passage
from kpipe.scienceie.data import read_passages
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.scienceie.generator import generator_of, on_dev, save_beliefs, teach
from kpipe.tasks.scienceie.materials import Materials
from kpipe.tasks.stages import stage
from kpipe.training.schedule import Schedule

_ACCEPTED = pa.schema(
    {
        "round": pa.int32(),
        "passage_id": pa.string(),
        "phrase": pa.string(),
        "type": pa.string(),
        "start_char": pa.int32(),
        "end_char": pa.int32(),
        "score": pa.float64(),
        "text": pa.string(),
    }
)


class Round(NamedTuple):
    """One part of the unlabelled text, and the G and Q that are to read it."""

    unlabelled: Artifact
    number: int
    n_rounds: int
    last_generator: Artifact
    last_identifier: Artifact


@stage("identifier", version=2)
def fit_identifier(
    draft: Draft, materials: Materials, folds: list[Artifact], settings: RankerSettings, seed: int
) -> None:
    from kpipe.scienceie.identifier import Identifier
    from kpipe.scienceie.ranker import Examples

    types = materials.bench.types
    identifier = Identifier.fit(
        Examples.of(materials.held_out(folds, settings), settings.groups, types), seed
    )
    identifier.save(draft.folder)
    dev = materials.labelled("dev", folds[0], settings)
    draft.metrics = on_dev(identifier.quality(dev, settings.groups, types), 0)


@stage("round", version=2)
def augment(
    draft: Draft, materials: Materials, this: Round, settings: RankerSettings, schedule: Schedule
) -> None:
    """G proposes in one part of the unlabelled text, Q filters, and both learn from it."""
    from kpipe.scienceie.identifier import Identifier

    bench = materials.bench
    part = read_passages(this.unlabelled.files()[0])[this.number - 1 :: this.n_rounds]
    candidates = bench.propose(generator_of(this.last_generator), part, settings.sources)
    augmented, accepted, identifier = Identifier.load(this.last_identifier.folder).filter(
        candidates, part, settings.groups, bench.types, schedule.seed
    )
    identifier.save(draft.folder)
    save_file(accepted._asdict(), draft.folder / "accepted.safetensors")
    _write_accepted(draft.folder / "accepted.parquet", this.number, augmented)

    generator = generator_of(this.last_generator, to_train=True)
    history = teach(draft, materials, generator, [*bench.splits["train"], *augmented], schedule)
    save_beliefs(draft, materials, {"dev": bench.splits["dev"]})
    figures = {
        "accepted": len(accepted.types),
        "g_identification_f1": history[-1]["identification_f1"],
        **identifier.quality(materials.labelled("dev", draft, settings), settings.groups, bench.types),
    }
    draft.metrics = on_dev(figures, this.number)


def _write_accepted(path: Path, number: int, augmented: list[Passage]) -> None:
    rows = [
        (number, passage.id, passage.text[start:end], kind, start, end, score, passage.text)
        for passage in augmented
        for start, end, kind, score in passage.spans
    ]
    records = [dict(zip(_ACCEPTED.names, row, strict=True)) for row in rows]
    pq.write_table(pa.Table.from_pylist(records, _ACCEPTED), path, compression="zstd")
