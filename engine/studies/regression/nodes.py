"""The values of a predictor at which a fit is drawn. They follow the terms that read it."""

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import Term, TermKind
from learnscope.engine.runtime.cache import cached_with_owner
from learnscope.engine.studies.regression.analysis import Analysis

_JUMP = 4
"""A change between two nodes is a jump if it is this many times those on either side."""
_SUBDIVISIONS = 256


@cached_with_owner
def formula_terms(analysis: Analysis) -> list[Term]:
    """The terms of the model's formula, as learnt from the training rows, if it has one."""
    if not analysis.model.formula:
        return []
    known = analysis.coefficients
    return list((known.design if known else analysis.model.terms(analysis.problem.rows)).terms)


def terms_of(analysis: Analysis, place: int) -> list[Term]:
    """The formula's terms that read the predictor in this place."""
    predictor = analysis.problem.predictors[place]
    return [term for term in formula_terms(analysis) if predictor in term.predictors]


def bends(analysis: Analysis, place: int) -> bool:
    """Whether the fit may be anything but straight along this predictor, on its own scale."""
    kinds = {term.kind for term in terms_of(analysis, place)}
    return bool(analysis.model.path.field or kinds - {TermKind.LINEAR})


def only_values(analysis: Analysis, place: int) -> Floats | None:
    """The codes of a category, or the values of a number in `factor()`. Nothing lies between."""
    predictor = analysis.problem.predictors[place]
    if predictor.levels is not None:
        return np.arange(float(predictor.width))
    variables = (each for term in terms_of(analysis, place) for each in term.variables)
    own = (each.seen for each in variables if each.predictors == (predictor,))
    return next((np.unique(seen) for seen in own if seen is not None), None)


def cells_of(analysis: Analysis, place: int, other: int, x: Floats) -> Ints | None:
    """A number for the level of each x (n,), or for its step in an interaction with the `other`.

    It is None where the predictor in this place has neither.
    """
    if (only := only_values(analysis, place)) is not None:
        return np.searchsorted(only, x)
    predictors = analysis.problem.predictors
    steps = {
        variable: None
        for term in terms_of(analysis, place)
        if predictors[other] in term.predictors
        for variable in term.variables
        if variable.levels is not None and variable.predictors == (predictors[place],)
    }
    if not steps:
        return None
    levels = np.column_stack([variable.columns(x).argmax(axis=1) for variable in steps])
    return np.unique(levels, axis=0, return_inverse=True)[1].ravel()


def with_jumps(analysis: Analysis, place: int, x: Floats, held: Floats) -> Floats:
    """The even nodes x, with one close to each side of any jump, so that a step stands upright.

    Jumps are sought in the terms' columns, so `cut(x, 4)` and `I(x > 3)` are found alike.
    """
    terms = [term for term in terms_of(analysis, place) if term.kind is not TermKind.LINEAR]
    if not terms:
        return x
    design = DesignMatrix(analysis.problem.predictors, terms)

    def changes(nodes: Floats) -> Floats:
        """Of each column from one node to the next, shaped (nodes − 1, columns)."""
        raw = np.tile(held, (len(nodes), 1))
        raw[:, place] = nodes
        return np.abs(np.diff(design.columns(analysis.problem.encode(raw)), axis=0))

    coarse = np.pad(changes(x), ((1, 1), (0, 0)))
    is_jump = coarse[1:-1] > _JUMP * np.maximum(coarse[:-2], coarse[2:])
    sides = [x]
    for gap in np.flatnonzero(is_jump.any(axis=1)):
        fine = np.linspace(x[gap], x[gap + 1], _SUBDIVISIONS + 1)
        steepest = changes(fine)[:, is_jump[gap]].sum(axis=1).argmax()
        sides.append(fine[steepest : steepest + 2])
    return np.unique(np.concatenate(sides))
