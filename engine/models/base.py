"""What a model is, and what a fitted one can do.

A model is immutable settings, and fitting returns a separate object. Every model has a path: the
values of its one complexity setting, along which a single fit predicts.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, runtime_checkable

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.rows import Rows
from engine.errors import InputError
from engine.settings import Option

Steps = Sequence[int]
"""Values of the complexity setting, in rising order."""


@dataclass(frozen=True)
class Path:
    """The complexity setting of a model. `examples` are four values worth comparing."""

    field: str
    label: str
    naming: str
    least: int
    examples: tuple[int, ...]
    larger_is_flexible: bool
    log: bool


class Model(Option, ABC):
    path: ClassVar[Path]

    @property
    def complexity(self) -> int:
        return getattr(self, self.path.field)

    def at(self, complexity: int) -> Self:
        return self.changed({self.path.field: complexity})

    @abstractmethod
    def most(self, rows: int) -> int:
        """The last step of the path that this many training rows support."""

    @abstractmethod
    def too_few_rows(self, complexity: int, rows: int) -> str:
        """Why a step beyond `most` is refused."""

    @abstractmethod
    def ladder(self, rows: int) -> list[int]:
        """A few dozen steps at most, enough to draw a curve along the path."""

    def check(self, steps: Steps, rows: int, field: str) -> None:
        for step in steps:
            try:
                self.at(step)
            except InputError as error:
                raise InputError(f"{self.path.label}: {error.message}", field) from None
            if step > self.most(rows):
                raise InputError(self.too_few_rows(step, rows), field)

    def fitted_to(self, rows: int) -> dict[str, int]:
        """The change, if any, that brings the complexity down to what the rows support."""
        most = max(self.most(rows), self.path.least)
        return {f"model.{self.path.field}": most} if self.complexity > most else {}

    def examples(self, rows: int) -> tuple[int, ...]:
        """The path's examples, cut down to what this many rows support."""
        most = max(self.most(rows), self.path.least)
        return tuple(sorted({min(step, most) for step in self.path.examples}))


class Regressor(Protocol):
    def predict(self, x: Floats, steps: Steps) -> Floats:
        """Predictions for the rows of `x`, shaped (steps, rows)."""


class Curves(Protocol):
    """One model fitted to many training sets of a single predictor."""

    def predict(self, x: Floats) -> Floats:
        """Every fit at the points `x`, shaped (steps, sets, points)."""

    def training_mse(self) -> Floats:
        """Shaped (steps, sets)."""


class RegressionModel(Model):
    @abstractmethod
    def fit(self, rows: Rows) -> Regressor:
        """The fit serves the path up to the model's own complexity."""

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> Curves:
        """Fit to each row of `x` and `y` as a training set. Override it to share work."""
        last = self.at(steps[-1])
        return _OneByOne(
            [last.fit(Rows(xs[:, None], ys)) for xs, ys in zip(x, y, strict=True)], x, y, steps
        )

    def sets_at_once(self, rows: int) -> int:
        """How many training sets `fit_sets` handles in a few milliseconds."""
        return max(1, 2_000 // rows)


@dataclass(frozen=True, eq=False)
class _OneByOne:
    fits: list[Regressor]
    x: Floats
    y: Floats
    steps: Steps

    def predict(self, x: Floats) -> Floats:
        return np.stack([fit.predict(x[:, None], self.steps) for fit in self.fits], axis=1)

    def training_mse(self) -> Floats:
        pairs = zip(self.fits, self.x, strict=True)
        fitted = np.stack([fit.predict(x[:, None], self.steps) for fit, x in pairs], axis=1)
        return np.mean((fitted - self.y) ** 2, axis=2)


@dataclass(frozen=True, eq=False)
class Votes:
    """`winner` is shaped (steps, rows), and `shares` (classes, steps, rows)."""

    winner: Ints
    shares: Floats


class Classifier(Protocol):
    def classify(self, x: Floats, steps: Steps) -> Votes: ...


class ClassificationModel(Model):
    @abstractmethod
    def fit_classes(self, rows: Rows) -> Classifier:
        """The fit serves the path up to the model's own complexity."""


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The training rows that vote at one point, nearest first.

    A row's place is 1, or its part of the places left where it ties at the K-th distance.
    `outline` is the set of points at that distance, in the plane of the first two columns.
    """

    rows: Ints
    distances: Floats
    places: Floats
    weights: Floats
    outline: Floats


@runtime_checkable
class HasNeighbours(Protocol):
    @property
    def standardized(self) -> bool: ...

    def work(self, queries: int) -> int:
        """The rough cost of this many queries, in distances between points of a plane."""

    def distances_computed(self, queries: int) -> int | None:
        """None where a tree passes over most of them."""

    def neighbours(self, point: Floats, k: int) -> Neighbourhood: ...
