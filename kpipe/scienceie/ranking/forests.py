"""Random forests that scikit-learn fits, kept as plain arrays, which any later version can read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from kpipe.system.parallel import n_cores
from kpipe.text.arrays import Floats, Ints, bounds_of

_N_TREES = 60
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Forest:
    """A regression forest. The nodes of all its trees are numbered end to end.

    Attributes:
        roots: Each tree's first node.
        children: Each node's left and right child. A leaf has itself for both.
        columns: The feature that each node tests.
        thresholds: A row goes to the right child if its feature is above this.
        values: Each node's prediction, with a column for each output.
    """

    roots: Ints
    children: Ints
    columns: Ints
    thresholds: Floats
    values: Floats

    @classmethod
    def fit(cls, model: Any, features: Floats, targets: Floats, weights: Floats) -> tuple["Forest", Floats]:
        """Fit a forest, and keep its trees as arrays.

        Args:
            model: An unfitted forest regressor of scikit-learn.
            features: A row for each example.
            targets: What to predict for each.
            weights: How much each counts.

        Returns:
            The forest, and for each row the prediction of the trees that did not learn from it.
        """
        model.set_params(n_estimators=_N_TREES, bootstrap=True, n_jobs=n_cores())
        model.fit(features, targets, weights)
        forest = cls._of_trees([estimator.tree_ for estimator in model.estimators_])
        is_out_of_bag = np.ones((len(features), _N_TREES, 1), np.bool_)
        for tree, rows in enumerate(model.estimators_samples_):
            is_out_of_bag[rows, tree] = False
        votes = forest.values[model.apply(features) + forest.roots]
        return forest, np.where(is_out_of_bag, votes, 0).sum(1) / np.maximum(is_out_of_bag.sum(1), 1)

    @classmethod
    def _of_trees(cls, trees: list[Any]) -> "Forest":
        bounds = bounds_of([tree.node_count for tree in trees])
        in_tree = np.concatenate([np.stack([tree.children_left, tree.children_right], 1) for tree in trees])
        root_of_node = np.repeat(bounds[:-1], np.diff(bounds))[:, None]
        itself = np.arange(bounds[-1])[:, None]
        return cls(
            roots=bounds[:-1],
            children=np.where(in_tree < 0, itself, in_tree + root_of_node).astype(np.int32),
            columns=np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
            thresholds=np.concatenate([tree.threshold for tree in trees]),
            values=np.concatenate([tree.value[:, :, 0] for tree in trees]).astype(np.float32),
        )

    def predict(self, features: Floats) -> Floats:
        """The mean over the trees for each row, with a column for each output."""
        blocks = np.array_split(features, len(features) // _BLOCK_ROWS + 1)
        return np.concatenate([self.values[self._leaves(block)].mean(1) for block in blocks])

    def _leaves(self, features: Floats) -> Ints:
        """As (row, tree). Every row walks down every tree at once."""
        nodes = np.tile(self.roots, len(features))
        moving = np.arange(len(nodes))
        while len(moving):
            here = nodes[moving]
            goes_right = features[moving // len(self.roots), self.columns[here]] > self.thresholds[here]
            nodes[moving] = self.children[here, goes_right.astype(np.int8)]
            moving = moving[nodes[moving] > here]
        return nodes.reshape(len(features), len(self.roots))

    def save(self, path: Path) -> None:
        """Write one safetensors file."""
        save_file(vars(self), path)

    @classmethod
    def load(cls, path: Path) -> "Forest":
        """Read what `save` wrote."""
        return cls(**load_file(path))


def fit_type_forest(features: Floats, types: Ints, n_types: int, seed: int) -> Forest:
    """Fit a forest that gives a mention's probability of each type.

    Args:
        features: A row for each annotated mention.
        types: Each one's type number.
        n_types: The number of types, and so of the forest's outputs.
        seed: Decides the trees.
    """
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(min_samples_leaf=5, max_features=0.3, random_state=seed)
    one_hot = np.eye(n_types)[types].squeeze()  # scikit-learn wants a single output as a vector
    forest, _ = Forest.fit(model, features, one_hot, np.ones(len(types)))
    return forest
