"""CART on plain arrays: sort a table once, then grow any number of weighted trees from it.

This package imports Numba, so import it only when a tree is needed.
"""

from learnscope.engine.models.trees.cart.candidates import Candidate, candidate
from learnscope.engine.models.trees.cart.growing import Presorted, grow, presort
from learnscope.engine.models.trees.cart.layout import Layout
from learnscope.engine.models.trees.cart.levels import FEW_LEVELS
from learnscope.engine.models.trees.cart.loading import load_kernels
from learnscope.engine.models.trees.cart.ordering import with_ordered_levels
from learnscope.engine.models.trees.cart.pruning import Pruning
from learnscope.engine.models.trees.cart.series import SeriesGrower, TreeSeries
from learnscope.engine.models.trees.cart.series_growing import fill_shares
from learnscope.engine.models.trees.cart.tree import FULL_DEPTH, BareTree, GrownTree

__all__ = [
    "FEW_LEVELS",
    "FULL_DEPTH",
    "BareTree",
    "Candidate",
    "GrownTree",
    "Layout",
    "Presorted",
    "Pruning",
    "SeriesGrower",
    "TreeSeries",
    "candidate",
    "fill_shares",
    "grow",
    "load_kernels",
    "presort",
    "with_ordered_levels",
]
