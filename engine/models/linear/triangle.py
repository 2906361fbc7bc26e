"""Standardised columns and a centred response, reduced to as many rows as there are columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TypeVar

import numpy as np
from scipy.linalg import svd

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.factorisation import qr_triangle, rounding
from learnscope.engine.models.linear.scaling import ScaledColumns, Scaling, check_response
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task

T = TypeVar("T")
# Narrower problems are solved at once, and thousands of resamples would only crowd the cache.
_CACHED_FROM = 22


@dataclass(frozen=True, eq=False)
class Triangle:
    """R of the QR decomposition of [z, y − ȳ], where z has weighted mean 0 and variance 1.

    `columns` (at most p, p − 1) and `response` have the sums of squares and products of the data,
    so a fit to them is the fit to the data. A constant column is 0 in both `columns` and `units`.
    Triangles of the same data are equal, so that one can be the key of a cache.
    """

    columns: Floats
    response: Floats
    weight: float
    """The number of rows, or their total weight."""
    mean: float
    scaling: Scaling
    means: Floats
    units: Floats
    """z = (a column of `scaling` − its mean in `means`) × its unit."""
    noise: Floats
    """The length that rounding alone can give each of `columns`."""

    @classmethod
    def of(cls, x: Floats, y: Floats, weights: Floats | None = None) -> "Triangle":
        """For x (rows, p − 1), and y and weights (rows,)."""
        y, weights = check_response(y, weights)
        scaled = ScaledColumns.of(x, weights)
        shift = np.average(y, weights=weights)
        # R's first row holds the weighted means, and the rest is the R of the centred columns.
        r = qr_triangle(np.vstack([scaled.columns, y - shift]), weights)
        means, centred = r[0, 1:] / r[0, 0], r[1:, 1:-1]
        noise = rounding(np.linalg.norm(r[:, :-1], axis=0), scaled.scaling.origins)[1:]
        spreads = np.linalg.norm(centred, axis=0)
        units = np.divide(abs(r[0, 0]), spreads, out=np.zeros_like(spreads), where=spreads > noise)
        return cls(
            columns=centred * units,
            response=r[1:, -1],
            weight=float(len(y) if weights is None else weights.sum()),
            mean=float(shift + means[-1]),
            scaling=scaled.scaling,
            means=means[:-1],
            units=units,
            noise=noise * units,
        )

    @property
    def total(self) -> float:
        """The total sum of squares, Σ w (y − ȳ)²."""
        return float(self.response @ self.response)

    def rss(self, slopes: Floats) -> Floats:
        """The residual sum of squares (fits,) that these slopes of z (fits, p − 1) leave."""
        residuals = self.response - slopes @ self.columns.T
        return np.vecdot(residuals, residuals)

    def unstandardised(self, slopes: Floats) -> Floats:
        """Slopes of z (fits, p − 1) as coefficients (fits, p) of `scaling`'s columns, less ȳ."""
        slopes = slopes * self.units
        return np.column_stack([-slopes @ self.means, slopes])

    def principal_components(self) -> tuple[Floats, Floats, Floats]:
        """The directions (k, p − 1), their singular values (k,), and the response along each (k,).

        The largest comes first. Those that rounding alone could make are left out.
        """
        left, values, right = _svd(self.columns)
        real = values > np.abs(right) @ self.noise + 1e-13 * values.max(initial=0)
        return right[real], values[real], self.response @ left[:, real]

    @cached_property
    def _digest(self) -> bytes:
        parts = self.columns, self.response, self.means, self.units, *self.scaling
        digest = blake2b(np.array([self.weight, self.mean, *self.columns.shape]).tobytes())
        for part in parts:
            digest.update(part.tobytes())
        return digest.digest()

    def __hash__(self) -> int:
        return hash(self._digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Triangle) and self._digest == other._digest


def reused(solver: Callable[..., Task[T]], triangle: Triangle, *limits: int) -> Task[T]:
    """Run a solver. The answer to a wide problem is kept, so that a slider need not wait for it."""
    if len(triangle.units) < _CACHED_FROM:
        return solver(triangle, *limits)
    return _remembered(solver, triangle, *limits)


@cached_task
def _remembered(solver: Callable[..., Task[T]], triangle: Triangle, *limits: int) -> Task[T]:
    return solver(triangle, *limits)


def _svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """LAPACK's fast driver can fail on many equal singular values, where its slow one does not."""
    try:
        return np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        return svd(matrix, full_matrices=False, lapack_driver="gesvd")
