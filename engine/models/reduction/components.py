"""Regression on principal components, and on those of partial least squares."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.linear.coefficients import ratio
from learnscope.engine.models.linear.triangle import Triangle
from learnscope.engine.runtime.progress import Progress, Task

# A correlation with the residuals that is this small is rounding.
_NO_COVARIANCE = 1e-13


@dataclass(frozen=True, eq=False)
class ComponentPath:
    """The fits on 0, 1, … M uncorrelated components, each a weighted sum of standardised columns.

    `directions` (M, columns) are those weights, and `effects` (M,) the components' coefficients.
    `variances` (M,) are the parts of the columns' total variance that the components reproduce.
    """

    triangle: Triangle
    directions: Floats
    effects: Floats
    variances: Floats

    @property
    def slopes(self) -> Floats:
        """(M + 1, columns): those of the standardised columns, on each number of components."""
        count = len(self.effects)
        return (np.tri(count + 1, count, -1) * self.effects) @ self.directions

    def predictors_explained(self) -> Floats:
        """(M + 1,): the share of the standardised columns' variance, on each number."""
        explained = np.append(0, self.variances.cumsum())
        return ratio(explained, np.full(1, np.count_nonzero(self.triangle.units)))

    def response_explained(self) -> Floats:
        """(M + 1,): R² on each number of components."""
        rss = self.triangle.rss(self.slopes)
        return 1 - ratio(rss, rss[:1])


def principal_components(triangle: Triangle, most: int) -> Task[ComponentPath]:
    """The directions are the right singular vectors, with their largest weight positive."""
    yield Progress(0, 1)
    directions, values, along = (part[:most] for part in triangle.principal_components())
    signs = np.array([np.sign(each[abs(each).argmax()]) for each in directions])
    return ComponentPath(
        triangle, signs[:, None] * directions, signs * along / values, values**2 / triangle.weight
    )


def partial_least_squares(triangle: Triangle, most: int) -> Task[ComponentPath]:
    """NIPALS: weigh the columns by their covariance with y, and take that sum out of them and y.

    The path ends once no column covaries with the residuals, since that is least squares.
    """
    columns, residuals = triangle.columns.copy(), triangle.response.copy()
    most = min(most, *columns.shape)
    directions, loadings = np.zeros((2, most, columns.shape[1]))
    effects, variances = np.zeros((2, most))
    least = _NO_COVARIANCE * (triangle.weight * triangle.total) ** 0.5
    count = 0
    while count < most:
        yield Progress(count, most)
        covariances = residuals @ columns
        if (length := np.linalg.norm(covariances)) <= least:
            break
        weights = covariances / length
        # The same scores, from the columns as they were before any component was taken out.
        direction = weights - (loadings @ weights) @ directions
        scores = columns @ weights
        if (square := scores @ scores) <= (abs(direction) @ triangle.noise) ** 2:
            break
        loading = scores @ columns / square
        directions[count], loadings[count] = direction, loading
        effects[count] = scores @ residuals / square
        variances[count] = square * (loading @ loading) / triangle.weight
        columns -= np.outer(scores, loading)
        residuals -= effects[count] * scores
        count += 1
    return ComponentPath(triangle, directions[:count], effects[:count], variances[:count])
