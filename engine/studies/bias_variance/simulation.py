"""The known population that training sets are drawn from, and the model fitted to them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.models.base import Model

# Chebyshev nodes, dense at the ends where flexible fits vary most. The weights average over x.
_ANGLES = (np.arange(160) + 0.5) * np.pi / 160
_NODES = (1 - np.cos(_ANGLES)) / 2
GRID_WEIGHTS = np.sin(_ANGLES) / np.sin(_ANGLES).sum()


@dataclass(frozen=True)
class SimulationDesign:
    """Sets of `n` points y = f(x) + ε, with x uniform and ε ~ N(0, `noise`²).

    The model is fitted to each set at every one of the `steps`. The fits depend on nothing else.
    """

    function: str
    x_min: float
    x_max: float
    noise: float
    n: int
    generator: str
    seed: int
    model: Model
    steps: tuple[float, ...]

    def x_at(self, fractions: Floats) -> Floats:
        """The x that lie these fractions of the way through its range."""
        return self.x_min + (self.x_max - self.x_min) * fractions

    def truth(self, x: Floats) -> Floats:
        return formula(self.function)(x)

    @cached_property
    def grid(self) -> Floats:
        """The x at which fits are measured. `GRID_WEIGHTS` average over them."""
        return self.x_at(_NODES)

    @cached_property
    def truth_on_grid(self) -> Floats:
        return self.truth(self.grid)


@dataclass(frozen=True, eq=False)
class TrainingSets:
    """`x`, `truth` = f(x) and `y` = f(x) + ε, each shaped (sets, n)."""

    x: Floats
    truth: Floats
    y: Floats

    @classmethod
    def of(cls, simulation: SimulationDesign, uniforms: Floats, normals: Floats) -> "TrainingSets":
        """From standard uniform and standard normal draws, each shaped (sets, n)."""
        x = simulation.x_at(uniforms)
        truth = simulation.truth(x)
        return cls(x, truth, truth + simulation.noise * normals)
