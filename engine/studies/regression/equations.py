"""A fit's coefficients as equations: one, or one for each class against a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.models.linear.coefficients import CoefficientTable
from learnscope.engine.studies.regression.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Equations:
    """`values` is (equations, p). With several, `classes` has the number of each one's class.

    `ratio` is what exp(coefficient) is called, if anything.
    """

    design: DesignMatrix
    values: Floats
    tests: CoefficientTable | None = None
    ratio: str = ""
    classes: Sequence[int] = ()

    @classmethod
    def of(cls, analysis: Analysis) -> "Equations":
        if fit := analysis.multinomial:
            tests, classes = fit.results.coefficients, fit.labels[1:].tolist()
            return cls(fit.design, tests.estimates, tests, _("Odds ratio"), classes)
        assert analysis.coefficients is not None
        design, values = analysis.coefficients.design, analysis.coefficients.values
        if inference := analysis.inference:
            return cls(design, values, inference.fit.coefficients, inference.ratio)
        return cls(design, values)

    def interval(self, level: float) -> Floats:
        """The lower and upper ends (2, equations, p), or (0, equations, p) without tests."""
        ends = self.tests.interval(level) if self.tests else ()
        return np.reshape(ends, (len(ends), *self.values.shape))
