"""CART on plain arrays: sort a table once, then grow any number of weighted trees from it.

This package imports Numba, so import it only when a tree is needed.
"""

from engine.models.cart.growing import grow, presort
from engine.models.cart.loading import load_kernels
from engine.models.cart.tree import FULL_DEPTH, BareTree, Tree

__all__ = ["FULL_DEPTH", "BareTree", "Tree", "grow", "load_kernels", "presort"]
