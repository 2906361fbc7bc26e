"""Cost-complexity pruning: the nested trees that minimise loss + α · leaves as α rises."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.gain import rounding
from learnscope.engine.models.trees.cart.tree import GrownTree


@dataclass(frozen=True, eq=False)
class Pruning:
    """The weakest-link sequence of the `whole` tree, from the root alone up to all of it.

    Each tree has so many `leaves`, and is the best from its `alphas` up. Its `losses` are the RSS
    or the rows misclassified, as in rpart. A node is split from `split_from` leaves up.
    """

    whole: GrownTree
    leaves: Ints
    alphas: Floats
    losses: Floats
    split_from: Ints

    @classmethod
    def of(cls, whole: GrownTree) -> Self:
        loss, falls = _losses(whole)
        alpha = _weakest_links(whole, falls)
        inner = np.flatnonzero(whole.left >= 0)
        inner = inner[np.argsort(-alpha[inner], kind="stable")]
        # Links that are equally weak go together.
        sorted_alpha = np.append(alpha[inner], -1)
        is_last = sorted_alpha[1:] < sorted_alpha[:-1] * (1 - 100 * rounding(whole.rows[0]))
        leaves = np.append(1, 1 + np.cumsum(whole.children[inner] - 1)[is_last])
        losses = np.maximum(loss - np.append(0, np.cumsum(falls[inner])[is_last]), 0)
        split_from = np.zeros(len(alpha), dtype=int)
        split_from[inner] = leaves[1 + np.cumsum(is_last) - is_last]
        return cls(whole, leaves, np.append(alpha[inner][is_last], 0), losses, split_from)

    def ends(self, x: Floats, sizes: Sequence[int]) -> Ints:
        """The whole tree's node where each row ends, with at most so many leaves: (sizes, rows)."""
        tree = self.whole.bare()
        x = tree.layout.raw(x)
        return np.concatenate([replace(tree, left=self._left(n)).leaves(x) for n in sizes])

    def tree(self, leaves: int) -> GrownTree:
        """The largest tree with at most so many leaves, with its nodes numbered anew."""
        whole, left = self.whole, self._left(leaves)
        is_kept = np.append(True, left[whole.parent[1:]] >= 0)
        numbers = np.append(np.cumsum(is_kept) - 1, -1).astype(left.dtype)  # so -1 stays -1
        is_split = left[is_kept] >= 0
        counts = whole.counts()[is_kept] * ~is_split[:, None]
        tallies = np.zeros(np.count_nonzero(counts), whole.tallies.dtype)
        tallies["leaf"], tallies["label"] = places = counts.nonzero()
        tallies["weight"] = counts[places]
        threshold = np.where(is_split, whole.threshold[is_kept], np.nan)
        return replace(
            whole,
            **{
                name: getattr(whole, name)[is_kept]
                for name in ("value", "depth", "rows", "weight", "impurity")
            },
            column=np.where(is_split, whole.column[is_kept], -1),
            threshold=threshold,
            left=numbers[left[is_kept]],
            tallies=tallies,
        )

    def _left(self, leaves: int) -> Ints:
        return np.where(self.split_from <= leaves, self.whole.left, -1)


def _losses(tree: GrownTree) -> tuple[float, Floats]:
    """The root's loss, and how much each node's own split lowers it."""
    right = tree.counts().max(axis=1) if tree.classes else None
    loss = tree.weight * tree.impurity if right is None else tree.weight - right
    falls = loss - np.bincount(tree.parent[1:], loss[1:], len(loss))
    scale = tree.weight if tree.classes else loss
    return float(loss[0]), np.where(falls > scale * rounding(tree.rows[0]), falls, 0)


def _weakest_links(tree: GrownTree, falls: Floats) -> Floats:
    """The α from which each node is no longer split.

    A split is worth its fall in loss for each leaf that it adds. Going up, a node pools with itself
    the groups of splits below that are worth more, since they can only stay if it does.
    """
    alpha, left, children = np.zeros(len(falls)), tree.left.tolist(), tree.children.tolist()
    inner = np.flatnonzero(tree.left >= 0).tolist()
    below: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (−worth, fall, leaves added)
    for node in reversed(inner):
        heaps = (below.pop(left[node] + branch, []) for branch in range(children[node]))
        *smaller, heap = sorted(heaps, key=len)
        for each in smaller:
            for group in each:
                heapq.heappush(heap, group)
        fall, added = falls.item(node), children[node] - 1
        while heap and -heap[0][0] > fall / added:
            _worth, more, leaves = heapq.heappop(heap)
            fall, added = fall + more, added + leaves
        heapq.heappush(heap, (-fall / added, fall, added))
        alpha[node], below[node] = fall / added, heap
    for node in inner[1:]:
        alpha[node] = min(alpha[node], alpha[tree.parent[node]])
    return alpha
