"""Many trees grown by one call and kept in one set of arrays.

On a small table, Python would otherwise take longer over each tree than the kernel does.
"""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.models.trees.cart.growing import Presorted, check_response, most_nodes
from learnscope.engine.models.trees.cart.layout import Layout, kernel_input
from learnscope.engine.models.trees.cart.series_growing import grow_series
from learnscope.engine.models.trees.cart.series_predicting import add_outputs
from learnscope.engine.models.trees.cart.splitting import NODE, Limits, Records
from learnscope.engine.models.trees.cart.tree import BareTree, require_finite


@dataclass(frozen=True, eq=False)
class TreeSeries:
    """The nodes of several trees, end to end. Tree t has those from `starts[t]` to the next start.

    `errors` (trees,) are the mean squares of the residuals that boosted trees were fitted to.
    """

    nodes: BareTree
    starts: Ints
    errors: Floats
    has_labels: bool
    """Whether the values are class numbers, which are kept as floats."""

    @classmethod
    def of(
        cls,
        layout: Layout,
        nodes: Records,
        routes: Ints,
        starts: Ints,
        errors: Floats,
        has_labels: bool,
    ) -> "TreeSeries":
        """From what a kernel filled in, keeping only what prediction needs."""
        column, threshold, left, value = (
            nodes[name][: starts[-1]].copy() for name in ("column", "threshold", "left", "value")
        )
        kept = BareTree(layout, column, threshold, left, value, routes.copy())
        return cls(kept, starts, errors, has_labels)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def tree(self, place: int) -> BareTree:
        nodes, part = self.nodes, slice(self.starts[place], self.starts[place + 1])
        value = nodes.value[part].astype(np.uint8) if self.has_labels else nodes.value[part]
        return BareTree(
            nodes.layout,
            nodes.column[part],
            nodes.threshold[part],
            nodes.left[part],
            value,
            nodes.routes,
        )

    def add_to(self, scores: Floats, x: Floats, trees: range, lines: Ints, weight: float) -> None:
        """Add these trees' outputs at `x` to `scores` (lines, rows), each with this weight.

        A label is a vote on its own line. A number from tree t goes to `lines[t % len(lines)]`.
        """
        nodes, x = self.nodes, self.nodes.layout.raw(x)
        lines = np.array([] if self.has_labels else lines, dtype=np.int64)
        finite = add_outputs(
            nodes.column, nodes.threshold, nodes.left, nodes.value, nodes.layout.levels,
            nodes.routes, self.starts, trees.start, trees.stop, x, lines, float(weight), scores,
        )  # fmt: skip
        require_finite(finite)


@dataclass(frozen=True, eq=False)
class SeriesGrower:
    """Grows trees of one shape on one table. `y` holds labels, or numbers if `classes` is 0."""

    presorted: Presorted
    y: Floats | Ints
    classes: int
    depth: int
    min_leaf: int

    def __post_init__(self) -> None:
        check_response(kernel_input(self.y), self.classes)

    def bagged(self, draws: Floats | Ints, columns_per_split: int | None, seed: int) -> TreeSeries:
        """A tree for each line of `draws` (trees, rows). Tree t is `grow`'s with `seed + t`."""
        unused = np.empty((0, 0))
        return self._grow(len(draws), draws, columns_per_split, seed, [], unused, unused, 0, 0)

    def boosted(
        self,
        rounds: int,
        lines: Ints,
        scores: Floats,
        shares: Floats,
        rate: float,
        shrinkage: float,
    ) -> TreeSeries:
        """Rounds of gradient boosting on these lines of `scores` (classes, rows), which it updates.

        `shares` are the probabilities at the start, or `scores` itself for a number. A single round
        writes to its own lines of `scores` alone, so other threads may boost other lines meanwhile.
        """
        ones, count = np.ones((1, len(self.y))), rounds * len(lines)
        return self._grow(count, ones, None, 0, lines, scores, shares, rate, shrinkage)

    def _grow(
        self,
        count: int,
        weights: Floats | Ints,
        columns_per_split: int | None,
        seed: int,
        lines: Ints | list[int],
        scores: Floats,
        shares: Floats,
        rate: float,
        shrinkage: float,
    ) -> TreeSeries:
        columns, rows = self.presorted.order.shape
        nodes = np.empty(count * most_nodes(max(rows // self.min_leaf, 1), self.depth), NODE)
        starts, errors = np.zeros(count + 1, dtype=np.int64), np.full(count, np.nan)
        residuals = np.array(self.y, dtype=np.float64)
        layout = self.presorted.layout
        routes = layout.room_for_routes(len(nodes) // 2)
        limits = Limits(int(self.depth), int(self.min_leaf), int(columns_per_split or columns))
        routed = grow_series(
            self.presorted.values, layout.levels, self.presorted.places, self.presorted.order,
            kernel_input(self.y), residuals, kernel_input(residuals), kernel_input(weights),
            int(self.classes), limits, np.uint64(seed), np.array(lines, dtype=np.int64), scores,
            shares, float(rate), float(shrinkage), nodes, routes, starts, errors,
        )  # fmt: skip
        has_labels = bool(self.classes) and not len(lines)
        return TreeSeries.of(layout, nodes, routes[:routed], starts, errors, has_labels)
