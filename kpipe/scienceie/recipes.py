"""The recipes: the paper's system, the same around a transformer, and a small model that this teaches."""

from dataclasses import dataclass, replace
from typing import Literal

from kpipe.errors import InputError
from kpipe.training.schedule import Schedule

RecipeName = Literal["best", "fast", "paper"]


@dataclass(frozen=True, kw_only=True)
class RankerSettings:
    """What the ranker and the identifier judge, and by what.

    Attributes:
        sources: Where candidates come from: any of `rules`, `ngrams` and `generator`.
        groups: The groups of features, from ranking/features.py. `salience`, if there, comes last.
            With none there are no forests, and the generator's probabilities decide.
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
        learner: An encoder for the span model in place of `encoder`, which then serves only the teacher.
        n_folds: The generator first learns so many times, each time without one part of the training set.
            With 0, which leaves no forests anything to learn from, it learns once from all of it.
        averages_folds: Whether training goes on from the mean of those generators, and not from the first.
        pretraining: The generator's schedule in a fold.
        augmenting: Its schedule in a round.
        finishing: Its schedule for ending on the annotated data alone, if it does.
        rounds: The number of augmentation rounds.
        unlabelled_words: The most unlabelled words that all the rounds together read.
        ranker: The candidates and features.
        teacher: The recipe of a whole system that is the rounds' identifier, in place of the paper's forests.
    """

    encoder: str
    fine_tunes: bool
    learner: str | None = None
    n_folds: int
    averages_folds: bool
    pretraining: Schedule
    augmenting: Schedule
    finishing: Schedule | None = None
    rounds: int
    unlabelled_words: int
    ranker: RankerSettings
    teacher: "Recipe | None" = None

    @property
    def seed(self) -> int:
        """Decides the first weights, the batches and the forests."""
        return self.pretraining.seed

    @property
    def generator_encoder(self) -> str | None:
        """The encoder that the generator fine-tunes; None for the BiLSTM."""
        return (self.learner or self.encoder) if self.fine_tunes else None

    def adjusted(
        self,
        *,
        seed: int,
        epochs: int | None = None,
        encoder: str | None = None,
        learner: str | None = None,
        rounds: int | None = None,
        unlabelled_words: int | None = None,
    ) -> "Recipe":
        """A copy with the user's choices. One that is None stays as the recipe has it.

        Args:
            seed: Decides the first weights, the batches and the forests.
            epochs: The generator's most epochs in a fold and at the end, but not in a round.
            encoder: As the attribute, like `learner`, `rounds` and `unlabelled_words`.

        Raises:
            InputError: If a `learner` is given to a recipe that has none.
        """
        if learner and not self.learner:
            raise InputError("Only `recipe=fast` has a `learner`. The other recipes take an `encoder`.")

        def with_epochs(schedule: Schedule) -> Schedule:
            return replace(schedule, epochs=epochs, least_words=0) if epochs else schedule

        return replace(
            self,
            encoder=encoder or self.encoder,
            pretraining=replace(with_epochs(self.pretraining), seed=seed),
            augmenting=replace(self.augmenting, seed=seed),
            finishing=self.finishing and replace(with_epochs(self.finishing), seed=seed),
            learner=learner or self.learner,
            teacher=self.teacher and self.teacher.adjusted(seed=seed, epochs=epochs, encoder=encoder),
            rounds=self.rounds if rounds is None else rounds,
            unlabelled_words=self.unlabelled_words if unlabelled_words is None else unlabelled_words,
        )


_BILSTM = Schedule(epochs=20, patience=8, learning_rate=4e-3, batch_words=32 * 30, weight_decay=1e-8)
_TRANSFORMER = Schedule(
    epochs=2, patience=3, learning_rate=7e-5, batch_words=400, weight_decay=0.01, head_factor=15
)
_SMALL_TRANSFORMER = replace(_TRANSFORMER, learning_rate=2e-4, head_factor=5)
_SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_BEST_WITHOUT_ROUNDS = Recipe(
    encoder="FacebookAI/roberta-base",
    fine_tunes=True,
    n_folds=4,
    averages_folds=True,  # the mean has met all the annotated data, and gains nothing by finishing
    pretraining=replace(_TRANSFORMER, least_words=120_000),
    augmenting=replace(_TRANSFORMER, epochs=1, learning_rate=3e-5),
    rounds=0,
    unlabelled_words=70_000,
    ranker=RankerSettings(groups=(*RankerSettings.groups, "document", "salience"), threshold=None),
)

RECIPES: dict[RecipeName, Recipe] = {
    "paper": Recipe(
        encoder=_SMALL_ENCODER,
        fine_tunes=False,
        n_folds=3,
        averages_folds=False,
        pretraining=_BILSTM,
        augmenting=replace(_BILSTM, epochs=1, learning_rate=3e-3),
        finishing=replace(_BILSTM, epochs=14, learning_rate=3e-3),
        rounds=3,
        unlabelled_words=240_000,
        ranker=RankerSettings(),
    ),
    "best": replace(_BEST_WITHOUT_ROUNDS, teacher=_BEST_WITHOUT_ROUNDS),
    "fast": Recipe(
        encoder=_BEST_WITHOUT_ROUNDS.encoder,
        fine_tunes=True,
        learner=_SMALL_ENCODER,
        n_folds=0,
        averages_folds=False,
        pretraining=replace(_SMALL_TRANSFORMER, least_words=240_000),
        augmenting=_SMALL_TRANSFORMER,
        rounds=1,
        unlabelled_words=240_000,
        ranker=RankerSettings(sources=("generator",), groups=(), threshold=None),
        teacher=_BEST_WITHOUT_ROUNDS,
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
