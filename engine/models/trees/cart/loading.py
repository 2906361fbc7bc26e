"""Loading the compiled kernels ahead of the first fit, while progress can be shown."""

import numpy as np

from learnscope.engine.models.trees.cart.growing import grow, presort
from learnscope.engine.models.trees.cart.series import SeriesGrower
from learnscope.engine.models.trees.cart.series_growing import fill_shares


def load_kernels(kind: str = "cart") -> None:
    """Read some kernels from Numba's cache, or else compile them, which takes seconds.

    They are those for one "cart" tree, for one "other" (entropy or multiway) or a "series".
    """
    x = np.zeros((1, 1))
    if kind == "series":
        series = SeriesGrower(presort(x), np.zeros(1), 1, 1, 1).bagged(np.ones((1, 1)), None, 0)
        series.add_to(np.zeros((1, 1)), x, range(1), np.zeros(1, dtype=int), 1)
        fill_shares(x, x.copy())
    else:
        tree = grow(presort(x), np.zeros(1), 1, np.ones(1), is_multiway=kind == "other")
        tree.leaves(x)
        tree.shares()
