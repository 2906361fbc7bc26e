"""Populations whose true class probabilities are known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.progress import blocks


class Grid(NamedTuple):
    """Evenly spaced nodes over a rectangle, edges included."""

    left: float
    right: float
    bottom: float
    top: float
    columns: int = 2
    rows: int = 2

    @classmethod
    def around(cls, points: Floats, margin: float = 0.0) -> "Grid":
        """The smallest rectangle that holds the points (points, 2), plus a margin."""
        (left, bottom), (right, top) = points.min(axis=0) - margin, points.max(axis=0) + margin
        return cls(float(left), float(right), float(bottom), float(top))

    def sized(self, columns: int, rows: int | None = None) -> "Grid":
        """The same rectangle with this many nodes across and up."""
        return self._replace(columns=columns, rows=rows or columns)

    @property
    def x(self) -> Floats:
        return np.linspace(self.left, self.right, self.columns)

    @property
    def y(self) -> Floats:
        return np.linspace(self.bottom, self.top, self.rows)

    def nodes(self) -> Floats:
        """All nodes as (x, y) rows, with x running fastest."""
        return np.column_stack([np.tile(self.x, self.rows), np.repeat(self.y, self.columns)])


@dataclass(frozen=True, eq=False)
class Population:
    """Equally likely classes in the plane. A point is one of its class's centres plus noise.

    `centres` is shaped (classes, centres, 2), and the noise is normal with deviation `sd`.
    """

    centres: Floats
    sd: float

    @property
    def classes(self) -> int:
        return len(self.centres)

    @property
    def extent(self) -> Grid:
        """A rectangle that holds all but a few in 100,000 points."""
        return Grid.around(self.centres.reshape(-1, 2), 4 * self.sd)

    def draw(self, per_class: int, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Points (points, 2) and their classes, in turn. A larger sample begins with a smaller."""
        picking, scattering = random.spawn(2)
        labels = np.tile(np.arange(self.classes), per_class)
        picks = (picking.random(len(labels)) * self.centres.shape[1]).astype(int)
        noise = self.sd * scattering.standard_normal((len(labels), 2))
        return self.centres[labels, picks] + noise, labels

    def log_density(self, points: Floats) -> Floats:
        """Each class's log density, up to one shared constant, shaped (classes, points)."""
        result = np.empty((self.classes, len(points)))
        x, y = self.centres[:, :, :1], self.centres[:, :, 1:]
        for block in blocks(len(points), 32_000 // self.centres.size):
            squares = (points[block, 0] - x) ** 2 + (points[block, 1] - y) ** 2
            exponents = squares / (-2 * self.sd**2)
            peak = exponents.max(axis=1)
            result[:, block] = peak + np.log(np.exp(exponents - peak[:, None]).sum(axis=1))
        return result

    def posterior(self, points: Floats) -> tuple[Floats, Floats]:
        """Pr(class | point), shaped (classes, points), and each point's share of their density."""
        logs = self.log_density(points)
        peak = logs.max(axis=0)
        odds = np.exp(logs - peak)
        density = odds.sum(axis=0) * np.exp(peak - peak.max())
        return odds / odds.sum(axis=0), density / density.sum()
