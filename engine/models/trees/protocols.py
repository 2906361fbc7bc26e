"""What a fitted tree can show of itself."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:  # it loads Numba
    from learnscope.engine.models.trees.cart import GrownTree, Pruning


@runtime_checkable
class HasNodes(Protocol):
    """A fit that is one decision tree."""

    @property
    def tree(self) -> "GrownTree": ...


@runtime_checkable
class HasPruning(Protocol):
    """A fit that is one of a sequence of pruned trees."""

    @property
    def pruning(self) -> "Pruning": ...
