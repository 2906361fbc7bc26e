"""What all scenes share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.rows import Rows
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.results.marks import Mark
from learnscope.engine.results.result import Axis, Grab, Note


@dataclass(frozen=True, eq=False)
class TestSet:
    """`mass` is each class's share of the whole set at each point, shaped (classes, points)."""

    points: Floats
    mass: Floats
    bayes_error: float | None = None
    simulated_bayes_error: float | None = None

    @classmethod
    def labelled(cls, points: Floats, labels: Ints, classes: int) -> "TestSet":
        return cls(points, (labels == np.arange(classes)[:, None]) / len(labels))

    @cached_property
    def losses(self) -> Floats:
        """What predicting each class at each point adds to the error rate."""
        return self.mass.sum(axis=0) - self.mass

    def error(self, predicted: Ints | Floats) -> float:
        losses = np.take_along_axis(self.losses, np.asarray(predicted, dtype=int)[None], 0)
        return round(float(losses.sum()), 14)


@dataclass(frozen=True, eq=False)
class NumericTestSet:
    """Where `y` is the true function, `bayes_error` is the variance of the noise around it."""

    points: Floats
    y: Floats
    bayes_error: float | None = None

    def error(self, predicted: Ints | Floats) -> float:
        return float(np.mean((predicted - self.y) ** 2)) + (self.bayes_error or 0)


@dataclass(frozen=True, eq=False)
class Picture:
    """The plane that is shown. `points` and `numbers` have one entry for each training row."""

    title: str
    x: Axis
    y: Axis
    points: Floats
    numbers: Ints | None
    caption: str
    equal_scales: bool

    @property
    def frame(self) -> Grid:
        return Grid(self.x.low, self.x.high, self.y.low, self.y.high)


@dataclass(frozen=True, eq=False)
class Unseen:
    """Rows for the model to predict. A label is NaN where it is unknown."""

    about: str
    x: Floats
    labels: Floats
    points: Floats
    numbers: Ints


@dataclass(frozen=True)
class Scene(ABC):
    """With classes the picture spans two predictors; with a number, one and the response."""

    seed: int
    data: Source

    @property
    def nbytes(self) -> int:
        """What it comes to hold, once its rows and its picture are worked out."""
        rows, columns = self.data.shape()
        return 8 * rows * (2 * columns + 4)

    @property
    @abstractmethod
    def training(self) -> Rows: ...

    @property
    @abstractmethod
    def picture(self) -> Picture: ...

    @property
    @abstractmethod
    def tested_on(self) -> str:
        """Where test points come from, as the end of a title."""

    @abstractmethod
    def in_plane(self, points: Floats) -> Floats:
        """Points of the picture as rows for the model."""

    @abstractmethod
    def locate(self, query: Sequence[str]) -> Floats:
        """The point of the picture where a probe lies."""

    @abstractmethod
    def test_set(self, nodes: int | None) -> TestSet | NumericTestSet | None:
        """A rough one on about `nodes`² points, or with None the real one."""

    @abstractmethod
    def unseen(self) -> Unseen | None: ...

    @abstractmethod
    def grab(self, tool: str, query: Sequence[str]) -> Grab: ...

    @abstractmethod
    def notes(self) -> list[Note]: ...

    @cached_property
    def resampling_data(self) -> ResamplingData:
        """The rows to split into folds, for a scene that holds none out."""
        return ResamplingData(self.training, 1 + np.arange(self.rows))

    @property
    def population(self) -> Population | None:
        return None

    @property
    def is_whole_space(self) -> bool:
        """Whether the picture's two axes are all the columns that the model sees."""
        return self.training.x.shape[1] == 2

    def truth(self, nodes: int) -> list[Mark]:
        """The Bayes boundary or the true function, where it is known."""
        return []

    def fresh(self, number: int) -> Rows:
        """Another training set of the same size, where the population is known."""
        raise NotImplementedError

    def unsliced(self) -> "Scene":
        """The scene without what only the picture depends on."""
        return self

    @property
    def rows(self) -> int:
        return len(self.training)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.training.classes

    @property
    def class_labels(self) -> tuple[str, ...]:
        """The classes as a legend names them."""
        return self.classes
