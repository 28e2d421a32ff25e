"""Dividing a user's gold into a share to fit a labeller on, and a share to score models on."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prefect import runtime

from kpipe.corpus.splits import is_held_out
from kpipe.documents.reading import Columns, read_documents
from kpipe.errors import InputError
from kpipe.metrics.datasets import Dataset
from kpipe.storage.artifacts import Artifact
from kpipe.storage.store import Store
from kpipe.system.writing import written_whole
from kpipe.tasks.contenders import find_contenders, trained_contender
from kpipe.tasks.evaluation import find_dataset, score_model
from kpipe.tasks.guard import Gold
from kpipe.tasks.stages import InputFile, step


@dataclass(frozen=True)
class SplitGold:
    """The two shares of a dataset, as files that last as long as the run.

    Attributes:
        for_fitting: About four fifths of the documents.
        held_out: The others, under the name of their scores. Empty if none of them has a keyphrase.
        n_held_out: How many those are.
    """

    for_fitting: InputFile
    held_out: Gold
    n_held_out: int


@step
def split_gold(source: str, text_column: str | None) -> SplitGold:
    """Split a dataset as corpora are split, by each text's hash.

    So a text stays on its side however the dataset grows, and no earlier labeller was fitted on a text
    that is held out today. Where the corpus holds that text too, its tagger does not learn from it either.

    Args:
        source: A table with texts and keyphrases.
        text_column: The corpus's column with the text. The dataset's is that, or has a usual name.

    Raises:
        InputError: If the source is not one table with texts and keyphrases.
    """
    name, dataset, column = _find(source, text_column)
    gold = Dataset.read(dataset.path, column)
    documents = read_documents({name: dataset.path}, Columns(column))  # whose texts lack the titles
    rows: dict[bool, list[int]] = {True: [], False: []}
    for row, document in enumerate(documents):
        rows[is_held_out(document.text)].append(row)
    folder, stem = Store.open().work_folder(runtime.flow_run.id), dataset.path.name.partition(".")[0]
    for_fitting = _write(gold.take(rows[False]), folder / f"{stem}.for-fitting.jsonl")
    held_out = gold.take(rows[True])
    if not any(held_out.keyphrases):
        return SplitGold(for_fitting, {}, 0)
    file = _write(held_out, folder / f"{stem}.held-out.jsonl")
    return SplitGold(for_fitting, {f"{name} (held out)": file}, len(held_out.texts))


def score_beside_baselines(
    models: dict[str, Artifact], gold: Gold, encoder: str | None, heads: str | None, language: str
) -> list[Artifact]:
    """Evaluate models by their names to be, and `salience` with these settings, and the no-model baseline."""
    if not gold:
        return []
    contenders = [trained_contender(name, model, language) for name, model in models.items()]
    contenders += find_contenders(["salience"], encoder, heads, language)
    return [
        score_model(dataset, name, None, model, model.stored, None)
        for name, dataset in gold.items()
        for model in contenders
    ]


def _find(source: str, text_column: str | None) -> tuple[str, InputFile, str | None]:
    if text_column:
        with suppress(InputError):
            return *find_dataset(source, text_column), text_column
    return *find_dataset(source), None


def _write(dataset: Dataset, path: Path) -> InputFile:
    with written_whole(path) as partial, partial.open("w", encoding="utf-8") as file:
        for text, keyphrases in zip(dataset.texts, dataset.keyphrases, strict=True):
            print(json.dumps({"text": text, "keyphrases": keyphrases}), file=file)
    return InputFile.of(path)
