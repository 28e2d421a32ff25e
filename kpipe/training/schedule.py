"""How long and how fast a network learns."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The rate warms up briefly, then falls in a straight line to zero at the last epoch."""

    epochs: int
    patience: int  # epochs without a better score before training stops
    learning_rate: float
    batch_words: int
    least_words: int = 0  # a small corpus gets up to ten times the epochs, to read so many in all
    seed: int = 0
    weight_decay: float = 0.0
    head_factor: float = 1.0  # how much faster the weights under `head` learn

    def epochs_for(self, n_words: int) -> int:
        return min(max(self.epochs, self.least_words // n_words), 10 * self.epochs)
