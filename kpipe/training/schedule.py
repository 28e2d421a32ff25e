"""How long and how fast a network learns."""

from dataclasses import dataclass

_WARM_UP_SHARE = 0.05
_MAX_PASSES = 10


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The settings of `train`.

    Attributes:
        epochs: The most epochs. Each is a pass over the data, and ends with its scores and a checkpoint.
        patience: Training stops after so many epochs without a better score.
        learning_rate: The rate at its peak.
        batch_words: The number of words in a batch.
        least_words: An epoch passes over a small corpus up to ten times, to read about so many words in all.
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

    def passes_for(self, n_words: int) -> int:
        """How often each epoch reads a corpus of so many words."""
        return min(max(1, round(self.least_words / (self.epochs * n_words))), _MAX_PASSES)

    def rate_at(self, share_done: float) -> float:
        """The learning rate, which rises briefly and then falls in a straight line to 0 at the end."""
        rising, falling = share_done / _WARM_UP_SHARE, (1 - share_done) / (1 - _WARM_UP_SHARE)
        return self.learning_rate * min(rising, falling)
