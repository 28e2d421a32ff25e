"""How long and how fast a network learns."""

from dataclasses import dataclass

_WARM_UP_SHARE = 0.05
_MAX_EPOCH_FACTOR = 10


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The settings of `train`.

    Attributes:
        epochs: The most passes over the data, unless `least_words` asks for more.
        patience: Training stops after so many epochs without a better score.
        learning_rate: The rate at its peak.
        batch_words: The number of words in a batch.
        least_words: A small corpus gets up to ten times the epochs, to read so many words in all.
        seed: Decides the batches and the dropout.
        weight_decay: As in AdamW.
        head_factor: How much faster the weights whose names start with `head.` learn.
    """

    epochs: int
    patience: int
    learning_rate: float
    batch_words: int
    least_words: int = 0
    seed: int = 0
    weight_decay: float = 0.0
    head_factor: float = 1.0

    def epochs_for(self, n_words: int) -> int:
        """The most epochs for a corpus of so many words."""
        return min(max(self.epochs, self.least_words // n_words), _MAX_EPOCH_FACTOR * self.epochs)

    def rate_at(self, share_done: float) -> float:
        """The learning rate, which rises briefly and then falls in a straight line to 0 at the end."""
        rising, falling = share_done / _WARM_UP_SHARE, (1 - share_done) / (1 - _WARM_UP_SHARE)
        return self.learning_rate * min(rising, falling)
