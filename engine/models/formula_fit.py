"""Fits to a formula's terms, which predict from the predictors that the terms are made of."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.rows import Predictor
from learnscope.engine.data.term_inputs import TermInputs
from learnscope.engine.models.capabilities import HasWarnings, prediction_cost
from learnscope.engine.models.predictions import FittedModel, Predictions, Steps


@dataclass(frozen=True, eq=False)
class FormulaFit:
    """`fit` was made to `inputs(x)`, whose columns are those of `predictors`."""

    fit: FittedModel
    inputs: TermInputs

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return self.inputs.predictors

    def predict(self, x: Floats, steps: Steps) -> Predictions:
        """A number is NaN in a row where a term has no value."""
        terms, is_undefined = self.inputs.with_undefined(x)
        predictions = self.fit.predict(terms, steps)
        if predictions.probabilities is not None or not is_undefined.any():
            return predictions
        return Predictions(np.where(is_undefined, np.nan, predictions.values))

    def work(self, queries: int) -> float:
        return queries * (prediction_cost(self.fit) + len(self.predictors))

    def warnings(self, step: float) -> list[str]:
        return self.fit.warnings(step) if isinstance(self.fit, HasWarnings) else []


def inner(fit: FittedModel) -> FittedModel:
    """The fit that has the model's own parts, such as its nodes or its neighbours."""
    return fit.fit if isinstance(fit, FormulaFit) else fit


def inner_x(fit: FittedModel, x: Floats) -> Floats:
    """Encoded rows as the `inner` fit takes them."""
    return fit.inputs(x) if isinstance(fit, FormulaFit) else x
