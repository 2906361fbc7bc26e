"""A scene: the training rows and test points of some data, and the plane they are plotted in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Rows
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.results.marks import Mark
from learnscope.engine.results.result import Axis, Grab, Note


@dataclass(frozen=True, eq=False)
class TestSet:
    """Weighted points to measure an error rate on. `points` is shaped (points, columns).

    `mass` is the joint probability of each class and point, shaped (classes, points).
    """

    points: Floats
    mass: Floats
    bayes_error: float | None = None
    simulated_bayes_error: float | None = None

    @classmethod
    def labelled(cls, points: Floats, labels: Ints, classes: int) -> "TestSet":
        """Equally weighted points, each of one known class."""
        return cls(points, (labels == np.arange(classes)[:, None]) / len(labels))

    @cached_property
    def losses(self) -> Floats:
        """What predicting each class at each point adds to the error rate."""
        return self.mass.sum(axis=0) - self.mass

    def error(self, predicted: Ints | Floats) -> float:
        """The error rate of one predicted class for each point."""
        losses = np.take_along_axis(self.losses, np.asarray(predicted, dtype=int)[None], 0)
        return round(float(losses.sum()), 14)


@dataclass(frozen=True, eq=False)
class NumericTestSet:
    """Points to measure an MSE on. If `y` is the true f(x), `bayes_error` is the noise's σ²."""

    points: Floats
    y: Floats
    bayes_error: float | None = None

    def error(self, predicted: Ints | Floats) -> float:
        """mean((predicted − y)²) + σ²."""
        return float(np.mean((predicted - self.y) ** 2)) + (self.bayes_error or 0)


@dataclass(frozen=True, eq=False)
class Projection:
    """The plane that is plotted, and the training rows in it.

    `points` is shaped (rows, 2). `numbers` are the rows' places in their table, from 1, if any.
    """

    title: str
    x: Axis
    y: Axis
    points: Floats
    numbers: Ints | None
    caption: str
    equal_scales: bool

    @property
    def frame(self) -> Grid:
        """The rectangle that the axes span."""
        return Grid(self.x.low, self.x.high, self.y.low, self.y.high)


@dataclass(frozen=True, eq=False)
class QueryRows:
    """Rows for the model to predict, which `about` names. `y` is NaN where it is unknown.

    `x` is shaped (rows, columns), and `points`, their places in the plot, (rows, 2).
    """

    about: str
    x: Floats
    y: Floats
    points: Floats
    numbers: Ints


@dataclass(frozen=True)
class Scene(ABC):
    """One choice of data as a study draws, splits and plots it.

    With classes the plot spans two predictors; with a numeric response, one and the response.
    """

    seed: int
    data: Source

    @property
    def nbytes(self) -> int:
        """Its size in the cache, once its rows are worked out."""
        rows, columns = self.data.shape()
        return 8 * rows * (2 * columns + 4)

    @property
    @abstractmethod
    def training(self) -> Rows:
        """The rows that a model is fitted to."""

    @property
    @abstractmethod
    def projection(self) -> Projection:
        """The axes, and the training rows' places on them."""

    @property
    @abstractmethod
    def tested_on(self) -> str:
        """Where test points come from, as the end of a title."""

    @abstractmethod
    def to_model_input(self, points: Floats) -> Floats:
        """Points of the plot (points, 2) as rows for the model (points, columns)."""

    @abstractmethod
    def locate(self, query: Sequence[str]) -> Floats:
        """The point (x, y) of the plot for a typed probe. Raises InputError for a bad one."""

    @abstractmethod
    def test_set(self, nodes: int | None) -> TestSet | NumericTestSet | None:
        """What test error is measured on, if anything. With `nodes`, only about `nodes`² points."""

    @abstractmethod
    def test_rows(self) -> QueryRows | None:
        """Rows that no model trains on: held out, from a test table, or newly drawn."""

    @abstractmethod
    def grab(self, tool: str, query: Sequence[str]) -> Grab:
        """What a press on the plot does with this tool."""

    def data_notes(self) -> list[Note]:
        """What was done to the data in reading and preparing it, such as dropping rows."""
        return []

    def notes(self) -> list[Note]:
        """Those, and any on how to read the test error."""
        return self.data_notes()

    def training_query(self) -> QueryRows:
        """The training rows, to be predicted where there are no test rows."""
        rows, numbers = self.training, self.projection.numbers
        numbers = np.arange(1, len(rows) + 1) if numbers is None else numbers
        return QueryRows(_("its training rows"), rows.x, rows.y, self.projection.points, numbers)

    def as_population_points(self, points: Floats) -> Floats:
        """As `to_model_input`, but with any columns outside the plot drawn from the population."""
        return self.to_model_input(points)

    @cached_property
    def resampling_data(self) -> ResamplingData:
        """The rows to split into folds, for a scene that holds none out."""
        return ResamplingData(self.training, 1 + np.arange(self.rows), None, self.positive)

    @property
    def population(self) -> Population | None:
        """The classes' true distribution, where it is known."""
        return None

    @property
    def is_whole_space(self) -> bool:
        """Whether the plot's two axes are all the columns that the model sees."""
        return self.training.x.shape[1] == 2

    def truth_marks(self, nodes: int) -> list[Mark]:
        """The Bayes boundary or the true function, where it is known."""
        return []

    def draw_training_set(self, number: int) -> Rows:
        """Another training set of the same size, where the population is known."""
        raise NotImplementedError

    def unsliced(self) -> "Scene":
        """The scene without what only the plot depends on, as a key for cached fits."""
        return self

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return len(self.training)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes, or none for a numeric response."""
        return self.training.classes

    @cached_property
    def positive(self) -> int | None:
        """The number of the positive class, if there is one."""
        return self.data.positive_class(self.classes, self.training.y)

    @property
    def class_labels(self) -> tuple[str, ...]:
        """The classes as a legend names them."""
        return self.classes
