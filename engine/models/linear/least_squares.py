"""Linear regression, as R's `lm`."""

import numpy as np

from engine.arrays import Floats
from engine.i18n import _
from engine.models.linear.decomposition import decompose
from engine.models.linear.design import EPSILON, Design, checked, row_weights
from engine.models.linear.families import GAUSSIAN
from engine.models.linear.fit import Fit
from engine.models.linear.predictor import Predictor


def least_squares(x: Floats, y: Floats, weights: Floats | None = None) -> Fit:
    """Minimise Σ w (y − β₀ − xβ)², for x (rows, predictors) and y and weights (rows,)."""
    y, weights = checked(y, _("The response")), row_weights(weights, len(y))
    design = Design.of(x, weights)
    decomposition = decompose(design, weights)
    total = weights.sum()
    mean = weights @ y / total
    centred = y - mean  # so that a response far from zero keeps its digits
    solution = decomposition.solve(centred)
    explained = solution @ design.columns
    misfit = GAUSSIAN.misfit(centred, explained)
    rss = float(weights @ misfit.deviances)
    tss = float(weights @ (centred - weights @ centred / total) ** 2)

    # Residuals no larger than the rounding of the data would give tests of pure noise.
    size = abs(mean) + np.sqrt(tss / total) + np.abs(solution) @ (design.scaling.origins + 1)
    exact = decomposition.rank == np.count_nonzero(weights)
    if exact or np.sqrt(rss / total) <= 2 * EPSILON * size:
        rss, misfit = 0.0, GAUSSIAN.misfit(np.where(weights > 0, explained, centred), explained)
    if np.sqrt(tss / total) <= EPSILON * abs(mean):
        tss = 0.0

    solution[0] += mean
    return Fit(
        predictor=Predictor(GAUSSIAN, design.scaling, solution),
        columns=design.columns,
        y=y,
        weights=weights,
        eta=explained + mean,
        misfit=misfit,
        deviance=rss,
        null_deviance=tss,
        structure=decomposition,
        working_weights=weights,
        root=decomposition.root,
        free=np.empty((len(solution), 0)),
    )
