"""Loading the compiled kernels ahead of the first fit, while progress can be shown."""

import numpy as np

from learnscope.engine.models.trees.cart.growing import grow, presort


def load_kernels() -> None:
    """Read every kernel from Numba's cache, or else compile it, which takes seconds."""
    x = np.zeros((1, 1))
    tree = grow(presort(x), np.zeros(1), 1, np.ones(1))
    tree.leaves(x)
    tree.shares()
