"""Scoring models on datasets, and calibrating an encoder's heads on one."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors.numpy import load_file, save_file

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.extraction.registry import BASELINES, LABELLERS, load_model
from kpipe.extraction.selection import Selection
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.metrics.at_k import N_PREDICTIONS, scores_at_k
from kpipe.metrics.datasets import Dataset, dataset_name
from kpipe.metrics.records import Metric
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.lookup import find_model
from kpipe.storage.manifests import StoredMetric, stored_metrics
from kpipe.system.hashing import hash_folder
from kpipe.system.paths import expand
from kpipe.system.progress import counted
from kpipe.tasks.pretrained import EncoderSpec, find_pipeline
from kpipe.tasks.stages import InputFile, keyed_fields, stage, step

if TYPE_CHECKING:
    from kpipe.encoding.encoder import Encoder
    from kpipe.extraction.extractor import Extractor


@dataclass(frozen=True)
class Contender:
    """A model under its name, with what its phrases depend on."""

    name: str
    identity: Any
    source: str | Path | LabellerSpec = field(compare=False, repr=False)
    stored: list[Artifact] = field(compare=False, repr=False, default_factory=list)


@step
def find_datasets(sources: list[str], text_column: str | None) -> dict[str, InputFile]:
    """Each is read once here, so that a bad one is refused before any model loads."""
    paths = [
        path for source in sources for path in expand(source, lambda p: p.suffix == ".jsonl", ".jsonl file")
    ]
    datasets = {dataset_name(path): InputFile.of(path) for path in paths}
    if len(datasets) < len({path.resolve() for path in paths}):
        raise InputError(
            "Two datasets have the same folder and file name, so their scores could not be told apart."
        )
    for path in paths:
        Dataset.read(path, text_column)
    return datasets


def find_dataset(source: str) -> tuple[str, InputFile]:
    if len(found := find_datasets([source], None)) > 1:
        raise InputError(f"{source} holds {len(found)} datasets. Give one of them.")
    return found.popitem()


@step
def find_contenders(models: list[str], encoder: str | None, heads: str | None) -> list[Contender]:
    def contender(name: str, found: str | Path | Artifact) -> Contender:
        if isinstance(found, Artifact):
            return Contender(name, found.key, found.folder, [found])
        if isinstance(found, Path):
            return Contender(name, hash_folder(found), found)
        if found in LABELLERS:
            spec = LabellerSpec.resolve(found, encoder, heads if found == "salience" else None)
            return Contender(f"{name} ({Path(encoder).name})" if encoder else name, keyed_fields(spec), spec)
        return Contender(name, find_pipeline().pipeline_revision, found)

    found = {name: find_model(name) for name in [*models, next(iter(BASELINES))]}
    return [contender(*named) for named in found.items()]


@stage("reference", version=1)
def embed_texts(
    draft: Draft, dataset: InputFile, name: str, text_column: str | None, judge: EncoderSpec, n_texts: int
) -> None:
    """The vectors of a sample of the texts, and the paper's measure for their gold phrases."""
    from kpipe.metrics.similarity import embed, similarity

    whole = Dataset.read(dataset.path, text_column)
    sample = whole.take(whole.sample(n_texts))
    vectors = embed(_judge(judge), sample.texts)
    save_file({"texts": vectors}, draft.folder / "vectors.safetensors")
    draft.metrics = _rows("gold", [similarity(name, _judge(judge), vectors, sample.keyphrases)])


@stage("evaluation", version=2)
def score_model(
    draft: Draft,
    dataset: InputFile,
    name: str,
    text_column: str | None,
    model: Contender,
    stored: list[Artifact],
    reference: Artifact | None,
) -> None:
    gold = Dataset.read(dataset.path, text_column)
    predicted = _predict(_load(model), gold, f"{model.name} on {name}")
    metrics = scores_at_k(name, predicted, gold.keyphrases)
    if reference:
        from kpipe.metrics.similarity import similarity

        judge = _judge(reference.manifest.argument("judge", EncoderSpec))
        top_ten = [predicted[i][:10] for i in gold.sample(reference.manifest.argument("n_texts", int))]
        metrics.append(similarity(name, judge, load_file(reference.files()[0])["texts"], top_ten))
    draft.metrics = _rows(model.name, metrics)


@stage("calibration", version=2)
def choose_best_heads(
    draft: Draft, dataset: InputFile, name: str, labeller: LabellerSpec, n_layers: int | None
) -> None:
    from kpipe.labelling.calibration import choose_heads
    from kpipe.labelling.salience import SalienceLabeller

    gold, before = Dataset.read(dataset.path), load_labeller(labeller)
    heads = choose_heads(before, gold, n_layers)
    written = ",".join(f"{layer}.{head}" for layer, head in heads)
    (draft.folder / "heads.txt").write_text(written)
    after = SalienceLabeller(before.encoder, heads, labeller.pipeline)
    for model, shown in ((before, labeller.heads or "default"), (after, written)):
        metrics = scores_at_k(name, _predict(model, gold, f"Heads {shown}"), gold.keyphrases)
        draft.metrics += _rows(f"salience ({Path(labeller.encoder).name}, heads {shown})", metrics)


def _load(model: Contender) -> "Extractor":
    return load_labeller(model.source) if isinstance(model.source, LabellerSpec) else load_model(model.source)


def _predict(model: "Extractor", dataset: Dataset, what: str) -> list[list[str]]:
    found = counted(model.stream(dataset.texts, Selection(N_PREDICTIONS)), what, "texts", len(dataset.texts))
    return [[keyphrase.text for keyphrase in keyphrases] for keyphrases in found]


@lru_cache(maxsize=1)
def _judge(spec: EncoderSpec) -> "Encoder":
    from kpipe.encoding.encoder import Encoder
    from kpipe.encoding.hardware import Hardware

    return Encoder(Checkpoint.find(spec.name), Hardware.detect())


def _rows(model: str, metrics: list[Metric]) -> list[StoredMetric]:
    return stored_metrics(metrics, model)
