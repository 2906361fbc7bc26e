"""Fits through the origin. The intercept keeps its place among the coefficients, and stays 0."""

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.scaling import ScaledColumns, Scaling
from learnscope.engine.models.linear.sparse_columns import SparseColumns


def usable_columns(
    x: Floats, weights: Floats | None, intercept: bool
) -> tuple[ScaledColumns, Bools | None]:
    """The scaled columns of x (rows, p − 1), and those (p,) that a fit may use, if not all.

    Without an intercept to absorb their centres, the columns are only divided by their sizes.
    """
    scaled = ScaledColumns.of(x, weights)
    if intercept:
        return scaled, None
    if not np.any(x if weights is None else x[weights > 0]):
        raise InputError(_("Without an intercept, a model needs a term that is not always 0."))
    sizes = np.append(1.0, np.abs(x).max(axis=0))
    scaling = Scaling(np.zeros(x.shape[1]), np.where(sizes > 0, sizes, 1), np.zeros(len(sizes)))
    columns = scaling.columns(x)
    return ScaledColumns(scaling, columns, SparseColumns.of(columns)), np.arange(len(sizes)) > 0
