"""What a fit needs in order to predict. It holds no training rows, so ensembles can keep many."""

from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.design import Scaling
from learnscope.engine.models.linear.families import Family


class Escape(NamedTuple):
    """A direction (terms,) in which the coefficients improve the fit without end.

    It takes η to ±∞ at every row that is further than `margin` from its boundary.
    """

    direction: Floats
    margin: float

    def sides(self, columns: Floats) -> Floats:
        distance = self.direction @ columns
        return np.sign(distance) * (np.abs(distance) > self.margin)


class Predictor(NamedTuple):
    """`solution` (terms,) applies to the scaled columns. An earlier escape outruns a later one."""

    family: Family
    scaling: Scaling
    solution: Floats
    escapes: tuple[Escape, ...] = ()

    def predict(self, x: Floats, offset: Floats | None = None) -> Floats:
        """The mean response (rows,) at x (rows, predictors), or its limit under separation."""
        return self.family.mean(self.eta(self.scaling.columns(x), offset))

    def eta(self, columns: Floats, offset: Floats | None) -> Floats:
        eta = self.solution.dot(columns)
        if offset is not None:
            eta += offset
        for escape in reversed(self.escapes):
            sides = escape.sides(columns)
            eta = np.where(sides == 0, eta, np.copysign(np.inf, sides))
        return eta
