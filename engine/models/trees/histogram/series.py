"""Boosted trees from a binned table, in the same form as those from a sorted one."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.trees.cart.growing import check_response, most_nodes
from learnscope.engine.models.trees.cart.layout import Layout, kernel_input
from learnscope.engine.models.trees.cart.series import TreeSeries
from learnscope.engine.models.trees.cart.splitting import NODE, Limits
from learnscope.engine.models.trees.histogram.bins import BinnedTable, binned
from learnscope.engine.models.trees.histogram.growing import Room, boost_binned
from learnscope.engine.runtime.progress import Task, run_to_end


@dataclass(frozen=True, eq=False)
class BinnedGrower:
    """Boosts trees of one shape on one table. `y` holds labels, or numbers if `classes` is 0."""

    layout: Layout
    table: BinnedTable
    y: Floats
    classes: int
    limits: Limits
    scale: float

    @classmethod
    def of(cls, rows: Rows, depth: int, min_leaf: int) -> "Task[BinnedGrower]":
        layout, y = Layout(rows.named_predictors), kernel_input(rows.y)
        check_response(y, len(rows.classes))
        table = yield from binned(layout.raw(rows.raw), layout.levels)
        limits = Limits(depth, min_leaf, len(layout.levels))
        return cls(layout, table, y, len(rows.classes), limits, 1 / max(float(np.ptp(y)), 1e-300))

    def boosted(
        self,
        rounds: int,
        lines: Ints,
        scores: Floats,
        shares: Floats,
        rate: float,
        shrinkage: float,
    ) -> TreeSeries:
        """As `SeriesGrower.boosted`."""
        count, depth = rounds * len(lines), self.limits.depth
        nodes = np.empty(count * most_nodes(len(self.y), depth), NODE)
        starts, errors = np.zeros(count + 1, dtype=np.int64), np.empty(count)
        routes = self.layout.room_for_routes(len(nodes) // 2)
        routed = boost_binned(
            self.table, self.y, self.scale, self.classes, self.limits,
            np.array(lines, dtype=np.int64), scores, shares, float(rate), float(shrinkage),
            Room.of(self.table, depth), nodes, routes, starts, errors,
        )  # fmt: skip
        return TreeSeries.of(self.layout, nodes, routes[:routed], starts, errors, has_labels=False)


def load_kernels() -> None:
    """Read the kernels from Numba's cache, or else compile them, which takes seconds."""
    scores = np.zeros((1, 1))
    grower = run_to_end(BinnedGrower.of(Rows(scores, scores[0]), 1, 1))
    grower.boosted(1, np.zeros(1, dtype=int), scores, scores, 1, 1)
