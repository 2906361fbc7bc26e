"""A predictor's best split of a node, with every measure that a textbook works out for it."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import class_loss, rounding
from learnscope.engine.models.trees.cart.tree import GrownTree


@dataclass(frozen=True, eq=False)
class Candidate:
    """The `stump` that the predictor in this place grows on the node's rows.

    `levels` has those of each branch that the node has seen, and is empty for a number. Arrays
    are by branch. With no split there are no branches, and the measures after it are NaN.
    """

    predictor: int
    stump: GrownTree
    levels: tuple[tuple[int, ...], ...]

    @property
    def is_split(self) -> bool:
        return len(self.stump.left) > 1

    @property
    def threshold(self) -> float:
        return np.nan if self.levels else float(self.stump.threshold[0])

    @property
    def rows(self) -> Ints:
        return self.stump.rows[1:]

    @property
    def counts(self) -> Floats:
        """Shaped (branches, classes)."""
        return self.stump.counts()[1:]

    @property
    def entropies(self) -> Floats:
        return np.array([_impurity(counts, True) for counts in self.counts])

    @property
    def entropy_before(self) -> float:
        return _impurity(self.stump.counts()[0], True)

    @property
    def entropy(self) -> float:
        return self._mean(self.entropies)

    @property
    def gain(self) -> float:
        """The information gain, in bits."""
        gain = self.entropy_before - self.entropy
        return 0.0 if gain < rounding(self.stump.rows[0]) else gain

    @property
    def split_entropy(self) -> float:
        return _impurity(self.stump.weight[1:], True) if self.is_split else np.nan

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_entropy

    @property
    def ginis(self) -> Floats:
        return np.array([_impurity(counts, False) for counts in self.counts])

    @property
    def gini_before(self) -> float:
        return _impurity(self.stump.counts()[0], False)

    @property
    def gini(self) -> float:
        return self._mean(self.ginis)

    @property
    def means(self) -> Floats | Ints:
        return self.stump.value[1:]

    @property
    def variances(self) -> Floats:
        return self.stump.impurity[1:]

    @property
    def rss_before(self) -> float:
        return float(self.stump.weight[0] * self.stump.impurity[0])

    @property
    def rss(self) -> float:
        return float(self.stump.weight[0]) * self._mean(self.variances)

    def _mean(self, by_branch: Floats) -> float:
        weight = self.stump.weight
        return float(weight[1:] @ by_branch / weight[0]) if self.is_split else np.nan


def candidate(predictor: int, stump: GrownTree, x: Floats) -> Candidate:
    """The candidate for a stump that was grown on `x`, shaped (rows, 1)."""
    if len(stump.left) == 1 or not stump.layout.most_levels:
        return Candidate(predictor, stump, ())
    seen = np.unique(x).astype(int)
    taken = stump.level_branches(0)[seen]
    levels = tuple(tuple(seen[taken == branch].tolist()) for branch in range(stump.children[0]))
    return Candidate(predictor, stump, levels)


def _impurity(counts: Floats, by_entropy: bool) -> float:
    return float(class_loss(counts, by_entropy) / counts.sum()) if len(counts) else np.nan
