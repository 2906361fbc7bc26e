"""Regression and classification trees."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import Model, Path, Steps, WeightedFitter, listed
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Output, Predictions
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.runtime.threads import awaited
from learnscope.engine.settings.fields import Number, Place

if TYPE_CHECKING:
    from concurrent.futures import Future

    from learnscope.engine.models.trees import cart

_DEEPEST = 10_000
_BYTES_PER_LEAF = 50


class Tree(Model):
    """CART: greedy binary splits by squared error or the Gini index, down to a depth.

    The path is the depth, and a shallower tree is the top of a deeper one.
    """

    id = "tree"
    title = N_("Tree")
    capabilities = (
        Capability.REGRESSION
        | Capability.CLASSIFICATION
        | Capability.ROW_WEIGHTS
        | Capability.NODES
    )
    path = Path(
        "depth",
        N_("Depth"),
        N_("Depth {}"),
        1,
        _DEEPEST,
        (1, 2, 4, 10),
        tuple(range(1, 13)),
        larger_is_flexible=True,
    )
    is_parametric = False
    flexibility_signs: ClassVar[Mapping[str, int]] = {"min_leaf": -1}

    depth: Annotated[
        int | None,
        Number(
            N_("Depth"),
            1,
            _DEEPEST,
            whole=True,
            slider=(1, 15),
            optional=N_("full"),
            help=N_("The most splits on the way from the root to a leaf. Empty for no limit."),
            place=Place.MODEL,
        ),
    ] = 3
    min_leaf: Annotated[
        int,
        Number(
            N_("Rows in a leaf"),
            1,
            1_000_000,
            whole=True,
            slider=(1, 100),
            log=True,
            help=N_("No split may leave fewer rows than this on either side."),
            place=Place.MODEL,
        ),
    ] = 1

    def prepare(self) -> Task[None]:
        return awaited(
            _loading(),
            Progress(0, 0, _("Preparing trees, which takes some seconds the first time")),
        )

    @property
    def complexity(self) -> float:
        return self.depth or _DEEPEST

    def name_at(self, step: float) -> str:
        return _("Fully grown") if step == _DEEPEST else super().name_at(step)

    def usual_grid(self, rows: int, columns: int) -> dict[str, str]:
        return {"depth": f"1..{max(rows.bit_length() + 2, 2)}", "min_leaf": leaf_sizes(rows)}

    def grower(self, rows: Rows) -> "Callable[..., cart.GrownTree]":
        """Sort the rows once, for a function of `y`, `classes` and `weights` that grows a tree."""
        from learnscope.engine.models.trees import cart

        return partial(
            cart.grow, cart.presort(rows.x), depth=int(self.complexity), min_leaf=self.min_leaf
        )

    def series_grower(self, rows: Rows) -> "cart.SeriesGrower":
        """Sort the rows once, to grow many such trees to a call."""
        from learnscope.engine.models.trees import cart

        shape = int(self.complexity), self.min_leaf
        return cart.SeriesGrower(cart.presort(rows.x), rows.y, len(rows.classes), *shape)

    def weighted_fitter(self, rows: Rows, columns_per_split: int | None = None) -> WeightedFitter:
        """With `columns_per_split`, each split chooses among that many columns, drawn at random."""
        grow, y = self.grower(rows), rows.y.astype(float)

        def fit(weights: Floats | Ints, seed: int) -> TreeFunction:
            tree = grow(
                y, len(rows.classes), weights, columns_per_split=columns_per_split, seed=seed
            )
            return TreeFunction(tree.bare())

        return fit

    def member_bytes(self, rows: Rows) -> float:
        # A node of one class is not split, so classification trees stay smaller.
        leaves = len(rows) / self.min_leaf / (4 if rows.classes else 1)
        return _BYTES_PER_LEAF * min(leaves, 2 ** min(self.complexity, 40))

    def fit(self, rows: Rows) -> "_FittedTree":
        return _FittedTree(self.grower(rows)(rows.y, len(rows.classes), np.ones(len(rows))))


def leaf_sizes(rows: int) -> str:
    """The usual values of `min_leaf` to try on this many rows."""
    return listed(size for size in (1, 5, 20) if size <= max(rows / 5, 1))


@cache
def _loading() -> "Future[None]":
    """The compiler cannot be interrupted, so it gets a thread that a stopped run leaves behind."""

    def load() -> None:
        from learnscope.engine.models.trees import cart

        cart.load_kernels()

    return ThreadPoolExecutor(1).submit(load)


@dataclass(frozen=True, eq=False)
class TreeFunction:
    """A tree as a member of an ensemble, with only what prediction needs."""

    tree: "cart.BareTree"

    def __call__(self, x: Floats) -> Output:
        return self.tree.value.take(self.tree.leaves(x)[0])

    def uses(self, columns: slice) -> bool:
        return bool(((columns.start <= self.tree.column) & (self.tree.column < columns.stop)).any())

    def work(self, queries: int) -> int:
        return 3 * queries


@dataclass(frozen=True, eq=False)
class _FittedTree:
    tree: "cart.GrownTree"

    @property
    def nbytes(self) -> int:
        return len(self.tree.left) * (64 + 8 * self.tree.classes)

    @cached_property
    def _shares(self) -> Floats:
        return self.tree.shares().T

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        nodes = self.tree.leaves(x, [*map(int, steps)])
        if not self.tree.classes:
            return Predictions(self.tree.value.take(nodes).astype(float, copy=False))
        return Predictions(
            self.tree.value.take(nodes).astype(np.uint8, copy=False), self._shares[:, nodes]
        )
