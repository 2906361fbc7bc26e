"""What a smoother is, and what its fits can do besides predicting."""

from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from learnscope.engine.core.arrays import Floats
from learnscope.engine.results.result import Value

if TYPE_CHECKING:  # it loads Numba
    from learnscope.engine.models.smoothers.cubics import PiecewiseCubic


class ResidualDf(NamedTuple):
    """RSS / `for_sigma` estimates σ², and intervals use Student's t with `for_t` df."""

    for_sigma: float
    for_t: float


class Smoother(Protocol):
    """The matrix S of a fit S y, for one predictor's training values and one step of the path."""

    def curve(self, y: Floats) -> "PiecewiseCubic":
        """The fit to a response shaped (rows,)."""

    def fitted(self, y: Floats) -> Floats:
        """S y: that curve at the training values, for residuals y."""

    def variance(self, x: Floats) -> Floats:
        """The squared standard error of the curve at the points `x`, over σ²."""

    @property
    def df(self) -> float:
        """The trace of S."""

    @property
    def residual_df(self) -> ResidualDf: ...

    def values(self) -> list[Value]:
        """What R prints about this kind of smoother."""

    def warning(self) -> str:
        """Where it had to depart from its settings, a sentence with a blank for `names`."""


@runtime_checkable
class HasSmoothing(Protocol):
    """The fit of a model with `Capability.SMOOTHING`."""

    def values(self, step: float) -> list[Value]:
        """Its effective degrees of freedom, and what else R prints about it."""

    def intervals(self, x: Floats, step: float, level: float) -> dict[str, tuple[Floats, Floats]]:
        """The `confidence` and `prediction` intervals at the rows of `x`, where there are any."""
