"""Variance inflation: how much the other terms widen a term's confidence region."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.factorisation import COLLINEAR, qr_triangle
from learnscope.engine.models.linear.protocols import Inference


def variance_inflation(inference: Inference) -> Floats:
    """(terms,), as `car::vif`, for a fit with an intercept and finite estimates.

    For one column it is 1 / (1 − R²), of that column on all the others. For several it is the
    generalised |V|·|S|, for their coefficients' covariance V and their centred cross-products S.
    A GLM's rows have its working weights. It is infinite for a term in an exact dependence.
    """
    fit = inference.fit
    aliases = np.abs(fit.factorisation.null_space(fit.aliased)) > COLLINEAR
    # A constant column, such as that of a level with no rows, depends on no other.
    dependent = aliases[:, np.count_nonzero(aliases[1:], axis=0) > 1]
    factors = []
    for part in inference.design.slices:
        kept = part.start + np.flatnonzero(fit.factorisation.kept[part])
        if dependent[part].any() or not len(kept):
            factors.append(np.inf if dependent[part].any() else np.nan)
            continue
        centred = qr_triangle(fit.columns[[0, *kept]], fit.working_weights).diagonal()[1:]
        covariance = qr_triangle(fit.root[kept], None).diagonal()
        with np.errstate(over="ignore"):
            factors.append(np.exp(2 * np.log(np.abs(centred * covariance)).sum()))
    return np.array(factors)
