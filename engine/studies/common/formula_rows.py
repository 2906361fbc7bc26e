"""Checking a formula's terms in a table, and in the rows that a model only predicts."""

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.problem import Problem, problem
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.formula_terms import design_of
from learnscope.engine.runtime.cache import cached


@cached
def new_row_warnings(formula: str, data: TableSource, query: tuple[str, ...] = ()) -> list[str]:
    """Refuse a term with no value in a test row or the typed row, as log(x) has none at 0."""
    whole, design = _design(formula, data)
    parts = {"data.test" if data.test else "model.formula": whole.test.raw} if whole.test else {}
    if any(query):
        parts["query"] = typed_row(whole.predictors, query, whole.typical)[None]
    texts = []
    for field, raw in parts.items():
        try:
            design.check(x := whole.encode(raw))
        except InputError as error:
            raise InputError(error.message, field) from None
        texts += design.warnings(x)
    return list(dict.fromkeys(texts))


def knot_warnings(formula: str, data: TableSource) -> list[str]:
    text = _("{name} leaves out the knots that are not between its ends: {knots}.")
    return [
        text.format(name=each.name, knots=listing([f"{knot:.6g}" for knot in each.unused_knots]))
        for each in _design(formula, data)[1].variables
        if each.unused_knots
    ]


@cached
def _design(formula: str, data: TableSource) -> tuple[Problem, DesignMatrix]:
    """Any rows that are held out count as training rows here, and are checked with them."""
    whole = problem(data, data.has_classes, 0, 0)
    return whole, design_of(formula, whole.rows)
