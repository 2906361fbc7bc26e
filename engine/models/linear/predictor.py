"""What a fit needs in order to predict. It holds no training rows, so ensembles can keep many."""

from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.families import Family
from learnscope.engine.models.linear.scaling import Scaling


class SeparatingDirection(NamedTuple):
    """A direction (p,) in which the coefficients improve the fit without end.

    It takes η to ±∞ at every row that is further than `margin` from its boundary.
    """

    direction: Floats
    margin: float

    def sides(self, columns: Floats) -> Floats:
        """+1 or −1 where it takes η to ±∞, and else 0, for scaled columns (p, rows)."""
        distance = self.direction @ columns
        return np.sign(distance) * (np.abs(distance) > self.margin)


class LinearPredictor(NamedTuple):
    """η = Zβ, for the `solution` β (p,) and scaled columns Z. Earlier separations come first."""

    family: Family
    scaling: Scaling
    solution: Floats
    separations: tuple[SeparatingDirection, ...] = ()

    def predict(self, x: Floats, offset: Floats | None = None) -> Floats:
        """The mean response (rows,) at x (rows, p − 1), or its limit under separation."""
        return self.family.mean(self.eta(self.scaling.columns(x), offset))

    def eta(self, columns: Floats, offset: Floats | None) -> Floats:
        eta = self.solution.dot(columns)
        if offset is not None:
            eta += offset
        for separation in reversed(self.separations):
            sides = separation.sides(columns)
            eta = np.where(sides == 0, eta, np.copysign(np.inf, sides))
        return eta
