"""The two recipes: the paper's system, and the same pipeline around a transformer."""

from dataclasses import dataclass, replace
from typing import Literal

from kpipe.training.schedule import Schedule

RecipeName = Literal["best", "paper"]


@dataclass(frozen=True, kw_only=True)
class RankerSettings:
    """What the ranker and the identifier judge, and by what.

    Attributes:
        sources: Where candidates come from: any of `rules`, `ngrams` and `generator`.
        groups: The groups of features, from ranking/features.py. `salience`, if there, comes last.
        threshold: The score that a mention must pass (the paper's α). With None, the dev split chooses
            it, along with the rest of the decoding and whether `salience` stays.
        resampler: `AllKNN`, `TomekLinks`, `SMOTE` or `SMOTEENN`, to balance the training examples.
    """

    sources: tuple[str, ...] = ("rules", "generator")
    groups: tuple[str, ...] = ("linguistic", "context", "knowledge", "lexicon", "unsupervised", "generator")
    threshold: float | None = 0.18
    resampler: str | None = None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Every choice in training a system.

    Attributes:
        encoder: The source of word vectors, unless the user gives GloVe's.
        fine_tunes: Whether the generator is the span model on `encoder`, and not the BiLSTM.
        n_folds: The generator first learns so many times, each time without one part of the training set.
        averages_folds: Whether training goes on from the mean of those generators, and not from the first.
        always_finishes: Whether the generator ends on all the annotated data even if no round ran.
        pretraining: The generator's schedule in a fold.
        augmenting: Its schedule in a round.
        finishing: Its schedule at the end.
        rounds: The number of augmentation rounds.
        unlabelled_words: The most unlabelled words that all the rounds together read.
        ranker: The candidates and features.
    """

    encoder: str
    fine_tunes: bool
    n_folds: int
    averages_folds: bool
    always_finishes: bool
    pretraining: Schedule
    augmenting: Schedule
    finishing: Schedule
    rounds: int
    unlabelled_words: int
    ranker: RankerSettings

    @property
    def seed(self) -> int:
        """Decides the first weights, the batches and the forests."""
        return self.pretraining.seed

    @property
    def generator_encoder(self) -> str | None:
        """The encoder that the generator fine-tunes; None for the BiLSTM."""
        return self.encoder if self.fine_tunes else None

    def finishes_after(self, n_rounds: int) -> bool:
        """Whether the generator ends on all the annotated data, once so many rounds have run."""
        return self.always_finishes or n_rounds > 0

    def adjusted(
        self,
        *,
        seed: int,
        epochs: int | None = None,
        encoder: str | None = None,
        rounds: int | None = None,
        unlabelled_words: int | None = None,
    ) -> "Recipe":
        """A copy with the user's choices. One that is None stays as the recipe has it.

        Args:
            seed: Decides the first weights, the batches and the forests.
            epochs: The generator's most epochs in a fold and at the end, but not in a round.
            encoder: As the attribute, like `rounds` and `unlabelled_words`.
        """

        def with_epochs(schedule: Schedule) -> Schedule:
            return replace(schedule, epochs=epochs, least_words=0) if epochs else schedule

        return replace(
            self,
            encoder=encoder or self.encoder,
            pretraining=replace(with_epochs(self.pretraining), seed=seed),
            augmenting=replace(self.augmenting, seed=seed),
            finishing=replace(with_epochs(self.finishing), seed=seed),
            rounds=self.rounds if rounds is None else rounds,
            unlabelled_words=self.unlabelled_words if unlabelled_words is None else unlabelled_words,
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
        averages_folds=False,
        always_finishes=True,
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
        averages_folds=True,
        always_finishes=False,  # the mean has met all the annotated data, and gains nothing
        pretraining=replace(_TRANSFORMER, least_words=120_000),
        augmenting=replace(_TRANSFORMER, epochs=1, learning_rate=3e-5),
        finishing=replace(_TRANSFORMER, epochs=1, learning_rate=1.5e-5),
        rounds=0,
        unlabelled_words=70_000,
        ranker=RankerSettings(groups=(*RankerSettings.groups, "document", "salience"), threshold=None),
    ),
}

_RULES_ONLY = ("linguistic", "context", "knowledge")
# The rows of the paper's Tables 2 and 3 that are fitted without augmentation.
VARIANTS = {
    "rules": RankerSettings(sources=("rules",), groups=_RULES_ONLY),
    "rules + lexicon": RankerSettings(sources=("rules",), groups=(*_RULES_ONLY, "lexicon")),
    "rules + unsupervised": RankerSettings(sources=("rules",), groups=(*_RULES_ONLY, "unsupervised")),
    "rules + n-grams": RankerSettings(sources=("rules", "ngrams"), groups=_RULES_ONLY),
    "without augmentation": RankerSettings(),
    **{name: RankerSettings(resampler=name) for name in ("AllKNN", "TomekLinks", "SMOTE", "SMOTEENN")},
}
