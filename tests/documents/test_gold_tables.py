import csv

import pytest

from kpipe.errors import InputError
from kpipe.metrics.datasets import Dataset


def gold(folder, cell, header=("id", "text", "keywords")):
    with (folder / "gold.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, (1, "Some text.", cell), (2, "More text.", "")])
    return Dataset.read(folder / "gold.csv").keyphrases


@pytest.mark.parametrize(
    "cell",
    [
        "Ohm's law; grids, small",
        "Ohm's law；grids, small;",
        str(["Ohm's law", "grids, small"]),
        '["Ohm\'s law","grids, small"]',
    ],
)
def test_a_list_in_a_cell_gives_the_same_phrases_however_it_is_written(tmp_path, cell):
    assert gold(tmp_path, cell) == [["Ohm's law", "grids, small"], []]


@pytest.mark.parametrize("phrase", ["1,2-dichloroethane", "[18F]FDG", "TCP/IP"])
def test_a_single_phrase_may_hold_marks(tmp_path, phrase):
    assert gold(tmp_path, phrase) == [[phrase], []]


@pytest.mark.parametrize("cell", ["a, b", "a,b", "a|b", "a\nb", "['a' 'b']", "[a, b]", "{a,b}", "('a', 'b')"])
def test_phrases_that_cannot_be_told_apart_are_refused(tmp_path, cell):
    with pytest.raises(InputError, match="document 1: cannot tell the keyphrases"):
        gold(tmp_path, cell)


def test_the_gold_phrases_are_never_the_text(tmp_path):
    with pytest.raises(InputError, match="name the text column"):
        gold(tmp_path, "a; b", header=("id", "title", "keywords"))
