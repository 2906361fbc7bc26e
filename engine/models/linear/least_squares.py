"""Linear regression, as R's `lm`."""

import math

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.design.checks import EPSILON
from learnscope.engine.models.linear.factorisation import factorise
from learnscope.engine.models.linear.families import GAUSSIAN
from learnscope.engine.models.linear.intercept import usable_columns
from learnscope.engine.models.linear.predictor import LinearPredictor
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.models.linear.scaling import check_response


def least_squares(
    x: Floats, y: Floats, weights: Floats | None = None, intercept: bool = True
) -> GlmResults:
    """Minimise Σ w (y − β₀ − xβ)², for x (rows, p − 1) and y and weights (rows,)."""
    y, weights = check_response(y, weights)
    scaled, usable = usable_columns(x, weights, intercept)
    factorisation = factorise(scaled, weights, usable)
    rows = len(y) if weights is None else int(np.count_nonzero(weights))
    total = float(rows if weights is None else weights.sum())
    weights = scaled.weights(weights)
    mean = float(weights.dot(y)) / total if intercept else 0.0
    centred = y - mean  # so that a response far from zero keeps its digits
    solution = factorisation.solve(centred)
    explained = solution.dot(scaled.columns)
    row_residuals = GAUSSIAN.row_residuals(centred, explained)
    rss = float(weights.dot(row_residuals.deviances))

    # Residuals no larger than the rounding of the data would give tests of pure noise.
    size = abs(mean) + float(abs(solution).dot(scaled.scaling.origins + 2.0))
    df_residual = rows - factorisation.rank
    if df_residual == 0 or math.sqrt(rss / total) <= 2 * EPSILON * size:
        rss, row_residuals = (
            0.0,
            GAUSSIAN.row_residuals(np.where(weights > 0, explained, centred), explained),
        )

    solution[0] += mean
    return GlmResults(
        predictor=LinearPredictor(GAUSSIAN, scaled.scaling, solution),
        columns=scaled.columns,
        y=y,
        weights=weights,
        row_residuals=row_residuals,
        deviance=rss,
        df_residual=df_residual,
        factorisation=factorisation,
        working_weights=weights,
        root=factorisation.root,
    )
