"""Loading the compiled kernels ahead of the first fit, while progress can be shown."""

import numpy as np

from learnscope.engine.models.trees.cart.growing import grow, presort
from learnscope.engine.models.trees.cart.series import SeriesGrower
from learnscope.engine.models.trees.cart.splitting import fill_shares


def load_kernels() -> None:
    """Read every kernel from Numba's cache, or else compile it, which takes seconds."""
    x = np.zeros((1, 1))
    tree = grow(presort(x), np.zeros(1), 1, np.ones(1))
    tree.leaves(x)
    tree.shares()
    series = SeriesGrower(presort(x), np.zeros(1), 1, 1, 1).bagged(np.ones((1, 1)), None, 0)
    series.add_to(np.zeros((1, 1)), x, range(1), np.zeros(1, dtype=int), 1)
    fill_shares(x, x.copy())
