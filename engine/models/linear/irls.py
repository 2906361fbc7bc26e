"""Iteratively reweighted least squares, up to a maximum or to a proof that there is none."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.factorisation import Factorisation, factorise
from learnscope.engine.models.linear.families import GlmFamily, RowResiduals
from learnscope.engine.models.linear.predictor import SeparatingDirection
from learnscope.engine.models.linear.scaling import ScaledColumns
from learnscope.engine.models.linear.separation import find_separation
from learnscope.engine.runtime.progress import Progress, Task

MOST_ITERATIONS = 100
_MOST_HALVINGS = 60
_LONGEST_STEP = 1e12  # vanishing variances can ask for more than halving would undo
SETTLED = 1e-8  # R's bound on the relative change of the deviance
# Under separation each step moves some η by 1 or more, however little the deviance changes.
STEADY = 0.01
_ON_THE_BOUND = 1e-8


@dataclass(frozen=True, eq=False)
class Iterate:
    """The coefficients (p,) at one iteration, and how well they fit."""

    solution: Floats
    eta: Floats
    row_residuals: RowResiduals
    deviance: float


@dataclass(frozen=True, eq=False)
class GlmData:
    """What a GLM is fitted to: the rows of positive weight, and their family."""

    family: GlmFamily
    scaled: ScaledColumns
    y: Floats
    weights: Floats
    offset: Floats
    has_intercept: bool

    def subset(self, rows: Bools) -> "GlmData":
        if rows.all():
            return self
        scaled = self.scaled.subset(rows)
        return replace(
            self,
            scaled=scaled,
            y=self.y[rows],
            weights=self.weights[rows],
            offset=self.offset[rows],
        )

    def at(self, solution: Floats) -> Iterate:
        eta = self.scaled.combined(solution) + self.offset
        row_residuals = self.family.row_residuals(self.y, eta)
        with np.errstate(over="ignore"):  # a step that went too far, and will be halved
            return Iterate(
                solution, eta, row_residuals, float(self.weights @ row_residuals.deviances)
            )

    @cached_property
    def sides(self) -> Floats:
        return self.family.sides(self.y)

    @cached_property
    def null(self) -> Iterate | None:
        """The fit of the intercept alone, unless that already diverges. Without one, β = 0."""
        solution = np.zeros(len(self.scaled.columns))
        if self.has_intercept:
            if self.family.is_one_sided(self.y):
                return None
            solution[0] = self.family.null_intercept(self.y, self.weights, self.offset)
        return self.at(solution)


@dataclass(frozen=True, eq=False)
class IrlsResult:
    """Where the iterations ended. The `first` factorisation tells which columns are aliased.

    As in R, standard errors come from the `last`, whose weights are those before the last step.
    """

    first: Factorisation
    last: Factorisation
    solution: Floats
    converged: bool
    separation: SeparatingDirection | None


def irls(data: GlmData, usable: Bools | None) -> Task[IrlsResult]:
    """Repeat β ← β + (ZᵀWZ)⁻¹Zᵀw(y − μ) on the usable columns (p,), or on all with None."""
    yield Progress(0, MOST_ITERATIONS)
    scaled, weights = data.scaled, data.weights
    first, point = _first_step(data, usable)
    if data.null is None:
        direction = np.zeros(len(first.kept))
        direction[0] = data.sides[0]
        return IrlsResult(first, first, point.solution, True, SeparatingDirection(direction, 0))

    # R adds 0.1 to the deviance, which would stop a fit with tiny weights at once.
    floor = 0.1 * min(weights.mean(), 1)
    for iteration in range(1, MOST_ITERATIONS):
        yield Progress(iteration, MOST_ITERATIONS)
        last = factorise(scaled, weights * point.row_residuals.variances, first.kept, tolerance=0)
        # The score is used as it is: a working response divides by variances that may be 0.
        step = last.step(weights * point.row_residuals.residuals)
        slack = SETTLED * (point.deviance + floor)
        before, point = point, _descend(data, point, step, slack)
        stuck = point is before or iteration == MOST_ITERATIONS - 1
        if before.deviance - point.deviance < slack or stuck:
            moves = scaled.combined(step)
            separation = _separation(data, first.kept, point, step, moves)
            steady = last.rank == first.rank and bool(np.abs(moves).max() < STEADY)
            if separation or steady or stuck:
                break
    return IrlsResult(first, last, point.solution, steady, separation)


def _first_step(data: GlmData, usable: Bools | None) -> tuple[Factorisation, Iterate]:
    eta = data.family.start(data.y, data.weights)
    residuals, variances, _ = data.family.row_residuals(data.y, eta)
    factorisation = factorise(data.scaled, data.weights * variances, usable)
    point = data.at(factorisation.solve(eta - data.offset + residuals / variances))
    # Coming back from a wild first step would take one iteration for each unit of η.
    if data.null and not point.deviance <= 10 * (data.null.deviance + data.weights.sum()):
        point = data.null
    return factorisation, point


def _descend(data: GlmData, start: Iterate, step: Floats, slack: float) -> Iterate:
    """Halve the step until the deviance does not rise. If it always does, stay."""
    step = step / max(np.abs(step).max() / _LONGEST_STEP, 1)
    for halvings in range(_MOST_HALVINGS):
        point = data.at(start.solution + step / 2**halvings)
        if point.deviance < start.deviance + slack:
            return point
    return start


def _separation(
    data: GlmData, usable: Bools, point: Iterate, step: Floats, moves: Floats
) -> SeparatingDirection | None:
    on_bound = (data.sides != 0) & (np.abs(point.row_residuals.residuals) < _ON_THE_BOUND)
    suspects = on_bound | (data.sides * moves > STEADY)
    return find_separation(data.scaled, usable, data.sides, suspects, (point.solution, step))
