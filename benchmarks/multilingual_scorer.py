"""Fit the scorers of the languages other than English, and measure them on dev. It reads no test set.

python -m benchmarks.multilingual_scorer DATA
"""

from pathlib import Path

import click

from benchmarks import gold_sets
from benchmarks.default_scorer import Sets, finish, fit_sets, load_reader, smoothed
from kpipe.encoding.networks import read_heads
from kpipe.fitting.batches import documents_of
from kpipe.fitting.examples import read_examples
from kpipe.fitting.network import Sizes
from kpipe.fitting.training import GoldSet
from kpipe.labelling.salience import SalienceLabeller
from kpipe.languages import find_language

Rows = dict[str, list[gold_sets.Example]]  # by names that begin with the code of their language

# Of the words that training reads.
SHARES = {"fr-theses": 2.0, "fr-excerpts": 0.2, "zh-abstracts": 1.2, "it-links": 0.4, "ja-links": 0.4}
SHARES |= {"en-Inspec": 0.4, "en-ACM": 0.7, "en-DUC": 0.7}
CUT_COSTS = dict.fromkeys(SHARES, 0.5) | {"it-links": 4.0, "ja-links": 4.0}
N_STEPS = 1200
_N_CHINESE_TO_FIT = 800  # it has no training split, so most of dev serves


def training_sets(data: Path) -> Rows:
    """All that the scorers learn from. English lends the styles of which no other language has gold."""
    french = gold_sets.table(data, "fr-theses", "train")
    return {
        "fr-theses": french,
        "fr-excerpts": gold_sets.excerpts(french[:400]),
        "zh-abstracts": gold_sets.table(data, "zh-abstracts", "dev")[:_N_CHINESE_TO_FIT],
        "en-Inspec": gold_sets.table(data, "Inspec", "train", 300),
        "en-ACM": gold_sets.table(data, "ACM", "train", 500),
        "en-DUC": gold_sets.table(data, "DUC", "dev"),
        "it-links": gold_sets.linked_passages(data, "train", "it")[::6],
        "ja-links": gold_sets.linked_passages(data, "train", "ja")[::8],
    }


def dev_sets(data: Path) -> Rows:
    """What the threshold is chosen on."""
    return {
        "fr-theses": gold_sets.table(data, "fr-theses", "dev"),
        "zh-abstracts": gold_sets.table(data, "zh-abstracts", "dev")[_N_CHINESE_TO_FIT:],
        "it-links": gold_sets.linked_passages(data, "dev", "it")[::8],
        "ja-links": gold_sets.linked_passages(data, "dev", "ja")[::12],
    }


def read_sets(reader: SalienceLabeller, heads: str, sets: Rows) -> Sets:
    """Encode each set once, in its own language."""
    return {
        name: read_examples(
            SalienceLabeller(
                reader.encoder, read_heads(heads), language=find_language(name[:2]), scorer=reader.scorer
            ),
            *zip(*rows, strict=True),
            name,
        )
        for name, rows in sets.items()
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    french = find_language("fr")  # whose encoder and scorers the others share
    reader, heads = load_reader(french)
    training, dev = (read_sets(reader, heads, sets(data)) for sets in (training_sets, dev_sets))
    sets = [
        GoldSet(
            smoothed(examples) if name == "en-DUC" else documents_of(examples, CUT_COSTS[name]), SHARES[name]
        )
        for name, examples in training.items()
    ]
    for path, sizes in zip(french.scorers, (Sizes(), Sizes(n_signals=0)), strict=True):
        finish(reader, fit_sets(reader, heads, sets, sizes, N_STEPS), dev, path)


if __name__ == "__main__":
    main()
