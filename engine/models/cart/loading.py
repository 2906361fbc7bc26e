"""Getting the kernels ready at a moment when progress can be shown."""

from typing import Any

import numpy as np

from engine.models.cart.growing import grow, presort
from engine.models.cart.splitting import grow_nodes


def loaded() -> bool:
    """Whether this process can grow a tree at once. Numba does not say what it has on disk."""
    dispatcher: Any = grow_nodes
    return bool(dispatcher.signatures)


def load_kernels() -> None:
    """Read every kernel from Numba's cache, or else compile it, which takes seconds."""
    x = np.zeros((1, 1))
    tree = grow(presort(x), np.zeros(1), 1, np.ones(1))
    tree.leaves(x)
    tree.shares()
