"""A grown tree as a fit, which predicts along its path, or as a member of an ensemble."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.predictions import Output, Predictions, Steps

if TYPE_CHECKING:
    from learnscope.engine.models.trees import cart


@dataclass(frozen=True, eq=False)
class TreeFunction:
    """A tree as a member of an ensemble, with only what prediction needs."""

    tree: "cart.BareTree"

    @property
    def layout(self) -> "cart.Layout":
        return self.tree.layout

    def __call__(self, x: Floats) -> Output:
        return self.tree.value.take(self.tree.leaves(x)[0])

    def uses(self, columns: slice) -> bool:
        edges, used = self.tree.layout.edges, self.tree.column[self.tree.column >= 0]
        return bool(((columns.start < edges[used + 1]) & (edges[used] < columns.stop)).any())

    def work(self, queries: int) -> int:
        return 3 * queries


@dataclass(frozen=True, eq=False)
class FittedTree:
    tree: "cart.GrownTree"

    @property
    def nbytes(self) -> int:
        return len(self.tree.left) * (64 + 8 * self.tree.classes) + self.tree.routes.nbytes

    @property
    def layout(self) -> "cart.Layout":
        return self.tree.layout

    @cached_property
    def _shares(self) -> Floats:
        return self.tree.shares().T

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return self.at_nodes(self.tree.leaves(x, [*map(int, steps)]))

    def at_nodes(self, nodes: Ints) -> Predictions:
        if not self.tree.classes:
            return Predictions(self.tree.value.take(nodes).astype(float, copy=False))
        return Predictions(
            self.tree.value.take(nodes).astype(np.uint8, copy=False), self._shares[:, nodes]
        )


@dataclass(frozen=True, eq=False)
class PrunedTree:
    """It predicts at any number of leaves, and shows the `tree` of its own."""

    pruning: "cart.Pruning"
    leaves: int

    @cached_property
    def tree(self) -> "cart.GrownTree":
        return self.pruning.tree(self.leaves)

    @property
    def layout(self) -> "cart.Layout":
        return self.pruning.whole.layout

    @cached_property
    def _whole(self) -> FittedTree:
        return FittedTree(self.pruning.whole)

    @property
    def nbytes(self) -> int:
        return 2 * self._whole.nbytes

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return self._whole.at_nodes(self.pruning.ends(x, [*map(int, steps)]))
