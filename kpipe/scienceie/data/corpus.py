"""An annotated corpus, and the files in which it is kept once it has been read and checked."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from kpipe.scienceie.data.brat import Passage, Span
from kpipe.scienceie.data.splits import SPLITS
from kpipe.scienceie.data.unlabelled import repeated_in


@dataclass(frozen=True)
class Corpus:
    """Annotated passages in their splits.

    Attributes:
        splits: The passages of `train`, `dev` and `test`. The last may be empty.
        types: The types of the training spans. A type's number is its place here.
        also_in_train: For `dev` and `test`, the ids of the passages that repeat a training passage.
    """

    splits: dict[str, list[Passage]]
    types: list[str]
    also_in_train: dict[str, list[str]]

    @classmethod
    def of(cls, splits: dict[str, list[Passage]]) -> "Corpus":
        """The corpus of the splits that `read_splits` gives."""
        train = splits["train"]
        types = sorted({span.type for passage in train for span in passage.spans})
        return cls(splits, types, {split: repeated_in(splits[split], train) for split in ("dev", "test")})

    @property
    def scored_splits(self) -> dict[str, list[Passage]]:
        """Dev, and test if there is one."""
        return {split: self.splits[split] for split in ("dev", "test") if self.splits[split]}

    @property
    def type_counts(self) -> list[int]:
        """How many training spans each of the `types` has."""
        counts = Counter(span.type for passage in self.splits["train"] for span in passage.spans)
        return [counts[name] for name in self.types]

    def in_fold(self, fold: int, n_folds: int) -> list[Passage]:
        """One of `n_folds` parts of the training passages, counted from 0."""
        return self.splits["train"][fold::n_folds]

    def outside_fold(self, fold: int, n_folds: int) -> list[Passage]:
        """The training passages that `in_fold` leaves."""
        return [passage for i, passage in enumerate(self.splits["train"]) if i % n_folds != fold]

    def save(self, folder: Path) -> None:
        """Write `corpus.json`, and a JSONL file for each split."""
        for split in SPLITS:
            write_passages(folder / f"{split}.jsonl", self.splits[split])
        facts = {"types": self.types, "also_in_train": self.also_in_train}
        (folder / "corpus.json").write_text(json.dumps(facts))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        """Read what `save` wrote."""
        splits = {split: read_passages(folder / f"{split}.jsonl") for split in SPLITS}
        return cls(splits, **json.loads((folder / "corpus.json").read_bytes()))


def write_passages(path: Path, passages: Iterable[Passage]) -> None:
    """Write a JSONL file with a passage on each line."""
    path.write_text("".join(f"{json.dumps(asdict(passage))}\n" for passage in passages))


def read_passages(path: Path) -> list[Passage]:
    """Read what `write_passages` wrote."""
    rows = map(json.loads, path.read_text().splitlines())
    return [
        Passage(row["id"], row["text"], tuple(Span(*span) for span in row["spans"]), row["partial"])
        for row in rows
    ]


def write_as_dataset(path: Path, passages: Iterable[Passage]) -> None:
    """Write the passages as the flow `evaluate` reads them, in a new folder: texts with their keyphrases."""
    path.parent.mkdir()
    with path.open("w") as file:
        for passage in passages:
            keyphrases = [passage.text[span.start : span.end] for span in passage.spans]
            print(json.dumps({"id": passage.id, "text": passage.text, "keyphrases": keyphrases}), file=file)
