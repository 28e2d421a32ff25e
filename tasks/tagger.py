"""From labelled corpora to a tagger."""

import pyarrow.parquet as pq

from kpipe.corpus.splits import split_corpora
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.tagger.corpus import COLUMNS, Corpus
from kpipe.tasks.pretrained import EncoderSpec
from kpipe.tasks.stages import stage

EPOCHS = 8


def teacher_of(builds: list[Artifact]) -> str:
    """The encoder that labelled the builds. Weights from different methods are on different scales."""
    if len(methods := {build.manifest.labeller.method for build in builds}) > 1:
        raise InputError(
            f"The corpora have different labellers ({', '.join(sorted(methods))}): use one for all."
        )
    return builds[0].manifest.labeller.encoder


@stage("tagger", version=2)
def teach_tagger(draft: Draft, builds: list[Artifact], encoder: EncoderSpec, epochs: int, seed: int) -> None:
    from kpipe.encoding.hardware import Hardware
    from kpipe.encoding.vectors import piece_vectors
    from kpipe.tagger.fitting import fit_tagger

    corpora = [build.files("sentences-*") for build in builds]
    files = [file for of_build in corpora for file in of_build]
    batches = (batch for file in files for batch in pq.ParquetFile(file).iter_batches(columns=COLUMNS))
    corpus = Corpus.read(batches, split_corpora(corpora))
    tokenizer, vectors = piece_vectors(Checkpoint.find(encoder.name))
    device = Hardware.detect().device
    tagger, metrics = fit_tagger(
        corpus,
        vectors,
        tokenizer,
        epochs=epochs,
        seed=seed,
        device=device,
        checkpoint=draft.scratch / "checkpoint.safetensors",
    )
    tagger.save(draft.folder)
    draft.metrics = stored_metrics(metrics)
    draft.counts = {"sentences": len(corpus.splits), "words": len(corpus.form_ids)}
    draft.environment |= {"device": device, "precision": "float32"}
