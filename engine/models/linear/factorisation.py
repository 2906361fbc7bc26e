"""The factorisation behind weighted least squares: which columns are aliased, and the solution."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.data.design.checks import EPSILON, largest
from learnscope.engine.models.linear.scaling import ScaledColumns, row_blocks

# R's tolerance. It applies to the centred column here, so a column far from zero is kept.
COLLINEAR = 1e-7
# Cross-products lose as many digits as the largest variance inflation factor has.
_MOST_INFLATION = 1e4
_DATA_ROUNDING = 4 * EPSILON


class Factorisation(NamedTuple):
    """`root` (p, rank) makes the kept columns orthonormal, in order: root·rootᵀ = (ZᵀWZ)⁻¹.

    Its rows for the other columns are zero. `weights` is None where all are 1.
    """

    scaled: ScaledColumns
    weights: Floats | None
    kept: Bools
    root: Floats

    @property
    def rank(self) -> int:
        return self.root.shape[1]

    def step(self, residuals: Floats) -> Floats:
        """(ZᵀWZ)⁻¹Zᵀr as (…, p), for residuals r (…, rows) that are already weighted."""
        return residuals.dot(self.scaled.columns.T).dot(self.root).dot(self.root.T)

    def solve(self, y: Floats) -> Floats:
        """The coefficients (…, p) that minimise Σ w (y − Zβ)², for y (…, rows)."""
        weights = self.weights
        first = self.step(y if weights is None else y * weights)
        # Fitting the residuals once more wins back the digits that the first pass lost.
        rest = y - first.dot(self.scaled.columns)
        return first + self.step(rest if weights is None else rest * weights)

    def null_space(self, dropped: Bools) -> Floats:
        """(p, dropped): for each dropped column, coefficients with it that change no fit."""
        vectors = -self.solve(self.scaled.columns[dropped]).T
        vectors[dropped] = np.eye(vectors.shape[1])
        return vectors


def factorise(
    scaled: ScaledColumns,
    weights: Floats | None,
    usable: Bools | None = None,
    tolerance: float = COLLINEAR,
) -> Factorisation:
    """Keep each usable column that the kept columns before it do not explain, as R does."""
    columns, origins = scaled.columns, scaled.scaling.origins
    size = len(columns)
    kept = ~np.zeros(size, bool) if usable is None else usable.copy()
    if usable is not None and np.count_nonzero(usable) < size:
        columns, origins = columns[usable], origins[usable]
    root = _by_cross_products(columns, weights, origins) if len(columns) else np.empty((0, 0))
    if root is None:
        independent, root = _in_order(qr_triangle(columns, weights), origins, tolerance)
        kept[np.delete(np.flatnonzero(kept), independent)] = False
    if len(root) < size:
        root, inverse = np.zeros((size, len(root))), root
        root[kept] = inverse
    return Factorisation(scaled, weights, kept, root)


def qr_triangle(columns: Floats, weights: Floats | None) -> Floats:
    """R of the QR decomposition of the weighted rows, taken a block at a time."""
    r = np.empty((0, len(columns)))
    for block in row_blocks(*columns.shape):
        stacked = np.hstack([r.T, _weighted(columns, weights, block)])
        r = np.asarray(np.linalg.qr(stacked.T, mode="r"))
    return r


def rounding(norms: Floats, origins: Floats) -> Floats:
    """The length that rounding alone can give each column, in the data or in a decomposition."""
    return _DATA_ROUNDING * origins * norms[0] + 1e-13 * norms


def _weighted(columns: Floats, weights: Floats | None, block: slice) -> Floats:
    return columns[:, block] if weights is None else columns[:, block] * np.sqrt(weights[block])


@np.errstate(over="ignore", invalid="ignore")  # vanishing weights, which fail the test at the end
def _by_cross_products(columns: Floats, weights: Floats | None, origins: Floats) -> Floats | None:
    """R⁻¹ by Cholesky, several times faster than QR, or None where that would cost digits."""
    size, rows = columns.shape
    if rows < size:
        return None
    for block in row_blocks(size, rows):
        weighted = _weighted(columns, weights, block)
        if block.start == 0:
            products = weighted @ weighted.T
        else:
            products += weighted @ weighted.T
    r, singular = dpotrf(products)
    if singular:
        return None
    inverse = dtrtri(r)[0]
    variances = np.vecdot(inverse, inverse)
    # This bounds what the data's own rounding adds to an orthonormal column, whose length is 1.
    noise = _DATA_ROUNDING * r.item(0) * origins.dot(np.sqrt(variances))
    inflation = largest(variances * products.diagonal())
    return inverse if inflation < _MOST_INFLATION and noise < 0.5 else None


def _in_order(r: Floats, origins: Floats, tolerance: float) -> tuple[list[int], Floats]:
    """The independent columns of R, and their R⁻¹, by Gram–Schmidt."""
    size = len(r)
    noise = rounding(np.linalg.norm(r, axis=0), origins)
    spread = np.linalg.norm(r[1:], axis=0)  # the first row is the part along the intercept
    basis, inverse = np.zeros((size, size)), np.zeros((size, size))
    kept: list[int] = []
    for place, column in enumerate(r.T):
        rank = len(kept)
        if rank == size:
            break
        earlier = basis[:rank]
        along = earlier @ column
        along += earlier @ (column - along @ earlier)
        rest = column - along @ earlier
        length = np.linalg.norm(rest)
        slopes = inverse[:rank, :rank] @ along
        if length > max(tolerance * spread[place], noise[place] + noise[kept] @ np.abs(slopes)):
            basis[rank] = rest / length
            inverse[:rank, rank], inverse[rank, rank] = -slopes / length, 1 / length
            kept.append(place)
    return kept, inverse[: len(kept), : len(kept)]
