"""A shortcut for the mean of many fits."""

from typing import Protocol, runtime_checkable

from learnscope.engine.core.arrays import Floats


@runtime_checkable
class Summable(Protocol):
    """Curves that are quicker to add up than to evaluate one by one."""

    def sums(self, members: Floats, x: Floats) -> Floats:
        """The same as `members @ predict(x)`, for `members` shaped (groups, sets)."""
