"""A model's terms on its training rows."""

from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.rows import Rows


def design_of(formula: str, rows: Rows, degree: int, centred: bool) -> DesignMatrix:
    if degree == 1 and not centred:
        return DesignMatrix.additive(rows)
    return DesignMatrix.polynomial(rows, degree, centred)


def has_fixed_span(formula: str, rows: Rows) -> bool:
    return False
