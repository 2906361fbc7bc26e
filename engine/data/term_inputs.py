"""A formula's terms as plain predictors, for the models that take no design matrix."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import Term, TermKind
from learnscope.engine.data.rows import Predictor, Rows

_PLAIN = (TermKind.LINEAR, TermKind.FACTOR)


@dataclass(frozen=True, eq=False)
class TermInputs:
    """The way from encoded predictors to encoded terms.

    A term that is one factor stays a factor, with a column for its baseline too, so that a tree
    can split on any of its levels and distances favour none. Every other column is a number.
    """

    design: DesignMatrix
    least: Floats
    """(columns,): the least value of each of the design's columns in the training rows."""

    @classmethod
    def of(cls, design: DesignMatrix, rows: Rows) -> Self | None:
        """None if the terms are just the predictors, in their order."""
        if not design.terms:
            raise InputError(_("This model needs at least one term after “~”."), "model.formula")
        plain = [term.predictors for term in design.terms if term.kind in _PLAIN]
        if len(plain) == len(design.terms) and plain == [(p,) for p in design.predictors]:
            return None
        return cls(design, design.columns(rows.x).min(axis=0))

    @cached_property
    def predictors(self) -> tuple[Predictor, ...]:
        return tuple(chain(*map(_predictors_of, self.design.terms)))

    def __call__(self, x: Floats) -> Floats:
        """From (rows, encoded predictors) to (rows, encoded terms)."""
        return self.with_undefined(x)[0]

    def with_undefined(self, x: Floats) -> tuple[Floats, Bools]:
        """Also tells the rows in which a term has no value.

        A plot's margin may reach there, as log(x) has none below 0. Since no model takes NaN, such
        a cell gets its least value in training.
        """
        columns, parts, start = self.design.columns(x), [], 0
        is_undefined = ~np.isfinite(columns)
        columns = np.where(is_undefined, self.least, columns)
        for term in self.design.terms:
            block, start = columns[:, start : start + term.width], start + term.width
            if sum(each.width for each in _predictors_of(term)) > term.width:
                parts.append(1 - block.sum(axis=1, keepdims=True))
            parts.append(block)
        return np.concatenate(parts, axis=1), np.asarray(is_undefined.any(axis=1))

    def rows(self, rows: Rows) -> Rows:
        return rows.with_x(self(rows.x), predictors=self.predictors)


def _predictors_of(term: Term) -> tuple[Predictor, ...]:
    if term.kind in _PLAIN:
        return term.predictors
    if term.kind is TermKind.STEPS:
        return (Predictor(term.name, term.variables[0].levels),)
    return tuple(map(Predictor, term.column_names))
