"""Logistic and Poisson regression, as R's `glm`. Each is a stage with an iteration for a step."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.design import Design, checked, checked_response
from learnscope.engine.models.linear.families import BINOMIAL, POISSON, GlmFamily
from learnscope.engine.models.linear.fit import Fit
from learnscope.engine.models.linear.irls import Outcome, Problem, iterate
from learnscope.engine.models.linear.predictor import Escape, Predictor
from learnscope.engine.models.linear.separation import free_directions
from learnscope.engine.runtime.progress import Task


def logistic(x: Floats, y: Floats, weights: Floats | None = None) -> Task[Fit]:
    """logit P(y = 1) = β₀ + xβ, for x (rows, predictors) and y and weights (rows,)."""
    return _glm(BINOMIAL, x, y, weights, None)


def poisson(
    x: Floats, y: Floats, weights: Floats | None = None, offset: Floats | None = None
) -> Task[Fit]:
    """log E(y) = β₀ + xβ + offset, where the offset (rows,) is the log of the exposure."""
    return _glm(POISSON, x, y, weights, offset)


def _glm(
    family: GlmFamily, x: Floats, y: Floats, weights: Floats | None, offset: Floats | None
) -> Task[Fit]:
    y, weights = checked_response(y, weights)
    family.check(y)
    offset = np.zeros(len(y)) if offset is None else checked(offset, _("The log of the exposure"))
    design = Design.of(x, weights)
    weights = design.weights(weights)
    remaining = weights > 0
    everything = Problem(family, design, y, weights, offset)
    used = everything.subset(remaining)

    # In the limit, the rows that an escape moves are fitted exactly, and the others on their own.
    outcome: Outcome | None = yield from iterate(used, None)
    assert outcome
    structure = outcome.first
    escapes: list[Escape] = []
    while outcome and outcome.escape:
        escapes.append(outcome.escape)
        remaining = remaining & (outcome.escape.sides(design.columns) == 0)
        outcome = None
        if remaining.any():
            outcome = yield from iterate(everything.subset(remaining), structure.kept)

    terms = len(design.columns)
    solution: Floats = np.zeros(terms)
    root: Floats = np.zeros((terms, 0))
    working_weights = np.zeros(len(y))
    if outcome:
        solution = outcome.solution
        root = outcome.last.root if outcome.converged else np.full((terms, 1), np.nan)
        working_weights[remaining] = outcome.last.weights
    free = free_directions(outcome.first if outcome else None, structure.kept) if escapes else None

    predictor = Predictor(family, design.scaling, solution, tuple(escapes))
    misfit = family.misfit(y, predictor.eta(design.columns, offset))
    converged = outcome is None or outcome.converged
    saturated = outcome is None or (converged and outcome.first.rank == np.count_nonzero(remaining))
    null_deviance = used.null.deviance if used.null else 0.0
    return Fit(
        predictor=predictor,
        columns=design.columns,
        y=y,
        weights=weights,
        misfit=misfit,
        deviance=0.0 if saturated else float(used.weights @ misfit.deviances[weights > 0]),
        df_residual=len(used.y) - structure.rank,
        find_null_deviance=lambda: null_deviance,
        structure=structure,
        working_weights=working_weights,
        root=root,
        free=free,
        offset=offset,
        converged=converged,
    )
