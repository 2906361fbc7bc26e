"""Polynomial columns that keep their rank at high degrees, and the way back to raw powers.

Column k is (x − x₁)…(x − xₖ), scaled to at most 1 on the data, and each node is the data point
where the column before is largest: Newton's basis on Leja points. It adapts to skewed x, where
Legendre's does not. And a product is accurate at any x, whereas the recurrence of polynomials
orthogonal on the data loses every digit at outlying points.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.linear.design import EPSILON, checked


@dataclass(frozen=True, eq=False)
class PolynomialBasis:
    degree: int
    nodes: Floats
    scales: Floats

    @classmethod
    def of(cls, x: Floats, degree: int) -> "PolynomialBasis":
        """For the training values x (rows,). Leave out those of weight 0."""
        x = checked(x, _("The predictors"))
        nodes, scales = [], []
        column, node = np.ones(len(x)), x.min()
        for _power in range(degree):
            gaps = x - node
            gaps[np.abs(gaps) <= 4 * EPSILON * abs(node)] = 0  # the same value, but for rounding
            column *= gaps
            peak = np.abs(column).argmax()
            if column[peak] == 0:
                break
            nodes.append(node)
            scales.append(column[peak])
            column, node = column / column[peak], x[peak]
        return cls(degree, np.array(nodes), np.array(scales))

    def columns(self, x: Floats) -> Floats:
        """(rows, degree): the first k columns and an intercept span the polynomials of degree k.

        Degrees for which there were too few distinct values are zero, so a fit aliases them.
        """
        columns = np.zeros((self.degree, len(x)))
        factors = (x - self.nodes[:, None]) / self.scales[:, None]
        np.cumprod(factors, axis=0, out=columns[: len(self.nodes)])
        return columns.T

    def powers(self) -> Floats:
        """(degree + 1, degree + 1): column k holds the coefficients of 1, x, x², … in term k."""
        powers = np.eye(self.degree + 1)
        with np.errstate(over="ignore", invalid="ignore"):  # a fit reports these as undefined
            for k, (node, scale) in enumerate(zip(self.nodes, self.scales, strict=True)):
                powers[:, k + 1] = (np.roll(powers[:, k], 1) - node * powers[:, k]) / scale
        return powers


def to_raw_powers(parts: Sequence[PolynomialBasis | None]) -> Floats:
    """The matrix for `Fit.converted`, where the predictors are these parts side by side.

    None stands for one column that stays as it is.
    """
    matrix = np.eye(1 + sum(part.degree if part else 1 for part in parts))
    start = 1
    for part in parts:
        if part:
            terms = [0, *range(start, start + part.degree)]
            matrix[np.ix_(terms, terms)] = part.powers()
        start += part.degree if part else 1
    return matrix
