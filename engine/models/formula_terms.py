"""A model's terms on its training rows, with any shape that the model itself gives to numbers."""

from collections.abc import Callable
from dataclasses import replace

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import TermKind
from learnscope.engine.data.formulas.formula import Formula
from learnscope.engine.data.formulas.parsing import right_side
from learnscope.engine.data.rows import Rows


def design_of(formula: str, rows: Rows) -> DesignMatrix:
    """With any mistake laid at the model's formula."""
    try:
        return DesignMatrix.of_formula(formula, rows)
    except InputError as error:
        raise error.at("model.formula") from None


def with_numbers_as(
    additive: Callable[[Rows], DesignMatrix], design: DesignMatrix, rows: Rows
) -> DesignMatrix:
    """Each term that is a plain number gives way to its term in `additive`, if it has one there."""
    plain = [term.predictors[0].name for term in design.of_kind(TermKind.LINEAR)]
    if not plain:
        return design
    numbers = replace(rows, predictors=rows.named_predictors).of_predictors(plain)
    shaped = {term.predictors: term for term in additive(numbers).terms}
    terms = []
    for term in design.terms:
        if term.kind is not TermKind.LINEAR:
            terms.append(term)
        elif shape := shaped.get(term.predictors):
            # With the same variable, it is still a margin of that variable's interactions.
            terms.append(replace(shape, variables=term.variables))
    return replace(design, terms=terms)


def formula_on(text: str, rows: Rows) -> Formula:
    """Its right side, as a fit to these rows reads it."""
    with errors_within("model"):
        return right_side(text, [each.name for each in rows.named_predictors])
