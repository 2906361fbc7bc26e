"""Linear regression, as R's `lm`."""

import math

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.decomposition import decompose
from learnscope.engine.models.linear.design import EPSILON, Design, checked_response
from learnscope.engine.models.linear.families import GAUSSIAN
from learnscope.engine.models.linear.fit import Fit
from learnscope.engine.models.linear.predictor import Predictor


def least_squares(x: Floats, y: Floats, weights: Floats | None = None) -> Fit:
    """Minimise Σ w (y − β₀ − xβ)², for x (rows, predictors) and y and weights (rows,)."""
    y, weights = checked_response(y, weights)
    design = Design.of(x, weights)
    decomposition = decompose(design, weights)
    rows = len(y) if weights is None else int(np.count_nonzero(weights))
    total = float(rows if weights is None else weights.sum())
    weights = design.weights(weights)
    mean = float(weights.dot(y)) / total
    centred = y - mean  # so that a response far from zero keeps its digits
    solution = decomposition.solve(centred)
    explained = solution.dot(design.columns)
    misfit = GAUSSIAN.misfit(centred, explained)
    rss = float(weights.dot(misfit.deviances))

    # Residuals no larger than the rounding of the data would give tests of pure noise.
    size = abs(mean) + float(abs(solution).dot(design.scaling.origins + 2.0))
    df_residual = rows - decomposition.rank
    if df_residual == 0 or math.sqrt(rss / total) <= 2 * EPSILON * size:
        rss, misfit = 0.0, GAUSSIAN.misfit(np.where(weights > 0, explained, centred), explained)

    solution[0] += mean
    return Fit(
        predictor=Predictor(GAUSSIAN, design.scaling, solution),
        columns=design.columns,
        y=y,
        weights=weights,
        misfit=misfit,
        deviance=rss,
        df_residual=df_residual,
        find_null_deviance=lambda: _total_squares(y, weights),
        structure=decomposition,
        working_weights=weights,
        root=decomposition.root,
    )


def _total_squares(y: Floats, weights: Floats) -> float:
    """Σ w (y − ȳ)², or 0 for a response that varies only by its rounding."""
    mean = np.average(y, weights=weights)
    centred = y - mean
    squares = float(weights @ (centred - np.average(centred, weights=weights)) ** 2)
    return squares if math.sqrt(squares / weights.sum()) > EPSILON * abs(mean) else 0.0
