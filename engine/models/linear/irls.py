"""Iteratively reweighted least squares, up to a maximum or to a proof that there is none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.decomposition import Decomposition, decompose
from learnscope.engine.models.linear.design import Design
from learnscope.engine.models.linear.families import GlmFamily, Misfit
from learnscope.engine.models.linear.predictor import Escape
from learnscope.engine.models.linear.separation import find_escape
from learnscope.engine.runtime.progress import Progress, Task

MOST_ITERATIONS = 100
_MOST_HALVINGS = 60
_LONGEST_STEP = 1e12  # vanishing variances can ask for more than halving would undo
_SETTLED = 1e-8  # R's bound on the relative change of the deviance
# Under separation each step moves some η by 1 or more, however little the deviance changes.
_STEADY = 0.01
_ON_THE_BOUND = 1e-8


@dataclass(frozen=True, eq=False)
class Point:
    solution: Floats
    eta: Floats
    misfit: Misfit
    deviance: float


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows of positive weight."""

    family: GlmFamily
    design: Design
    y: Floats
    weights: Floats
    offset: Floats

    def subset(self, rows: Bools) -> "Problem":
        if rows.all():
            return self
        design = self.design.subset(rows)
        return Problem(self.family, design, self.y[rows], self.weights[rows], self.offset[rows])

    def at(self, solution: Floats) -> Point:
        eta = solution @ self.design.columns + self.offset
        misfit = self.family.misfit(self.y, eta)
        with np.errstate(over="ignore"):  # a step that went too far, and will be halved
            return Point(solution, eta, misfit, float(self.weights @ misfit.deviances))

    @cached_property
    def sides(self) -> Floats:
        return self.family.sides(self.y)

    @cached_property
    def null(self) -> Point | None:
        """The fit of the intercept alone, unless that already diverges."""
        if abs(self.sides.sum()) == len(self.y):
            return None
        solution = np.zeros(len(self.design.columns))
        solution[0] = self.family.null_intercept(self.y, self.weights, self.offset)
        return self.at(solution)


@dataclass(frozen=True, eq=False)
class Outcome:
    """As in R, standard errors come from `last`, whose weights are those before the last step."""

    first: Decomposition
    last: Decomposition
    solution: Floats
    converged: bool
    escape: Escape | None


def iterate(problem: Problem, usable: Bools | None) -> Task[Outcome]:
    yield Progress(0, MOST_ITERATIONS)
    design, weights = problem.design, problem.weights
    first, point = _first_step(problem, usable)
    if problem.null is None:
        direction = np.zeros(len(first.kept))
        direction[0] = problem.sides[0]
        return Outcome(first, first, point.solution, True, Escape(direction, 0))

    # R adds 0.1 to the deviance, which would stop a fit with tiny weights at once.
    floor = 0.1 * min(weights.mean(), 1)
    for iteration in range(1, MOST_ITERATIONS):
        yield Progress(iteration, MOST_ITERATIONS)
        last = decompose(design, weights * point.misfit.variances, first.kept, tolerance=0)
        # The score is used as it is: a working response divides by variances that may be 0.
        step = last.step(weights * point.misfit.residuals)
        slack = _SETTLED * (point.deviance + floor)
        before, point = point, _descend(problem, point, step, slack)
        stuck = point is before or iteration == MOST_ITERATIONS - 1
        if before.deviance - point.deviance < slack or stuck:
            moves = step @ design.columns
            escape = _escape(problem, first.kept, point, step, moves)
            steady = last.rank == first.rank and bool(np.abs(moves).max() < _STEADY)
            if escape or steady or stuck:
                break
    return Outcome(first, last, point.solution, steady, escape)


def _first_step(problem: Problem, usable: Bools | None) -> tuple[Decomposition, Point]:
    eta = problem.family.start(problem.y, problem.weights)
    residuals, variances, _ = problem.family.misfit(problem.y, eta)
    decomposition = decompose(problem.design, problem.weights * variances, usable)
    point = problem.at(decomposition.solve(eta - problem.offset + residuals / variances))
    # Coming back from a wild first step would take one iteration for each unit of η.
    if problem.null and not point.deviance <= 10 * (problem.null.deviance + problem.weights.sum()):
        point = problem.null
    return decomposition, point


def _descend(problem: Problem, start: Point, step: Floats, slack: float) -> Point:
    """Halve the step until the deviance does not rise. If it always does, stay."""
    step = step / max(np.abs(step).max() / _LONGEST_STEP, 1)
    for halvings in range(_MOST_HALVINGS):
        point = problem.at(start.solution + step / 2**halvings)
        if point.deviance < start.deviance + slack:
            return point
    return start


def _escape(
    problem: Problem, usable: Bools, point: Point, step: Floats, moves: Floats
) -> Escape | None:
    arrived = (problem.sides != 0) & (np.abs(point.misfit.residuals) < _ON_THE_BOUND)
    suspects = arrived | (problem.sides * moves > _STEADY)
    return find_escape(problem.design, usable, problem.sides, suspects, (point.solution, step))
