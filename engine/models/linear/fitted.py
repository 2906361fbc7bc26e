"""Fitted linear models, as the studies see them. Import this only when one is fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.models.base import Steps
from learnscope.engine.models.capabilities import Coefficients, Inference
from learnscope.engine.models.linear.fit import Fit
from learnscope.engine.models.linear.predictor import Predictor
from learnscope.engine.models.linear.ridge import RidgePath
from learnscope.engine.models.predictions import Predictions


@dataclass(frozen=True, eq=False)
class LinearFit:
    """One fit by least squares or as a GLM. For rates it predicts one unit of exposure."""

    names: Sequence[str]
    spreads: Floats
    core: Inference

    @classmethod
    def of(cls, terms: DesignMatrix, fit: Fit, scale: str = "{}", ratio: str = "") -> "LinearFit":
        fit = fit if terms.conversion is None else fit.converted(terms.conversion)
        return cls(terms.names, terms.spreads, Inference(fit, terms.columns, scale, ratio))

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return Predictions(self.core.fit.predict(self.core.columns(x))[None])

    def coefficients(self, steps: Steps) -> Coefficients:
        return Coefficients(self.names, self.core.fit.coefficients.estimates[None], self.spreads)

    def inference(self, step: float) -> Inference:
        return self.core

    def warnings(self, step: float) -> list[str]:
        fit, found = self.core.fit, []
        if fit.separated:
            text = _("Separation: no finite estimate exists for {names}. Predictions are limits.")
            found.append(text.format(names=self._named(fit.coefficients.diverging)))
        if not fit.converged:
            found.append(_("The fit did not converge, so its estimates cannot be relied on."))
        if fit.coefficients.aliased.any():
            text = _("Left out as aliased, being constant or made of earlier terms: {names}.")
            found.append(text.format(names=self._named(fit.coefficients.aliased)))
        return found

    def _named(self, chosen: Bools) -> str:
        return listing(list(compress(self.names, chosen)), 6)


@dataclass(frozen=True, eq=False)
class NestedFits:
    """A path whose steps are different linear fits, each made when it is first needed."""

    make: Callable[[int], LinearFit]
    nbytes: int
    _made: dict[int, LinearFit] = field(default_factory=dict)

    def at(self, step: float) -> LinearFit:
        if int(step) not in self._made:
            self._made[int(step)] = self.make(int(step))
        return self._made[int(step)]

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return Predictions(np.vstack([self.at(step).predict(x, steps).values for step in steps]))

    def coefficients(self, steps: Steps) -> Coefficients:
        (step,) = steps
        return self.at(step).coefficients(steps)

    def inference(self, step: float) -> Inference:
        return self.at(step).core

    def warnings(self, step: float) -> list[str]:
        return self.at(step).warnings(step)


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearFit):
    """The odds of the second of the two classes that `labels` names."""

    labels: Ints
    classes: int

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        second = super().predict(x, steps).values
        return Predictions.most_probable(np.array([1 - second, second]), self.labels, self.classes)


@dataclass(frozen=True, eq=False)
class OneAgainstRest:
    """Of each class's fit only what predicts is kept, since the whole holds a copy of the rows."""

    terms: DesignMatrix
    predictors: Sequence[Predictor]
    texts: Sequence[str]
    labels: Ints
    classes: int

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        columns = self.terms.columns(x)
        odds = np.array([[each.predict(columns)] for each in self.predictors])
        # Under separation, every class may rule itself out. Then they share equally.
        odds += ~odds.any(axis=0)
        return Predictions.most_probable(odds / odds.sum(axis=0), self.labels, self.classes)

    def work(self, queries: int) -> int:
        return queries * len(self.predictors) * (3 + len(self.terms.names) // 3)

    def warnings(self, step: float) -> list[str]:
        return list(dict.fromkeys(self.texts))


@dataclass(frozen=True, eq=False)
class RidgeFit:
    terms: DesignMatrix
    path: RidgePath

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        return Predictions(self.path.predict(self.terms.columns(x), np.array(steps)))

    def coefficients(self, steps: Steps) -> Coefficients:
        return Coefficients(
            self.terms.names, self.path.coefficients(np.array(steps)), self.terms.spreads
        )

    def penalties(self) -> tuple[float, float]:
        squares = self.path.singular_values**2 if len(self.path.singular_values) else np.ones(1)
        return max(squares.min() / 30, squares.max() / 1e7), squares.max() * 30
