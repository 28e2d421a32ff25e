"""Scoring models on datasets, and calibrating an encoder's heads on one."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file, save_file

from kpipe.documents.formats import without_compression
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.selection import Selection
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.languages import ENGLISH, LANGUAGES, Language, find_language
from kpipe.metrics.at_k import N_PREDICTIONS, counts_at_k, scores_at_k
from kpipe.metrics.datasets import Dataset, dataset_name
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.system.paths import expand
from kpipe.system.progress import counted
from kpipe.tasks.contenders import Contender, encoder_label
from kpipe.tasks.labelling import LABELS_VERSION
from kpipe.tasks.stages import InputFile, stage, step
from kpipe.text.arrays import Ints

if TYPE_CHECKING:
    from kpipe.encoding.encoder import Encoder
    from kpipe.extraction.extractor import Extractor

_COUNTS_FILE = "counts.safetensors"


@dataclass(frozen=True)
class CosineJudge:
    """The encoder of the paper's cosine measure, with all that its vectors depend on."""

    revision: str
    precision: str
    analysis: str
    name: str = field(compare=False)


@step
def find_cosine_judge(encoder: str) -> CosineJudge:
    """Look up an encoder by its name or folder, downloading it if need be."""
    from kpipe.encoding.hardware import Hardware

    checkpoint, precision = Checkpoint.find(encoder), Hardware.detect().precision
    return CosineJudge(checkpoint.revision, precision, analysis_fingerprint(ENGLISH), checkpoint.name)


@step
def find_datasets(sources: list[str], text_column: str | None) -> dict[str, InputFile]:
    """The datasets by the names that their scores get. Each is read, so that a bad one fails early.

    Args:
        sources: Files, patterns, URLs, or folders of `.jsonl` files or of saved Hugging Face datasets.
        text_column: The column with the text, if it has no usual name.

    Raises:
        InputError: If a file holds no texts with keyphrases, or two would get the same name.
    """
    paths = [path for source in sources for path in expand(source, _is_dataset, ".jsonl file")]
    datasets = {_checked_name(path, text_column): InputFile.of(path) for path in paths}
    if len(datasets) < len({path.resolve() for path in paths}):
        raise InputError(
            "Two datasets have the same folder and file name, so their scores could not be told apart."
        )
    return datasets


def find_dataset(source: str, text_column: str | None = None) -> tuple[str, InputFile]:
    """As `find_datasets`, for a source that must hold just one: its name and its file."""
    found = find_datasets([source], text_column)
    if len(found) > 1:
        raise InputError(f"{source} holds {len(found)} datasets. Give one of them.")
    return found.popitem()


@stage("reference", version=2)
def embed_texts(
    draft: Draft, dataset: InputFile, name: str, text_column: str | None, judge: CosineJudge, n_texts: int
) -> None:
    """Prepare the paper's cosine measure: embed `n_texts` of the texts, and measure their gold phrases."""
    from kpipe.metrics.similarity import embed, similarity

    whole = Dataset.read(dataset.path, text_column)
    sample = whole.take(whole.sample(n_texts))
    vectors = embed(_load_judge(judge), sample.texts)
    save_file({"texts": vectors}, draft.folder / "vectors.safetensors")
    draft.metrics = stored_metrics([similarity(name, _load_judge(judge), vectors, sample.keyphrases)], "gold")


@stage("evaluation", version=4)
def score_model(
    draft: Draft,
    dataset: InputFile,
    name: str,
    text_column: str | None,
    model: Contender,
    stored: list[Artifact],
    reference: Artifact | None,
) -> None:
    """Score one model's phrases against one dataset's gold keyphrases.

    Args:
        draft: Gets the scores, and what `counts_by_text` reads.
        dataset: The file with texts and keyphrases.
        name: What the scores call the dataset.
        text_column: The column with the text, if it has no usual name.
        model: The model.
        stored: `model.stored`, which as an argument of its own enters the key and the lineage.
        reference: What `embed_texts` made, if the paper's cosine measure is wanted.
    """
    gold = Dataset.read(dataset.path, text_column)
    predicted, languages = _predict(model.load(), gold, f"{model.name} on {name}")
    metrics = scores_at_k(name, predicted, gold.keyphrases, languages)
    save_file({"at_10": counts_at_k(predicted, gold.keyphrases, 10, languages)}, draft.folder / _COUNTS_FILE)
    if reference:
        from kpipe.metrics.similarity import similarity

        judge = _load_judge(reference.manifest.argument("judge", CosineJudge))
        top_ten = [predicted[i][:10] for i in gold.sample(reference.manifest.argument("n_texts", int))]
        metrics.append(similarity(name, judge, load_file(reference.files()[0])["texts"], top_ten))
    draft.metrics = stored_metrics(metrics, model.name)


def counts_by_text(evaluation: Artifact) -> Ints:
    """What an evaluation's F1@10 was computed from, as `counts_at_k` gives it."""
    return load_file(evaluation.folder / _COUNTS_FILE)["at_10"]


@stage("calibration", version=3)
def choose_best_heads(
    draft: Draft,
    dataset: InputFile,
    name: str,
    labeller: LabellerSpec,
    n_layers: int | None,
    labels_version: int = LABELS_VERSION,
) -> None:
    """Write the best heads of the first `n_layers` to `heads.txt`, with the scores before and after.

    `labels_version` is there for the key, so that the heads are chosen again when scoring changes.
    """
    from kpipe.labelling.calibration import choose_heads
    from kpipe.labelling.salience import SalienceLabeller

    gold, before = Dataset.read(dataset.path), load_labeller(labeller)
    heads = choose_heads(before, gold, n_layers)
    written = ",".join(f"{layer}.{head}" for layer, head in heads)
    (draft.folder / "heads.txt").write_text(written)
    after = SalienceLabeller(before.encoder, heads, labeller.pipeline, before.language)
    for model, shown in ((before, labeller.heads or "default"), (after, written)):
        predicted, languages = _predict(model, gold, f"Heads {shown}")
        metrics = scores_at_k(name, predicted, gold.keyphrases, languages)
        draft.metrics += stored_metrics(metrics, f"salience ({encoder_label(labeller)}, heads {shown})")


def _predict(model: "Extractor", dataset: Dataset, what: str) -> tuple[list[list[str]], list[Language]]:
    """Each text's phrases, and the language by whose stems they are compared with the gold."""
    stream = model.stream(dataset.texts, Selection(N_PREDICTIONS))
    predicted, languages = [], []
    for found in counted(stream, what, "texts", len(dataset.texts)):
        predicted.append([keyphrase.text for keyphrase in found])
        languages.append(find_language(found.language) if found.language in LANGUAGES else ENGLISH)
    return predicted, languages


@lru_cache(maxsize=1)
def _load_judge(spec: CosineJudge) -> "Encoder":
    from kpipe.encoding.encoder import Encoder
    from kpipe.encoding.hardware import Hardware

    return Encoder(Checkpoint.find(spec.name), Hardware.detect())


def _is_dataset(path: Path) -> bool:
    return without_compression(path).suffix == ".jsonl" or path.match("data-*-of-*.arrow")


def _checked_name(path: Path, text_column: str | None) -> str:
    """Another column of a file is another dataset, whose scores must not replace the usual column's."""
    texts = Dataset.read(path, text_column).texts
    if text_column is None:
        return dataset_name(path)
    with suppress(InputError):
        if Dataset.read(path).texts == texts:
            return dataset_name(path)
    return f"{dataset_name(path)} ({text_column})"
