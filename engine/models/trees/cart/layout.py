"""The predictors as a tree sees them: one column each, with a factor's levels as numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Predictor, decode


@dataclass(frozen=True, eq=False)
class Layout:
    """Which predictors are factors, and of how many levels."""

    predictors: tuple[Predictor, ...]

    @cached_property
    def levels(self) -> Ints:
        """Shaped (predictors,), with 0 for a number."""
        return np.array([len(each.levels or ()) for each in self.predictors], dtype=np.int64)

    @cached_property
    def most_levels(self) -> int:
        return int(self.levels.max())

    @cached_property
    def edges(self) -> Ints:
        """Where each predictor's encoded columns start, and last where they all end."""
        return np.cumsum([0, *(each.width for each in self.predictors)])

    def room_for_routes(self, splits: int, is_multiway: bool = False) -> Ints:
        """Enough words for this many splits. Memory is spent only on those that are written."""
        most = self.most_levels
        return np.empty(splits * (most if is_multiway else (most + 15) // 16), np.uint16)

    def raw(self, x: Floats) -> Floats:
        """Rows shaped (rows, predictors) for a kernel, from `x` that is so already or is one-hot.

        Any other width is refused, since a kernel would read past the rows' ends.
        """
        if x.ndim == 2 and x.shape[1] == len(self.predictors):
            return kernel_input(x)
        if x.ndim == 2 and x.shape[1] == self.edges[-1]:
            return kernel_input(decode(self.predictors, x))
        message = _("The rows must have the {count} columns of the tree.")
        raise InputError(message.format(count=self.edges[-1]))


def kernel_input(array: Floats | Ints) -> Floats:
    """A C-ordered, read-only view, since Numba would compile again for any other kind of array."""
    view = np.ascontiguousarray(array, np.float64).view()
    view.setflags(write=False)
    return view
