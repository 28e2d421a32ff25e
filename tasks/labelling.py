"""From a corpus's texts to its labels, and from both to a build."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import cast

import pyarrow.parquet as pq
from prefect import runtime

from kpipe.corpus.assembly import LabelFile, assemble
from kpipe.corpus.database import text_database
from kpipe.corpus.drops import Drop, Drops, drops_as_rows, drops_from_rows
from kpipe.corpus.shards import Coverage, Shard
from kpipe.extraction.scorer import SCORER_FILE
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.languages.identification import name_of
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.files import DamagedFileError
from kpipe.storage.store import Store
from kpipe.system.progress import progress
from kpipe.tasks.labellers import Labellers
from kpipe.tasks.stages import InputFile, for_lineage_only, keyed_fields, stage
from kpipe.tasks.workers import Workers

LABELS_VERSION = 3
# About ten seconds of work: enough to hide a task's cost, and little to lose in a crash.
_SHARD_CHARACTERS = {"salience": 400_000, "cosine": 100_000}
_GPU_SHARD_CHARACTERS = 16_000_000


@stage("labels", version=LABELS_VERSION)
def label_shard(
    draft: Draft, origin: list[Artifact], shard: Shard, labeller: LabellerSpec, split: bool
) -> None:
    """Label one shard's texts. `origin` is their source, and `split` cuts each into sentences."""
    from kpipe.labelling.labeller import Labels
    from kpipe.labelling.table import to_table

    model = load_labeller(labeller)
    labelled = cast(Iterator[Labels], model.rankings(shard.texts.to_pylist(), shard.titles.to_pylist()))
    tables = ((to_table(labels, split=split), len(labels.phrases.words.texts)) for labels in labelled)
    pq.write_table(shard.with_hashes(tables), draft.folder / "labels.parquet", compression="zstd")
    draft.counts["texts"] = len(shard.texts)
    draft.environment |= asdict(model.encoder.hardware)


@stage("build", version=4)
def assemble_build(draft: Draft, texts: Artifact, shards: list[Artifact], labellers: Labellers) -> None:
    """Join a corpus's texts to the shards that hold their labels, and index its terms."""
    draft.counts = assemble(
        texts.files(),
        [LabelFile(shard.key, shard.manifest.labeller.language, _label_file(shard)) for shard in shards],
        split=_is_split(texts),
        languages=labellers.languages_file,
        folder=draft.folder,
        scratch=draft.scratch,
    )
    for spec in labellers.specs:
        if scorer := spec.scorer():  # for its taggers, whichever kpipe trains them
            scorer.save(draft.folder / scorer_file(spec.language, labellers.labeller.language))
    unread = Drops({Drop("document", "other_language", code): n for code, n in labellers.unread().items()})
    draft.drops = drops_as_rows(drops_from_rows(texts.manifest.drops) + unread)
    for key in ("device", "precision"):  # shards may come from unlike machines
        draft.environment[key] = ", ".join(sorted({shard.manifest.environment[key] for shard in shards}))


def scorer_file(language: str, main_language: str) -> str:
    """The name of the file in which a build keeps the scorer of one of its languages."""
    return SCORER_FILE if language == main_language else f"{language}-{SCORER_FILE}"


def label_texts(
    pool: Workers, texts: Artifact, origin: Sequence[InputFile | Artifact], labellers: Labellers
) -> list[Artifact]:
    """The shards that cover the texts: those of earlier runs, then new ones for what they lack.

    Args:
        pool: Where to label.
        texts: A corpus's documents or sentences.
        origin: The outside files that they came from, for the lineage.
        labellers: What to label with. Only their own shards are reused.
    """
    sources = [for_lineage_only(source) for source in origin]
    shards = [
        shard
        for labeller in labellers.specs
        for shard in _label_language(pool, texts, sources, labeller, labellers.languages_file)
    ]
    return sorted(shards, key=lambda shard: shard.key)  # so that a rebuilt shard gives the same build


def _label_language(
    pool: Workers, texts: Artifact, sources: list[Artifact], labeller: LabellerSpec, languages: Path | None
) -> list[Artifact]:
    store, split = Store(texts.root), _is_split(texts)
    earlier = _shards_by(store, labeller, split)
    with text_database(texts.files(), store.work_folder(runtime.flow_run.id)) as database:
        if languages:
            database.keep_language(languages, labeller.language)
        coverage = Coverage(database, list(map(_label_file, earlier)))
        shards = [earlier[i] for i in coverage.files_used()]
        cpu_size = _SHARD_CHARACTERS.get(labeller.method, _SHARD_CHARACTERS["salience"])
        size = cpu_size if labeller.on_cpu else _GPU_SHARD_CHARACTERS
        arguments = ((sources, shard, labeller, split) for shard in coverage.missing_shards(size))
        total, unit = coverage.n_covered + coverage.n_missing, "documents" if split else "sentences"
        with progress(f"Labelling {name_of(labeller.language)}", total, unit, coverage.n_covered) as bar:
            for shard in pool.map(label_shard, arguments):
                shards.append(shard)
                bar.update(shard.manifest.n_texts)
    return shards


def _shards_by(store: Store, labeller: LabellerSpec, split: bool) -> list[Artifact]:
    """The store's whole shards by this labeller, oldest first. They are kept until this run completes."""
    wanted = (LABELS_VERSION, keyed_fields(labeller), split)
    found = []
    for shard in store.artifacts("labels"):
        with suppress(DamagedFileError):  # freed meanwhile, or damaged
            parameters = shard.manifest.parameters
            if (shard.manifest.version, parameters["labeller"], parameters["split"]) == wanted:
                found.append(shard)
    store.pin(runtime.flow_run.id, [shard.key for shard in found])
    return sorted(filter(Artifact.is_whole, found), key=lambda shard: shard.manifest.created_at)


def _is_split(texts: Artifact) -> bool:
    """A document is labelled whole and then split into sentences; a sentence is labelled alone."""
    return texts.kind == "documents"


def _label_file(shard: Artifact) -> Path:
    return shard.folder / "labels.parquet"
