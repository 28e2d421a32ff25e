"""Fit the English scorers that kpipe ships, and measure them on dev. It reads no test set.

python -m benchmarks.default_scorer DATA [--left-out FOLDER]
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from benchmarks import gold_sets
from benchmarks.measuring import Table
from kpipe.display.tables import print_records
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import Encoder
from kpipe.encoding.hardware import Hardware
from kpipe.encoding.known import known_settings
from kpipe.encoding.networks import read_heads
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.scorer import Scorer
from kpipe.fitting.batches import Document, documents_of
from kpipe.fitting.examples import Examples, rank_examples, read_examples
from kpipe.fitting.network import ScorerNetwork, Sizes
from kpipe.fitting.scores import calibrated, f1_at, f1_of_labels, returnable
from kpipe.fitting.training import GoldSet, draw_batch, train_scorer
from kpipe.labelling.salience import SalienceLabeller
from kpipe.languages import ENGLISH, Language
from kpipe.text.arrays import Bools, Floats
from kpipe.training.schedule import Schedule

Sets = dict[str, list[Examples]]

# Of the words that training reads. DUC has no training split, so its 58 dev articles serve.
SHARES = {"Inspec": 1.1, "DUC": 1.3, "ACM": 1.9, "theses": 1.0, "questions": 0.3, "papers": 0.5, "links": 0.6}
SHARES |= {"Inspec excerpts": 0.2, "ACM excerpts": 0.3, "theses excerpts": 0.1}
# Editors' links say best where a term begins and ends.
CUT_COSTS = dict.fromkeys(SHARES, 0.5) | {"links": 8.0}
N_STEPS = 2600
SCHEDULE = Schedule(epochs=1, patience=1, learning_rate=4e-3, weight_decay=0.1, batch_words=4000)
_SMOOTHING = 0.4
_THRESHOLDS = np.arange(6, 42, 2) / 100


def load_reader(language: Language = ENGLISH) -> tuple[SalienceLabeller, str]:
    """`salience` with a scorer that has no numbers yet, and its heads."""
    checkpoint = Checkpoint.find(language.encoders["salience"])
    heads = known_settings(checkpoint.folder).heads or ""
    encoder = Encoder(checkpoint, Hardware.detect())
    return SalienceLabeller(encoder, read_heads(heads), scorer=Scorer(weights={}, threshold=0)), heads


def read_sets(reader: SalienceLabeller, sets: dict[str, list[gold_sets.Example]]) -> Sets:
    """Encode each set once."""
    return {name: read_examples(reader, *zip(*rows, strict=True), name) for name, rows in sets.items()}


def training_sets(data: Path) -> dict[str, list[gold_sets.Example]]:
    """All that the scorers learn from."""
    sizes = {"Inspec": None, "ACM": 10_000, "theses": None, "questions": 2000}
    tables = {name: gold_sets.table(data, name, "train", size) for name, size in sizes.items()}
    return (
        tables
        | {
            "Inspec excerpts": gold_sets.excerpts(2 * tables["Inspec"]),
            "ACM excerpts": gold_sets.excerpts(tables["ACM"][:3000]),
            "theses excerpts": gold_sets.excerpts(tables["theses"]),
            "DUC": gold_sets.table(data, "DUC", "dev"),
            "papers": [  # a few whole, and the start of the rest
                (text if i % 6 == 0 else text[:8000], gold)
                for i, (text, gold) in enumerate(gold_sets.papers(data, "train"))
            ],
            "links": gold_sets.linked_passages(data, "train"),
        }
    )


def dev_sets(data: Path) -> dict[str, list[gold_sets.Example]]:
    """What the threshold is chosen on."""
    tables = {name: gold_sets.table(data, name, "dev") for name in ("Inspec", "ACM", "theses", "questions")}
    return tables | {"links": gold_sets.linked_passages(data, "dev")}


def fit(reader: SalienceLabeller, heads: str, training: Sets, sizes: Sizes) -> Scorer:
    """A scorer, with a threshold still to be chosen."""
    sets = [
        GoldSet(
            smoothed(examples) if name == "DUC" else documents_of(examples, CUT_COSTS[name]),
            SHARES[name],
        )
        for name, examples in training.items()
    ]
    return fit_sets(reader, heads, sets, sizes, N_STEPS)


def fit_sets(reader: SalienceLabeller, heads: str, sets: list[GoldSet], sizes: Sizes, n_steps: int) -> Scorer:
    """`fit`, for sets that have their shares."""
    torch.manual_seed(SCHEDULE.seed)
    network = ScorerNetwork(draw_batch(sets, 100_000), reader.encoder.network.embeddings, sizes)
    scorer = Scorer(weights=train_scorer(network, sets, n_steps, SCHEDULE), threshold=0)
    return replace(scorer, encoder=reader.encoder.weights_id, heads=heads) if sizes.n_signals else scorer


def smoothed(examples: list[Examples]) -> list[Document]:
    """Texts that are read many times each: their labels are mixed with a linear fit's, as a smoothing."""
    documents = documents_of(examples, CUT_COSTS["DUC"])
    table = np.vstack([document.table for document in documents]).astype(np.float32)
    linear = LogisticRegression(C=0.02, max_iter=1000)
    linear.fit(table, np.concatenate([document.targets for document in documents]))
    return [
        document._replace(
            targets=(1 - _SMOOTHING) * document.targets
            + _SMOOTHING * linear.predict_proba(document.table)[:, 1],
            teaches_spelling=False,
        )
        for document in documents
    ]


def rank_sets(reader: SalienceLabeller, scorer: Scorer, sets: Sets) -> dict[str, list[Ranking]]:
    """What the scorer gives on each set."""
    embeddings = reader.encoder.network.embeddings
    return {name: list(rank_examples(scorer, examples, embeddings)) for name, examples in sets.items()}


def gold_of(examples: list[Examples]) -> list[list[str]]:
    """Each text's gold keyphrases."""
    return [phrases for chunk in examples for phrases in chunk.gold]


def best_threshold(rankings: dict[str, list[Ranking]], dev: Sets) -> float:
    """The one whose labels have the best mean F1 over the sets."""
    return max(
        _THRESHOLDS.tolist(),
        key=lambda threshold: sum(
            f1_of_labels(threshold, rankings[name], gold_of(dev[name])) for name in dev
        ),
    )


def scores(rankings: dict[str, list[Ranking]], sets: Sets, threshold: float) -> Table:
    """A row for each set, in percent."""
    return [
        {
            "set": name,
            **{f"F1@{k}": 100 * f1_at(k, rankings[name], gold_of(examples)) for k in (5, 10)},
            "F1 of the labels": 100 * f1_of_labels(threshold, rankings[name], gold_of(examples)),
        }
        for name, examples in sets.items()
    ]


def scored_phrases(rankings: dict[str, list[Ranking]], sets: Sets) -> tuple[Floats, Bools]:
    """The scores of all the sets' phrases that can be returned, and which are gold."""
    return returnable([r for name in sets for r in rankings[name]], [c for name in sets for c in sets[name]])


def calibration(rankings: dict[str, list[Ranking]], sets: Sets) -> Table:
    """Of the phrases that can be returned, by their scores, the share that is gold."""
    all_said, all_gold = scored_phrases(rankings, sets)
    bands = np.digitize(all_said, [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    return [
        {"phrases": int(own.sum()), "mean score": all_said[own].mean(), "share gold": all_gold[own].mean()}
        for own in (bands == band for band in np.unique(bands))
    ]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--left-out", type=click.Path(path_type=Path), help="Also write here a scorer without each set."
)
def main(data: Path, left_out: Path | None) -> None:
    reader, heads = load_reader()
    training, dev = read_sets(reader, training_sets(data)), read_sets(reader, dev_sets(data))
    for path, sizes in zip(ENGLISH.scorers, (Sizes(), Sizes(n_signals=0)), strict=True):
        finish(reader, fit(reader, heads, training, sizes), dev, path)
    if left_out:
        left_out.mkdir(parents=True, exist_ok=True)
        for name in gold_sets.TABLES:
            scorer = fit(reader, heads, _without(name, training), Sizes())
            finish(reader, scorer, _without(name, dev), left_out / f"{name}.safetensors")


def finish(reader: SalienceLabeller, scorer: Scorer, dev: Sets, path: Path) -> None:
    """Calibrate a scorer and choose its threshold on dev, save it, and show how it does there."""
    scorer = calibrated(scorer, *scored_phrases(rank_sets(reader, scorer, dev), dev))
    rankings = rank_sets(reader, scorer, dev)
    threshold = best_threshold(rankings, dev)
    replace(scorer, threshold=threshold).save(path)
    click.echo(f"\n{path.name}, with the threshold {threshold}, on dev:")
    print_records(scores(rankings, dev, threshold))
    print_records(calibration(rankings, dev))


def _without(left_out: str, sets: Sets) -> Sets:
    return {name: examples for name, examples in sets.items() if not name.startswith(left_out)}


if __name__ == "__main__":
    main()
