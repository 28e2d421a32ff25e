"""The two recipes: the paper's system, and the same pipeline around a transformer."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from kpipe.training.schedule import Schedule

RecipeName = Literal["best", "paper"]

Q_THRESHOLD = 0.5  # the paper's α for Q
BETA = 0.5  # times Q's score, the weight of an accepted phrase in C


@dataclass(frozen=True, kw_only=True)
class RankerSettings:
    """`sources` of candidates and `groups` of features. With no `threshold`, dev chooses the decoding."""

    sources: tuple[str, ...] = ("rules", "generator")
    groups: tuple[str, ...] = ("linguistic", "context", "knowledge", "lexicon", "unsupervised", "generator")
    threshold: float | None = 0.18
    resampler: str | None = None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """G first learns `n_folds` times, each time without one part of the training set."""

    encoder: str
    fine_tunes: bool
    n_folds: int
    pretraining: Schedule
    augmenting: Schedule
    finishing: Schedule
    rounds: int
    unlabelled_words: int
    ranker: RankerSettings

    def adjusted(self, *, epochs: int | None, seed: int, **given: Any) -> "Recipe":
        """With the user's choices, where they are not None."""
        fixed = {"epochs": epochs, "least_words": 0} if epochs else {}
        return replace(
            self,
            pretraining=replace(self.pretraining, seed=seed, **fixed),
            augmenting=replace(self.augmenting, seed=seed),
            finishing=replace(self.finishing, seed=seed, **fixed),
            **{name: value for name, value in given.items() if value is not None},
        )


_BILSTM = Schedule(epochs=20, patience=8, learning_rate=4e-3, batch_words=32 * 30, weight_decay=1e-8)
_TRANSFORMER = Schedule(
    epochs=2, patience=3, learning_rate=7e-5, batch_words=400, weight_decay=0.01, head_factor=15
)

RECIPES: dict[RecipeName, Recipe] = {
    "paper": Recipe(
        encoder="sentence-transformers/all-MiniLM-L6-v2",
        fine_tunes=False,
        n_folds=3,
        pretraining=_BILSTM,
        augmenting=replace(_BILSTM, epochs=1, learning_rate=3e-3),
        finishing=replace(_BILSTM, epochs=14, learning_rate=3e-3),
        rounds=3,
        unlabelled_words=240_000,
        ranker=RankerSettings(),
    ),
    "best": Recipe(
        encoder="FacebookAI/roberta-base",
        fine_tunes=True,
        n_folds=4,
        pretraining=replace(_TRANSFORMER, least_words=120_000),
        augmenting=replace(_TRANSFORMER, epochs=1, learning_rate=3e-5),
        finishing=replace(_TRANSFORMER, epochs=1, learning_rate=1.5e-5),
        rounds=0,
        unlabelled_words=70_000,
        ranker=RankerSettings(groups=(*RankerSettings.groups, "document", "salience"), threshold=None),
    ),
}

_RULES_ONLY = ("linguistic", "context", "knowledge")
# The rows of Tables 2 and 3 that are fitted without augmentation.
VARIANTS = {
    "rules": RankerSettings(sources=("rules",), groups=_RULES_ONLY),
    "rules + lexicon": RankerSettings(sources=("rules",), groups=(*_RULES_ONLY, "lexicon")),
    "rules + unsupervised": RankerSettings(sources=("rules",), groups=(*_RULES_ONLY, "unsupervised")),
    "rules + n-grams": RankerSettings(sources=("rules", "ngrams"), groups=_RULES_ONLY),
    "without augmentation": RankerSettings(),
    **{name: RankerSettings(resampler=name) for name in ("AllKNN", "TomekLinks", "SMOTE", "SMOTEENN")},
}
