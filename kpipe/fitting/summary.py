"""What a fit reports: what it learned from, and how it did on documents that it had not seen."""

from dataclasses import dataclass
from pathlib import Path

from kpipe.errors import InputError
from kpipe.extraction.model_folders import read_config

MEASURES = {"f1@5": "F1@5", "f1@10": "F1@10", "f1_of_labels": "F1 of the labels"}


@dataclass(frozen=True, kw_only=True)
class FitSummary:
    """The figures of `kpipe.fit`, as the `summary` of its result. `str` gives them as a few lines.

    Attributes:
        n_documents: The distinct texts that had keyphrases.
        n_unlabelled: The distinct texts that had none.
        n_held_out: How many of the former were scored in cross-validation, by fits without them.
        gold_present: The share of the gold phrases that occur in their texts. The others cannot be found.
        before: The default labeller's scores on the held-out texts, from 0 to 1, by the keys of `MEASURES`.
        after: The fitted one's.
    """

    n_documents: int
    n_unlabelled: int
    n_held_out: int
    gold_present: float
    before: dict[str, float]
    after: dict[str, float]

    @classmethod
    def load(cls, folder: Path) -> "FitSummary":
        """That of a saved labeller, or an InputError."""
        try:
            return cls(**read_config(folder)["summary"])
        except (LookupError, TypeError) as error:
            raise InputError(f"{folder / 'config.json'} is damaged: {error!r}") from error

    def describe_data(self) -> str:
        """What the fit learned from, in two sentences."""
        return (
            f"Fitted on {self.n_documents:,} documents with keyphrases and {self.n_unlabelled:,} without. "
            f"{self.gold_present:.0%} of the keyphrases occur in their texts."
        )

    def __str__(self) -> str:
        scores = (
            f"{name} {100 * self.before[key]:.1f} → {100 * self.after[key]:.1f}"
            for key, name in MEASURES.items()
        )
        return (
            f"{self.describe_data()}\nOn {self.n_held_out:,} held out, before and after: {', '.join(scores)}."
        )
