"""How long and how fast a network learns."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The rate warms up briefly, then falls in a straight line to zero at the last epoch."""

    epochs: int
    patience: int  # epochs without a better score before training stops
    learning_rate: float
    batch_words: int
    seed: int = 0
    weight_decay: float = 0.0
    head_factor: float = 1.0  # how much faster the weights under `head` learn
