"""What `kpipe.fit` gains on each test set, by the number of training documents.

python -m benchmarks.learning_curve DATA [--left-out FOLDER] [--most N]
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from benchmarks import gold_sets
from kpipe.display.tables import print_records
from kpipe.extraction.scorer import Scorer
from kpipe.fitting.collection import fit_collection
from kpipe.fitting.examples import rank_examples, read_examples
from kpipe.fitting.scores import scores_of
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.metrics.datasets import Dataset
from kpipe.system.hashing import hash_file

_SIZES = {"ACM": (1000, 20_000), "theses": (900,), "questions": (1000,), "Inspec": (1000,), "DUC": ()}
_N_SAMPLES = 3  # at each small size
_POOL = 900  # small samples come from so many documents, and the rest of them are the unlabelled ones


def training_samples(data: Path, name: str) -> Iterator[tuple[list[gold_sets.Example], list[str]]]:
    """The documents with gold and the unlabelled texts of each fit."""
    if not _SIZES[name]:  # DUC has no training split
        return
    rows = gold_sets.table(data, name, "train")
    for size, with_unlabelled in ((10, False), (50, False), (50, True)):
        for seed in range(_N_SAMPLES):
            pool = random.Random(seed).sample(rows[:_POOL], _POOL)
            yield pool[:size], [text for text, _ in pool[size:]] if with_unlabelled else []
    for size in _SIZES[name]:
        yield rows[:size], []


def curve(data: Path, name: str, spec: LabellerSpec, most: int) -> Iterator[dict[str, object]]:
    """A row for the labeller itself, and one for each fit that starts from it."""
    base = load_labeller(spec)
    texts, gold = zip(*gold_sets.table(data, name, "test"), strict=True)
    test = read_examples(base, texts, gold, name)

    def row(scorer: Scorer, n_documents: int, n_unlabelled: int) -> dict[str, object]:
        scores = scores_of(
            list(rank_examples(scorer, test, base.encoder.network.embeddings)), gold, scorer.threshold
        )
        sizes = {"set": name, "documents": n_documents, "unlabelled": n_unlabelled}
        return sizes | {key: 100 * value for key, value in scores.items()}

    yield row(base.scorer, 0, 0)
    for rows, unlabelled in training_samples(data, name):
        if len(rows) <= most:
            fitted = fit_collection(spec, Dataset(*map(list, zip(*rows, strict=True))), unlabelled, seed=0)
            yield row(fitted.scorer, len(rows), len(unlabelled))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--left-out",
    type=click.Path(exists=True, path_type=Path),
    help="Start from the scorers that benchmarks.default_scorer wrote here, not from the one that ships.",
)
@click.option("--most", default=20_000, help="Leave out fits on more documents than this.")
def main(data: Path, left_out: Path | None, most: int) -> None:
    for name in _SIZES:
        spec = LabellerSpec.resolve("salience")
        if left_out:
            file = left_out / f"{name}.safetensors"
            spec = replace(spec, scorer_file=file, scorer_hash=hash_file(file))
        print_records(list(curve(data, name, spec, most)))


if __name__ == "__main__":
    main()
