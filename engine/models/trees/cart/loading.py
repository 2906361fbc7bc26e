"""Loading the compiled kernels ahead of the first fit, while progress can be shown."""

import numpy as np

from learnscope.engine.models.trees.cart.growing import grow, presort
from learnscope.engine.models.trees.cart.series import SeriesGrower
from learnscope.engine.models.trees.cart.series_growing import fill_shares


def load_kernels(is_cart: bool = True) -> None:
    """Read every kernel from Numba's cache, or else compile it, which takes seconds.

    Entropy and multiway splits have a kernel of their own, which is left out if `is_cart`.
    """
    x = np.zeros((1, 1))
    tree = grow(presort(x), np.zeros(1), 1, np.ones(1), is_multiway=not is_cart)
    tree.leaves(x)
    tree.shares()
    series = SeriesGrower(presort(x), np.zeros(1), 1, 1, 1).bagged(np.ones((1, 1)), None, 0)
    series.add_to(np.zeros((1, 1)), x, range(1), np.zeros(1, dtype=int), 1)
    fill_shares(x, x.copy())
