"""A model's terms on its training rows, with any powers that the model itself adds."""

from dataclasses import replace

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import TermKind
from learnscope.engine.data.formulas.formula import Formula
from learnscope.engine.data.formulas.parsing import right_side
from learnscope.engine.data.rows import Rows


def design_of(formula: str, rows: Rows, degree: int, centred: bool) -> DesignMatrix:
    """Each term that is a plain number gets its powers up to the degree. With 0 it is left out."""
    try:
        design = DesignMatrix.of_formula(formula, rows)
    except InputError as error:
        raise error.at("model.formula") from None
    if degree == 1:
        return design
    plain = [term.predictors[0].name for term in design.of_kind(TermKind.LINEAR)]
    if not plain:
        return design
    numbers = replace(rows, predictors=rows.named_predictors).of_predictors(plain)
    powers = {t.predictors: t for t in DesignMatrix.polynomial(numbers, degree, centred).terms}
    terms = (powers.get(t.predictors) if t.kind is TermKind.LINEAR else t for t in design.terms)
    return replace(design, terms=list(filter(None, terms)))


def formula_on(text: str, rows: Rows) -> Formula:
    """Its right side, as a fit to these rows reads it."""
    with errors_within("model"):
        return right_side(text, [each.name for each in rows.named_predictors])
