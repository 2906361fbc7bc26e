"""What some models can do besides predicting. A study shows a view if the model can supply it."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Protocol, runtime_checkable

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.runtime.progress import Task


class Capability(Flag):
    """What a model can do. It declares these once, and the studies ask for nothing else."""

    REGRESSION = auto()
    """It predicts a numeric response."""
    CLASSIFICATION = auto()
    """It predicts classes."""
    COUNTS_ONLY = auto()
    """Its numeric response must be whole and not negative."""
    EXPOSURE = auto()
    """It models a rate, with `Rows.exposure` as the time or size behind each count."""
    CONTINGENCY_TABLE = auto()
    """It explains all the cells of a table of counts, and leaves no rows to predict."""
    ROW_WEIGHTS = auto()
    """`Model.weighted_fitter` works, so an ensemble need not copy or resample rows."""
    LINEAR_SMOOTHER = auto()
    """Its fit is S y, where S depends on x alone. So over the noise, its mean is the fit to f."""
    LEAVE_ONE_OUT = auto()
    """`Model.leave_one_out` works."""
    OUT_OF_BAG = auto()
    """Its members leave rows out, which then test it."""
    COEFFICIENTS = auto()
    """Its fits follow `linear.protocols.HasCoefficients`."""
    INFERENCE = auto()
    """Its fits follow `linear.protocols.HasInference`."""
    PENALTY = auto()
    """Its fits follow `linear.protocols.HasPenalty`."""
    SUBSETS = auto()
    """Its fits are `reduction.fitted.SubsetFit`s."""
    COMPONENTS = auto()
    """Its fits are `reduction.fitted.ComponentFit`s."""
    SMOOTHING = auto()
    """Its fits follow `smoothers.protocols.HasSmoothing`."""
    NEIGHBOURS = auto()
    """Its fits follow `HasNeighbours`."""
    CONDITIONALS = auto()
    """Its fits to two or more classes are `naive_bayes.NaiveBayesFit`s."""
    NODES = auto()
    """Its fits follow `HasNodes`."""


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The training rows that vote at one point, nearest first.

    `places` is how much of the K places each row takes: 1, or less if it ties at the K-th distance.
    Thousands of equal rows are thinned, and those listed take the others' places too.
    `weights` are the places over d, or over d² if the fit weighs by that.
    `outline` is the set of points at the K-th distance, in the plane of the first two columns.
    """

    rows: Ints
    distances: Floats
    places: Floats
    weights: Floats
    outline: Floats
    voters: int
    """How many rows vote, listed or not."""
    nearest: Floats
    """The nearest row, whose gaps are divided by the `units` and combined by the `metric`."""
    units: Floats
    metric: str


@runtime_checkable
class HasNeighbours(Protocol):
    """A fit that predicts from the nearest training rows."""

    @property
    def standardized(self) -> bool:
        """Whether distances are measured in standard deviations."""

    @property
    def power(self) -> int:
        """A neighbour at distance d weighs 1/d to this power."""

    def distances_computed(self, queries: int) -> int | None:
        """The distances that this many queries take, or None if a KD-tree skips most."""

    def neighbours(self, point: Floats, k: int) -> Neighbourhood:
        """The K nearest training rows to `point`, which is shaped (columns,)."""


@runtime_checkable
class SelectsColumns(Protocol):
    """A fitted function that depends on only some of the columns, and knows which."""

    def uses(self, columns: slice) -> bool:
        """Whether it depends on any of these columns of x."""


@runtime_checkable
class EstimatesWork(Protocol):
    """A fit that knows its cost, so that predictions can be made in blocks of a suitable size."""

    def work(self, queries: int) -> float:
        """The rough time to predict this many rows, in units of 10 ns."""


def prediction_cost(fit: object) -> float:
    """The rough time to predict one row, in units of 10 ns."""
    return fit.work(100) / 100 if isinstance(fit, EstimatesWork) else 10


@runtime_checkable
class HasSlowSteps(Protocol):
    """A fit whose path is not shared, and whose steps take long enough to be stopped midway."""

    def fitting(self, step: float) -> Task[None]:
        """Fit this step now, unless that is done."""


@runtime_checkable
class HasWarnings(Protocol):
    """A fit that can go wrong without failing."""

    def warnings(self, step: float) -> list[str]:
        """Sentences for the user, such as that the fit did not converge."""
