"""Forests under a linear layer: the model of both the ranker and the identifier."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.scienceie.ranking.forests import Forest
from kpipe.text.arrays import Bools, Floats


@dataclass(frozen=True)
class Stack:
    """Forests whose predictions, their votes, a linear layer combines into one score.

    Attributes:
        forests: Each has one output.
        layer: A weight for each forest, and then the intercept.
    """

    forests: tuple[Forest, ...]
    layer: Floats

    @classmethod
    def fit(
        cls, features: Floats, labels: Bools, weights: Floats, *, for_layer: Bools, by_sgd: bool, seed: int
    ) -> "Stack":
        """Fit three forests, and then the layer to their out-of-bag votes.

        Args:
            features: A row for each example.
            labels: Which examples are mentions.
            weights: Each example's weight in the forests.
            for_layer: Which examples the layer learns from.
            by_sgd: Whether the layer learns by gradient descent, as in `updated`, or by least squares.
            seed: Decides the forests and the order of the descent.
        """
        from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
        from sklearn.linear_model import LinearRegression

        models = (
            RandomForestRegressor(min_samples_leaf=3, max_features="sqrt", random_state=seed),
            RandomForestRegressor(min_samples_leaf=20, max_features=0.2, random_state=seed + 1),
            ExtraTreesRegressor(min_samples_leaf=4, max_features=0.3, random_state=seed + 2),
        )
        targets = labels.astype(float)
        fitted = [Forest.fit(model, features, targets, weights) for model in models]
        forests, votes = zip(*fitted, strict=True)
        linear = _sgd(seed, epochs=20) if by_sgd else LinearRegression(positive=True)
        linear.fit(np.hstack(votes)[for_layer], targets[for_layer])
        return cls(forests, np.append(linear.coef_, linear.intercept_))

    def predict(self, features: Floats) -> Floats:
        """Each row's score, from 0 to 1."""
        return self.combine(self.votes(features))

    def votes(self, features: Floats) -> Floats:
        """The first half of `predict`: a column for each forest."""
        return np.hstack([forest.predict(features) for forest in self.forests])

    def combine(self, votes: Floats) -> Floats:
        """The second half of `predict`: the linear layer."""
        scores: Floats = votes @ self.layer[:-1] + self.layer[-1]
        return scores.clip(0, 1)

    def updated(self, votes: Floats, targets: Floats, weights: Floats, seed: int) -> "Stack":
        """A copy whose layer has had one more pass of gradient descent. The forests stay as they are.

        Args:
            votes: What the method `votes` gives for the examples.
            targets: The score that each should have.
            weights: How much each counts.
            seed: Decides their order.
        """
        linear = _sgd(seed, epochs=1).fit(
            votes.astype(np.float64),
            targets,
            coef_init=self.layer[:-1].copy(),
            intercept_init=self.layer[-1:].copy(),
            sample_weight=weights,
        )
        return replace(self, layer=np.append(linear.coef_, linear.intercept_))

    def save(self, folder: Path) -> None:
        """Write a file for each forest, and one for the layer."""
        for i, forest in enumerate(self.forests):
            forest.save(folder / f"forest-{i}.safetensors")
        save_file({"layer": self.layer}, folder / "stack.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Stack":
        """Read what `save` wrote."""
        layer = load_file(folder / "stack.safetensors")["layer"]
        forests = tuple(Forest.load(folder / f"forest-{i}.safetensors") for i in range(len(layer) - 1))
        return cls(forests, layer)


def _sgd(seed: int, *, epochs: int) -> Any:
    from sklearn.linear_model import SGDRegressor

    return SGDRegressor(max_iter=epochs, tol=None, eta0=0.02, alpha=1e-6, random_state=seed)
