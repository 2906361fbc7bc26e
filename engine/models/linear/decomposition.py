"""Weighted least squares itself: which terms can be estimated, and how to solve for them."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.models.linear.design import EPSILON, Design, row_blocks

# R's tolerance. It applies to the centred column here, so a column far from zero is kept.
COLLINEAR = 1e-7
# Cross-products lose as many digits as the largest variance inflation factor has.
_MOST_INFLATION = 1e4


@dataclass(frozen=True, eq=False)
class Decomposition:
    """`root` (terms, rank) makes the kept terms orthonormal, in order: root·rootᵀ = (ZᵀWZ)⁻¹.

    Its rows for the other terms are zero.
    """

    design: Design
    weights: Floats
    kept: Bools
    root: Floats

    @property
    def rank(self) -> int:
        return self.root.shape[1]

    def effects(self, y: Floats) -> Floats:
        """The coordinates (…, rank) of y (…, rows) along the orthonormal terms."""
        columns = self.design.columns
        effects = (y * self.weights) @ columns.T @ self.root
        # Fitting the residuals once more wins back the digits that the first pass lost.
        residuals = y - effects @ self.root.T @ columns
        return effects + (residuals * self.weights) @ columns.T @ self.root

    def solve(self, y: Floats) -> Floats:
        """The coefficients (…, terms) that minimise Σ w (y − Zβ)²."""
        return self.effects(y) @ self.root.T

    def null_space(self, dropped: Bools) -> Floats:
        """(terms, dropped): for each dropped term, coefficients with it that change no fit."""
        vectors = -self.solve(self.design.columns[dropped]).T
        vectors[dropped] = np.eye(vectors.shape[1])
        return vectors


def decompose(
    design: Design, weights: Floats, usable: Bools | None = None, tolerance: float = COLLINEAR
) -> Decomposition:
    """Keep each usable term that the kept terms before it do not explain, as R does."""
    terms, rows = design.columns.shape
    chosen = np.arange(terms) if usable is None else np.flatnonzero(usable)
    columns = design.columns if len(chosen) == terms else design.columns[chosen]
    origins, root_weights = design.scaling.origins[chosen], np.sqrt(weights)
    inverse = _by_cross_products(columns, root_weights, origins) if rows >= len(chosen) else None
    if inverse is None:
        independent, inverse = _in_order(triangle(columns, root_weights), origins, tolerance)
        chosen = chosen[independent]
    kept, root = np.zeros(terms, dtype=bool), np.zeros((terms, len(chosen)))
    kept[chosen], root[chosen] = True, inverse
    return Decomposition(design, weights, kept, root)


def triangle(columns: Floats, root_weights: Floats) -> Floats:
    """R of the QR decomposition of the weighted rows, taken a block at a time."""
    r = np.empty((0, len(columns)))
    for block in row_blocks(columns):
        stacked = np.hstack([r.T, columns[:, block] * root_weights[block]])
        r = np.asarray(np.linalg.qr(stacked.T, mode="r"))
    return r


def rounding(norms: Floats, origins: Floats) -> Floats:
    """The length that rounding alone can give each term, in the data or in a decomposition."""
    return 4 * EPSILON * origins * norms[0] + 1e-13 * norms


def _by_cross_products(columns: Floats, root_weights: Floats, origins: Floats) -> Floats | None:
    """R⁻¹ by Cholesky, several times faster than QR, or None where that would cost digits."""
    products = np.zeros((len(columns), len(columns)))
    for block in row_blocks(columns):
        weighted = columns[:, block] * root_weights[block]
        products += weighted @ weighted.T
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(products, upper=True))
    except np.linalg.LinAlgError:
        return None
    norms = np.sqrt(products.diagonal())
    inflation = np.square(inverse * norms[:, None]).sum(axis=1)
    noise = rounding(norms, origins) @ np.abs(inverse)
    return inverse if inflation.max() < _MOST_INFLATION and noise.max() < 1 else None


def _in_order(r: Floats, origins: Floats, tolerance: float) -> tuple[list[int], Floats]:
    """The independent columns of R, and their R⁻¹, by Gram–Schmidt."""
    size = len(r)
    noise = rounding(np.linalg.norm(r, axis=0), origins)
    spread = np.linalg.norm(r[1:], axis=0)  # the first row is the part along the intercept
    basis, inverse = np.zeros((size, size)), np.zeros((size, size))
    kept: list[int] = []
    for term, column in enumerate(r.T):
        rank = len(kept)
        if rank == size:
            break
        earlier = basis[:rank]
        along = earlier @ column
        along += earlier @ (column - along @ earlier)
        rest = column - along @ earlier
        length = np.linalg.norm(rest)
        slopes = inverse[:rank, :rank] @ along
        if length > max(tolerance * spread[term], noise[term] + noise[kept] @ np.abs(slopes)):
            basis[rank] = rest / length
            inverse[:rank, rank], inverse[rank, rank] = -slopes / length, 1 / length
            kept.append(term)
    return kept, inverse[: len(kept), : len(kept)]
