"""Random forests under a linear stacking layer: the paper's Q and C, and the type classifier.

scikit-learn fits them. They are kept as plain arrays, which any later version can read.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.system.parallel import n_cores
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of

_N_TREES = 60
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees. A node's `children` are itself at a leaf."""

    roots: Ints
    children: Ints
    columns: Ints
    thresholds: Floats
    values: Floats

    @classmethod
    def fit(cls, model: Any, features: Floats, targets: Floats, weights: Floats) -> tuple["Forest", Floats]:
        """The forest, and for each row the prediction of the trees that did not see it."""
        model.set_params(n_estimators=_N_TREES, bootstrap=True, n_jobs=n_cores()).fit(
            features, targets, weights
        )
        trees = [estimator.tree_ for estimator in model.estimators_]
        bounds = bounds_of([tree.node_count for tree in trees])
        pairs = np.concatenate([np.stack([tree.children_left, tree.children_right], 1) for tree in trees])
        origins = np.repeat(bounds[:-1], np.diff(bounds))[:, None]
        forest = cls(
            bounds[:-1],
            np.where(pairs < 0, np.arange(bounds[-1])[:, None], pairs + origins).astype(np.int32),
            np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value[:, :, 0] for tree in trees]).astype(np.float32),
        )
        unseen = np.ones((len(features), len(trees), 1), np.bool_)
        for tree, rows in enumerate(model.estimators_samples_):
            unseen[rows, tree] = False
        votes = forest.values[model.apply(features) + forest.roots]
        return forest, (votes * unseen).sum(1) / np.maximum(unseen.sum(1), 1)

    def predict(self, features: Floats) -> Floats:
        blocks = np.array_split(features, len(features) // _BLOCK_ROWS + 1)
        return np.concatenate([self.values[self._leaves(block)].mean(1) for block in blocks])

    def _leaves(self, features: Floats) -> Ints:
        nodes = np.tile(self.roots, len(features))
        moving = np.arange(len(nodes))
        while len(moving):
            here = nodes[moving]
            goes_right = features[moving // len(self.roots), self.columns[here]] > self.thresholds[here]
            nodes[moving] = self.children[here, goes_right.astype(np.int8)]
            moving = moving[nodes[moving] > here]
        return nodes.reshape(len(features), len(self.roots))

    def save(self, path: Path) -> None:
        save_file(vars(self), path)

    @classmethod
    def load(cls, path: Path) -> "Forest":
        return cls(**load_file(path))


@dataclass(frozen=True)
class Stack:
    """Forests whose predictions a linear layer combines. The last of `layer` is its intercept."""

    forests: tuple[Forest, ...]
    layer: Floats

    @classmethod
    def fit(
        cls, features: Floats, labels: Bools, weights: Floats, *, calibrating: Bools, online: bool, seed: int
    ) -> "Stack":
        """The layer learns from out-of-bag predictions of the `calibrating` rows; by SGD if `online`."""
        from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
        from sklearn.linear_model import LinearRegression

        models = (
            RandomForestRegressor(min_samples_leaf=3, max_features="sqrt", random_state=seed),
            RandomForestRegressor(min_samples_leaf=20, max_features=0.2, random_state=seed + 1),
            ExtraTreesRegressor(min_samples_leaf=4, max_features=0.3, random_state=seed + 2),
        )
        forests, votes = zip(
            *(Forest.fit(model, features, labels.astype(float), weights) for model in models), strict=True
        )
        linear = _sgd(seed, epochs=20) if online else LinearRegression(positive=True)
        linear.fit(np.hstack(votes)[calibrating], labels[calibrating].astype(float))
        return cls(forests, np.append(linear.coef_, linear.intercept_))

    def votes(self, features: Floats) -> Floats:
        return np.hstack([forest.predict(features) for forest in self.forests])

    def combine(self, votes: Floats) -> Floats:
        scores: Floats = votes @ self.layer[:-1] + self.layer[-1]
        return scores.clip(0, 1)

    def updated(self, votes: Floats, targets: Floats, weights: Floats, seed: int) -> "Stack":
        """After one more pass of SGD. The forests stay as they are."""
        start = {"coef_init": self.layer[:-1].copy(), "intercept_init": self.layer[-1:].copy()}
        linear = _sgd(seed, epochs=1).fit(votes.astype(np.float64), targets, sample_weight=weights, **start)
        return replace(self, layer=np.append(linear.coef_, linear.intercept_))

    def save(self, folder: Path) -> None:
        for i, forest in enumerate(self.forests):
            forest.save(folder / f"forest-{i}.safetensors")
        save_file({"layer": self.layer}, folder / "stack.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Stack":
        layer = load_file(folder / "stack.safetensors")["layer"]
        return cls(
            tuple(Forest.load(folder / f"forest-{i}.safetensors") for i in range(len(layer) - 1)), layer
        )


def fit_types(features: Floats, types: Ints, n_types: int, seed: int) -> Forest:
    """A forest that gives each type's probability."""
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(min_samples_leaf=5, max_features=0.3, random_state=seed)
    return Forest.fit(model, features, np.eye(n_types)[types].squeeze(), np.ones(len(types)))[0]


def _sgd(seed: int, *, epochs: int) -> Any:
    from sklearn.linear_model import SGDRegressor

    return SGDRegressor(max_iter=epochs, tol=None, eta0=0.02, alpha=1e-6, random_state=seed)
