"""Regression and classification trees."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Annotated

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import Model, Path, Steps
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.runtime.threads import awaited
from learnscope.engine.settings.fields import Number, Place

if TYPE_CHECKING:
    from concurrent.futures import Future

    from learnscope.engine.models.trees import cart

_DEEPEST = 10_000


class Tree(Model):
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

    def grower(self, rows: Rows) -> "Callable[..., cart.Tree]":
        """Sorts the rows once. Each call takes `y`, `classes` and `weights`, and grows a tree."""
        from learnscope.engine.models.trees import cart

        return partial(
            cart.grow, cart.presort(rows.x), depth=int(self.complexity), min_leaf=self.min_leaf
        )

    def fit(self, rows: Rows) -> "_Grown":
        return _Grown(self.grower(rows)(rows.y, len(rows.classes), np.ones(len(rows))))


@cache
def _loading() -> "Future[None]":
    """The compiler cannot be interrupted, so it gets a thread that a stopped run leaves behind."""

    def load() -> None:
        from learnscope.engine.models.trees import cart

        cart.load_kernels()

    return ThreadPoolExecutor(1).submit(load)


@dataclass(frozen=True, eq=False)
class _Grown:
    tree: "cart.Tree"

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
