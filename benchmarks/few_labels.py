"""What the augmentation rounds gain on ScienceIE's dev split, by the number of annotated paragraphs.

python -m benchmarks.few_labels DATA [--paragraphs 35] [--samples 3] [--words N]

Every step is kept in the store, so a run that is broken off goes on where it stopped.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kpipe.display.tables import print_records
from kpipe.flows.train_scienceie import train_scienceie
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.entries import find_files
from kpipe.scienceie.data.splits import read_splits
from kpipe.scienceie.data.unlabelled import read_unlabelled
from kpipe.scienceie.recipes import RECIPES, Recipe
from kpipe.tasks.server import prefect_api

_RECIPES = ("best", "fast")


def write_brat(folder: Path, passages: list[Passage]) -> None:
    folder.mkdir()
    for passage in passages:
        lines = [
            f"T{number}\t{span.type} {span.start} {span.end}\n"
            for number, span in enumerate(passage.spans, 1)
        ]
        (folder / f"{passage.id}.txt").write_bytes(passage.text.encode())
        (folder / f"{passage.id}.ann").write_text("".join(lines), "utf-8")


def shortened(recipe: Recipe, n_words: int) -> Recipe:
    """The recipe with at most so many words in a fold's training, and in the rounds."""
    pretraining = replace(recipe.pretraining, least_words=n_words) if recipe.n_folds else recipe.pretraining
    teacher = recipe.teacher and shortened(recipe.teacher, n_words)
    return replace(recipe, pretraining=pretraining, unlabelled_words=n_words, teacher=teacher)


def rows_of(folder: Path, name: str, cluster: str | None) -> Iterator[dict[str, object]]:
    """Each recipe's scores on a brat corpus, without a round and with one."""
    for recipe in _RECIPES:
        for rounds in (0, 1):
            model = f"{name}-{recipe}-{rounds}"
            summary = train_scienceie(str(folder), recipe, model, rounds=rounds, cluster=cluster)
            (on_dev,) = (row for row in summary.tables[-1] if row["dataset"] == "dev")
            yield {"sample": name, "recipe": recipe, "rounds": rounds, **on_dev}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--paragraphs", multiple=True, default=[35, 100], help="The sizes of the samples.")
@click.option("--samples", default=3, help="How many samples of each size.")
@click.option("--words", type=int, help="For a quicker run: the words that each fold, and the round, reads.")
@click.option("--cluster", help="As for the flow.")
def main(data: Path, paragraphs: list[int], samples: int, words: int | None, cluster: str | None) -> None:
    if words:
        RECIPES.update({name: shortened(RECIPES[name], words) for name in _RECIPES})
    files = find_files(str(data))
    splits = read_splits(files)
    unlabelled = read_unlabelled(files, chain(*splits.values()), RECIPES["fast"].unlabelled_words)
    with prefect_api():
        for size in paragraphs:
            for seed in range(samples):
                with TemporaryDirectory() as temporary:
                    folder = Path(temporary)
                    write_brat(folder / "train", random.Random(seed).sample(splits["train"], size))
                    write_brat(folder / "dev", splits["dev"])
                    text = "\n\n".join(passage.text for passage in unlabelled)
                    (folder / "train" / "unlabelled.txt").write_text(text, "utf-8")
                    print_records(list(rows_of(folder, f"few-{size}-{seed}", cluster)))


if __name__ == "__main__":
    main()
