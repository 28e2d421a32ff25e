"""From gold keyphrases, and any unlabelled text, to a fitted labeller."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import pyarrow.parquet as pq

from kpipe.documents.reading import Columns
from kpipe.errors import InputError, unknown
from kpipe.labelling.spec import LabellerSpec
from kpipe.languages import AUTO
from kpipe.metrics.datasets import Dataset
from kpipe.metrics.records import Metric
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from kpipe.tasks.documents import find_documents, read_corpus
from kpipe.tasks.naming import find_builds
from kpipe.tasks.stages import InputFile, stage
from kpipe.text.titles import as_heading

HELD_OUT, HELD_OUT_BEFORE = "held out", "held out, before the fit"  # as the `metrics` view calls them


def find_unlabelled(corpus: str) -> Artifact:
    """The texts of a corpus of the store, or else of these files, which need no labelling first.

    Raises:
        InputError: If it is neither, or cannot be read.
    """
    known = Names(Store.open(), "corpus").all()
    if corpus in known:
        return find_builds([corpus])[0].inputs[0]
    if corpus.replace("-", "_").isidentifier() and not Path(corpus).exists():
        raise unknown("corpus", corpus, known, "Or give files.")
    files, origin = find_documents(corpus)
    return read_corpus(origin, files, Columns())


@stage("labeller", version=1)
def fit_labeller(
    draft: Draft,
    dataset: InputFile,
    text_column: str | None,
    unlabelled: list[Artifact],
    labeller: LabellerSpec,
    seed: int,
    language: str,
) -> None:
    """`kpipe.fit` on a dataset's file and the texts of corpora, starting from `labeller`.

    If the option `language` is `auto`, texts in another language than the labeller's are left out.
    """
    from kpipe.fitting.collection import fit_collection

    gold = Dataset.read(dataset.path, text_column)
    model = fit_collection(labeller, gold, _texts(unlabelled), seed, identifies_language=language == AUTO)
    model.save(draft.folder)
    summary = model.summary
    draft.counts = {
        "documents": summary.n_documents,
        "unlabelled": summary.n_unlabelled,
        "held_out": summary.n_held_out,
    }
    draft.metrics = stored_metrics(
        [
            *(Metric(HELD_OUT_BEFORE, *score) for score in summary.before.items()),
            *(Metric(HELD_OUT, *score) for score in summary.after.items()),
            Metric("gold", "share_in_texts", summary.gold_present),
        ]
    )
    draft.environment |= asdict(model.encoder.hardware)


def _texts(corpora: list[Artifact]) -> Iterator[str]:
    """Documents come under their titles, as they do when they are labelled."""
    for texts in corpora:
        if not texts.is_whole():
            raise InputError(f"{texts.describe_damage()}. Label that corpus again.")
        for file in texts.files("texts-*"):
            table = pq.ParquetFile(file).read(["title", "text"])
            for title, text in zip(*table.to_pydict().values(), strict=True):
                yield (as_heading(title, text) if texts.kind == "documents" else "") + text
