"""What a fitted LDA or QDA computes, written in the columns' own units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.standardised import StandardisedDesign
from learnscope.engine.models.discriminant import (
    DiscriminantFit,
    LinearDiscriminant,
    QuadraticDiscriminant,
)

# An axis with less than this share of the variance between the classes is rounding.
_FLAT = 1e-8


class Polynomials(NamedTuple):
    """`values` (classes, terms) are the coefficients of each δₖ, with the constant first."""

    names: Sequence[str]
    values: Floats


class FisherAxes(NamedTuple):
    """LD1, LD2, …: the combinations of the columns that best separate the classes' means.

    Each has variance 1 within the classes, and `shares` (axes,) of the variance between them.
    """

    design: StandardisedDesign
    directions: Floats
    shares: Floats

    @property
    def coefficients(self) -> Floats:
        """(columns, axes): the `scaling` of MASS's `lda`, up to each axis's sign."""
        return self.directions / self.design.scale[:, None]

    def scores(self, x: Floats) -> Floats:
        """(rows, axes) for encoded rows x. Their mean in training is 0."""
        return self.design.columns(x) @ self.directions


def fisher_axes(fit: DiscriminantFit, linear: LinearDiscriminant) -> FisherAxes:
    """The eigenvectors of Σ⁺B, for B = Σ πₖμₖμₖᵀ. Each rises from the first class to the last.

    They lie in the span of the slopes Σ⁺μₖ, so the eigenproblem is only classes × classes.
    """
    roots = np.sqrt(fit.priors)[:, None]
    means, slopes = fit.standardised_means, roots * linear.slopes
    variances, vectors = np.linalg.eigh(roots * means @ slopes.T)
    order = np.flatnonzero(variances > _FLAT * max(variances[-1], _FLAT))[::-1]
    directions = slopes.T @ vectors[:, order] / np.sqrt(variances[order])
    directions *= np.where((means[-1] - means[0]) @ directions < 0, -1, 1)
    return FisherAxes(fit.design, directions, variances[order] / variances[order].sum())


def linear_functions(fit: DiscriminantFit, linear: LinearDiscriminant) -> Polynomials:
    """δₖ(x) = xᵀΣ⁺μₖ − μₖᵀΣ⁺μₖ/2 + ln πₖ."""
    slopes = (linear.slopes + linear.shift) / fit.design.scale
    constants = np.log(fit.priors) - np.vecdot(slopes, fit.means) / 2
    return Polynomials(fit.design.design.names, np.column_stack([constants, slopes]))


def quadratic_functions(fit: DiscriminantFit, quadratic: QuadraticDiscriminant) -> Polynomials:
    """δₖ(x) = −(x − μₖ)ᵀΣₖ⁻¹(x − μₖ)/2 − ln |Σₖ|/2 + ln πₖ, multiplied out."""
    used = quadratic.used
    scale, means = fit.design.scale[used], fit.means[:, used]
    roots = quadratic.inverse_roots / scale[:, None]
    precisions = roots @ roots.mT
    slopes = np.einsum("kij,kj->ki", precisions, means)
    constants = quadratic.intercepts - np.log(scale).sum() - np.vecdot(slopes, means) / 2
    first, second = np.triu_indices(len(used))
    products = -precisions[:, first, second] * np.where(first == second, 0.5, 1)
    names = [fit.design.design.names[1 + column] for column in used]
    pairs = [
        f"{names[i]}²" if i == j else f"{names[i]} × {names[j]}"
        for i, j in zip(first, second, strict=True)
    ]
    return Polynomials(
        [_("(intercept)"), *names, *pairs], np.column_stack([constants, slopes, products])
    )
