"""A formula's terms as plain predictors, for the models that take no design matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import DesignMatrix
from learnscope.engine.data.design.terms import Term, TermKind
from learnscope.engine.data.rows import Predictor, Rows


@dataclass(frozen=True, eq=False)
class TermInputs:
    """The way from encoded predictors to encoded terms.

    A term that is one factor stays a factor, with a column for its baseline too, so that a tree
    can split on any of its levels and distances favour none. Every other column is a number.
    """

    design: DesignMatrix

    @classmethod
    def of(cls, design: DesignMatrix) -> Self | None:
        """None if the terms are just the predictors, in their order."""
        if not design.terms:
            raise InputError(_("This model needs at least one term after “~”."), "model.formula")
        inputs = cls(design)
        is_plain = all(term.kind in (TermKind.LINEAR, TermKind.FACTOR) for term in design.terms)
        return None if is_plain and inputs.predictors == tuple(design.predictors) else inputs

    @cached_property
    def predictors(self) -> tuple[Predictor, ...]:
        return tuple(each for term in self.design.terms for each in _predictors_of(term))

    def __call__(self, x: Floats) -> Floats:
        """From (rows, encoded predictors) to (rows, encoded terms)."""
        columns, parts = self.design.columns(x), []
        for term, place in zip(self.design.terms, self.design.slices, strict=True):
            block = columns[:, place.start - 1 : place.stop - 1]
            if sum(each.width for each in _predictors_of(term)) > term.width:
                parts.append(1 - block.sum(axis=1, keepdims=True))
            parts.append(block)
        return np.concatenate(parts, axis=1)

    def rows(self, rows: Rows) -> Rows:
        return replace(rows, x=self(rows.x), predictors=self.predictors)


def _predictors_of(term: Term) -> tuple[Predictor, ...]:
    if term.kind in (TermKind.LINEAR, TermKind.FACTOR):
        return term.predictors
    return tuple(map(Predictor, term.column_names))
