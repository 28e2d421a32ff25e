"""The stages of a ScienceIE system: G, Q, each augmentation round, and C."""

import shutil
from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import load_file, save_file

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.model_folders import write_config
from kpipe.schedule import Schedule
from kpipe.scienceie.data import read_passages
from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.pretrained import EncoderSpec
from kpipe.tasks.stages import stage

if TYPE_CHECKING:
    from kpipe.scienceie.brat import Passage
    from kpipe.scienceie.generator import CandidateTagger
    from kpipe.scienceie.ranker import Labelled, Ranker
    from kpipe.scienceie.workbench import Workbench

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


@stage("generator", version=1)
def pretrain_generator(
    draft: Draft,
    corpus: Artifact,
    knowledge: Artifact,
    encoder: EncoderSpec | None,
    schedule: Schedule,
    fold: int,
    n_folds: int,
) -> None:
    """G without one fold, and its beliefs about that fold: as good as they will be on new text."""
    bench = _workbench(corpus, knowledge)
    training, held_out = bench.fold(fold, n_folds)
    generator = bench.new_generator(Checkpoint.find(encoder.name) if encoder else None, schedule.seed)
    _teach(draft, bench, generator, training, schedule, {"held-out": held_out, "dev": bench.splits["dev"]})


@stage("identifier", version=1)
def fit_identifier(
    draft: Draft,
    corpus: Artifact,
    knowledge: Artifact,
    folds: list[Artifact],
    settings: RankerSettings,
    seed: int,
) -> None:
    from kpipe.scienceie.identifier import Identifier
    from kpipe.scienceie.ranker import Examples

    bench = _workbench(corpus, knowledge)
    identifier = Identifier.fit(
        Examples.of(_held_out(bench, folds, settings), settings.groups, bench.types), seed
    )
    identifier.save(draft.folder)
    dev = _labelled(bench, folds[0], "dev", settings)
    draft.metrics += _steps(identifier.quality(dev, settings.groups, bench.types), 0)


@stage("round", version=1)
def augment(
    draft: Draft,
    corpus: Artifact,
    knowledge: Artifact,
    unlabelled: Artifact,
    last_generator: Artifact,
    last_identifier: Artifact,
    settings: RankerSettings,
    schedule: Schedule,
    number: int,
    n_rounds: int,
) -> None:
    """G proposes in one part of the unlabelled text, Q filters, and both learn from it."""
    from kpipe.scienceie.identifier import Identifier
    from kpipe.scienceie.system import load_generator

    bench, generator = _workbench(corpus, knowledge), load_generator(last_generator.folder / "generator")
    part = read_passages(unlabelled.files()[0])[number - 1 :: n_rounds]
    candidates = bench.propose(generator, part, settings.sources)
    augmented, accepted, identifier = Identifier.load(last_identifier.folder).filter(
        candidates, part, settings.groups, bench.types, schedule.seed
    )
    identifier.save(draft.folder)
    save_file(accepted._asdict(), draft.folder / "accepted.safetensors")
    rows = [
        (number, passage.id, passage.text[start:end], kind, start, end, score, passage.text)
        for passage in augmented
        for start, end, kind, score in passage.spans
    ]
    table = pa.Table.from_pylist([dict(zip(_ACCEPTED.names, row, strict=True)) for row in rows], _ACCEPTED)
    pq.write_table(table, draft.folder / "accepted.parquet", compression="zstd")
    dev = bench.splits["dev"]
    history = _teach(draft, bench, generator, [*bench.splits["train"], *augmented], schedule, {"dev": dev})
    quality = identifier.quality(_labelled(bench, draft, "dev", settings), settings.groups, bench.types)
    draft.metrics = _steps(
        {"accepted": len(rows), "g_identification_f1": history[-1]["identification_f1"], **quality}, number
    )


@stage("finished-generator", version=1)
def finish_generator(
    draft: Draft, corpus: Artifact, knowledge: Artifact, last_generator: Artifact, schedule: Schedule
) -> None:
    """G ends on all the real data."""
    from kpipe.scienceie.system import load_generator

    bench, generator = _workbench(corpus, knowledge), load_generator(last_generator.folder / "generator")
    readings = {split: bench.splits[split] for split in ("dev", "test") if bench.splits[split]}
    _teach(draft, bench, generator, bench.splits["train"], schedule, readings)


@stage("scienceie", version=1)
def fit_system(
    draft: Draft,
    corpus: Artifact,
    knowledge: Artifact,
    folds: list[Artifact],
    rounds: list[Artifact],
    generator: Artifact,
    settings: RankerSettings,
    seed: int,
) -> None:
    """C and the type classifier, in one folder with all else that extraction needs."""
    ranker = _fit_and_score(draft, _workbench(corpus, knowledge), folds, rounds, generator, settings, seed)
    draft.metrics += [metric for earlier in (*rounds, generator) for metric in earlier.manifest["metrics"]]
    (draft.folder / "ranker").mkdir()
    ranker.save(draft.folder / "ranker")
    shutil.copytree(generator.folder / "generator", draft.folder / "generator")
    shutil.copytree(
        knowledge.folder, draft.folder / "knowledge", ignore=shutil.ignore_patterns("manifest.json")
    )
    write_config(draft.folder, "scienceie", types=ranker.types)


@stage("evaluation", version=1)
def score_variant(
    draft: Draft,
    corpus: Artifact,
    knowledge: Artifact,
    folds: list[Artifact],
    rounds: list[Artifact],
    generator: Artifact,
    settings: RankerSettings,
    seed: int,
    name: str,
) -> None:
    """A row of the paper's tables: scored, and not kept as a model."""
    _fit_and_score(draft, _workbench(corpus, knowledge), folds, rounds, generator, settings, seed)
    draft.metrics = [metric | {"model": name} for metric in draft.metrics]


def _fit_and_score(
    draft: Draft,
    bench: "Workbench",
    folds: list[Artifact],
    rounds: list[Artifact],
    generator: Artifact,
    settings: RankerSettings,
    seed: int,
) -> "Ranker":
    from kpipe.scienceie.ranker import Examples, fit_ranker
    from kpipe.scienceie.workbench import recall_of

    held_out = _held_out(bench, folds, settings)
    accepted = [Examples(**load_file(file)) for done in rounds for file in done.files("accepted.safetensors")]
    splits = {
        split: _labelled(bench, generator, split, settings)
        for split in ("dev", "test")
        if bench.splits[split]
    }
    ranker = fit_ranker(held_out, accepted, splits["dev"], bench.types, settings, seed)
    scores = [
        metric for split, labelled in splits.items() for metric in bench.report(ranker, split, labelled)
    ]
    draft.metrics = list(map(asdict, recall_of(held_out) + scores))
    return ranker


def _teach(
    draft: Draft,
    bench: "Workbench",
    generator: "CandidateTagger",
    training: list["Passage"],
    schedule: Schedule,
    readings: dict[str, list["Passage"]],
) -> list[dict[str, float]]:
    """Train G, save it, and save its beliefs about each of the `readings`."""
    history = bench.teach(generator, training, schedule, draft.scratch / "checkpoint.safetensors")
    (draft.folder / "generator").mkdir()
    generator.save(draft.folder / "generator")
    for name, passages in readings.items():
        generator.believe(bench.analysis(passages)).save(draft.folder / f"{name}.safetensors")
    for epoch, scores in enumerate(history, 1):
        draft.metrics += _steps(
            {f"epoch_{name}": value for name, value in scores.items() if name != "score"}, epoch
        )
    draft.environment |= asdict(generator.hardware)
    return history


def _held_out(bench: "Workbench", folds: list[Artifact], settings: RankerSettings) -> list["Labelled"]:
    parts = [
        bench.fold(fold.manifest["parameters"]["fold"], fold.manifest["parameters"]["n_folds"])[1]
        for fold in folds
    ]
    return [
        bench.labelled(part, fold.folder / "held-out.safetensors", settings.sources)
        for part, fold in zip(parts, folds, strict=True)
    ]


def _labelled(
    bench: "Workbench", generator: Artifact | Draft, split: str, settings: RankerSettings
) -> "Labelled":
    return bench.labelled(bench.splits[split], generator.folder / f"{split}.safetensors", settings.sources)


def _steps(figures: dict[str, float], step: int) -> list[dict[str, Any]]:
    return [
        {"dataset": "dev", "metric": name, "value": value, "step": step} for name, value in figures.items()
    ]


@lru_cache(maxsize=1)
def _workbench(corpus: Artifact, knowledge: Artifact) -> "Workbench":
    from kpipe.scienceie.workbench import Workbench

    return Workbench(corpus.folder, knowledge.folder)
