"""The factors that naive Bayes multiplies for one row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.rows import Predictor
from learnscope.engine.models.naive_bayes import NaiveBayesFit
from learnscope.engine.studies.regression.summary import typed_value


@dataclass(frozen=True, eq=False)
class Factor:
    """The log of one predictor's probability or density in each class, at the row's `value`.

    `place` is its column among the fit's levels, or among its normal curves.
    """

    predictor: Predictor
    value: str
    place: int
    logs: Floats

    @property
    def is_density(self) -> bool:
        return self.predictor.levels is None


@dataclass(frozen=True, eq=False)
class WorkedRow:
    """An encoded row `x` under a fit. Arrays follow its `classes`, which are those that occur."""

    fit: NaiveBayesFit
    classes: list[str]
    x: Floats

    def described(self, columns: Ints) -> list[tuple[Predictor, int]]:
        """The predictor of each of these columns of x, and the column's place within it."""
        every = [(each, level) for each in self.fit.predictors for level in range(each.width)]
        return [every[column] for column in columns]

    @cached_property
    def factors(self) -> list[Factor]:
        """In the predictors' order. A number that never varies has none."""
        levels, normals = self.fit.levels, self.fit.normals
        taken = np.flatnonzero(self.x[levels.columns])
        with np.errstate(divide="ignore"):
            of_levels = np.log(levels.shares[:, taken])
        logs = np.hstack([of_levels, normals.log_densities(self.x[normals.columns])])
        columns = np.append(levels.columns[taken], normals.columns)
        places, factors = [*taken.tolist(), *range(len(normals.columns))], []
        for n, (predictor, level) in enumerate(self.described(columns)):
            value = typed_value(predictor, level if predictor.levels else self.x[columns[n]])
            factors.append(Factor(predictor, value, places[n], logs[:, n]))
        return [factors[n] for n in np.argsort(columns)]

    @cached_property
    def log_likelihoods(self) -> Floats:
        return np.sum([factor.logs for factor in self.factors], axis=0)

    @property
    def log_products(self) -> Floats:
        return self.log_likelihoods + np.log(self.fit.priors)

    @property
    def log_total(self) -> float:
        return float(np.logaddexp.reduce(self.log_products))

    @cached_property
    def posteriors(self) -> Floats:
        return self.fit.predict(self.x[None], [0]).by_class[self.fit.labels, 0, 0]
