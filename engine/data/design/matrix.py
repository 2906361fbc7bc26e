"""The design of a linear model: an intercept and a list of terms, learnt from the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.polynomials import centred_polynomial_term, polynomial_term
from learnscope.engine.data.design.terms import (
    PlainTerms,
    Term,
    TermKind,
    TermVariable,
    factor_term,
    linear_term,
)
from learnscope.engine.data.rows import Predictor, Rows

MOST_COLUMNS = 2_000
_MOST_CELLS = 100_000_000

NumericTerm = Callable[[Predictor, Floats], Term]
"""Makes the term of a numeric predictor, from its training values (rows,)."""


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """The way from encoded rows to a linear model's columns. It holds no rows itself.

    `predictors` are all those of the encoded rows, in order, whether or not a term uses them.
    Arrays about coefficients have the intercept first, and then each term's columns in turn.
    Without an intercept its place is kept, and holds 0.
    """

    predictors: Sequence[Predictor]
    terms: Sequence[Term]
    has_intercept: bool = True

    @classmethod
    def of_formula(cls, text: str, rows: Rows) -> "DesignMatrix":
        """R's `model.matrix` of a formula's right side, in which `.` is the rows' predictors."""
        from learnscope.engine.data.design.formula_terms import FormulaTerms
        from learnscope.engine.data.formulas.parsing import right_side

        predictors = rows.named_predictors
        formula = right_side(text, [predictor.name for predictor in predictors])
        values = {p: rows.x[:, at] for p, at in zip(predictors, _places(predictors), strict=True)}
        terms = FormulaTerms(formula, values)
        _check_size(terms.width, len(rows), "formula")
        return cls(predictors, terms.built(), formula.has_intercept)

    @classmethod
    def additive(cls, rows: Rows, numeric_term: NumericTerm | None = linear_term) -> "DesignMatrix":
        """One term for each predictor. With None, the numeric predictors are left out."""
        predictors, terms = rows.named_predictors, []
        if numeric_term is linear_term:
            plain = PlainTerms.of(predictors, rows.x)
            _check_size(len(plain.selection), len(rows))
            return cls(predictors, plain)
        for predictor, place in zip(predictors, _places(predictors), strict=True):
            if predictor.levels is not None:
                terms.append(factor_term(predictor))
            elif numeric_term:
                terms.append(numeric_term(predictor, rows.x[:, place]))
        _check_size(sum(term.width for term in terms), len(rows))
        return cls(predictors, terms)

    @classmethod
    def polynomial(cls, rows: Rows, degree: int, centred: bool = False) -> "DesignMatrix":
        """With each number's powers up to the degree: raw, or else `centred` for a penalty."""
        if degree == 1:
            return cls.additive(rows)
        widths = (degree if p.levels is None else p.width - 1 for p in rows.named_predictors)
        _check_size(sum(widths), len(rows))  # before the work of learning the bases
        term = centred_polynomial_term if centred else polynomial_term
        return cls.additive(rows, partial(term, degree=degree) if degree else None)

    @cached_property
    def names(self) -> list[str]:
        """The name of each coefficient."""
        return [_("(intercept)"), *(name for term in self.terms for name in term.column_names)]

    @cached_property
    def spreads(self) -> Floats:
        """A coefficient times its spread is the effect of one standard deviation, or of a level."""
        return np.concatenate([[1.0], *(term.spreads for term in self.terms)])

    @cached_property
    def slices(self) -> list[slice]:
        """Where each term's coefficients are."""
        ends = accumulate((term.width for term in self.terms), initial=1)
        return [slice(start, end) for start, end in pairwise(ends)]

    @cached_property
    def variables(self) -> list[TermVariable]:
        """What a formula's terms are products of."""
        return [*dict.fromkeys(each for term in self.terms for each in term.variables)]

    def of_kind(self, kind: TermKind) -> list[Term]:
        return [term for term in self.terms if term.kind is kind]

    def columns(self, x: Floats) -> Floats:
        """The matrix (rows, columns) without the intercept's ones, for encoded rows x.

        A term is NaN in a row where it has no value, as log(x) has none at 0.
        """
        if (selection := self._selection) is not None:
            return x if selection == [*range(x.shape[1])] else x.take(selection, axis=1)
        parts = [term.columns(*self._values(x, term.predictors)) for term in self.terms]
        return np.concatenate(parts, axis=1)

    def check(self, x: Floats) -> None:
        """Raise InputError if a term has no value in one of these new rows."""
        for variable in self.variables:
            variable.check(*self._values(x, variable.predictors))

    def warnings(self, x: Floats) -> list[str]:
        """What to say of new rows in a level of `factor` or `cut` that training lacked."""
        text = _(
            "Rows in a level of {name} that no training row has: {count:,}. "
            "They are predicted as the nearest level."
        )
        return [
            text.format(name=variable.name, count=count)
            for variable in self.variables
            if (count := variable.unseen(*self._values(x, variable.predictors)))
        ]

    def conversion(self) -> Floats | None:
        """The matrix from the coefficients of `columns` to those of `names`, if they differ."""
        if all(term.conversion is None for term in self.terms):
            return None
        matrix = np.eye(len(self.names))
        for term, part in zip(self.terms, self.slices, strict=True):
            if term.conversion is not None:
                places = [0, *range(part.start, part.stop)]
                matrix[np.ix_(places, places)] = term.conversion
        return matrix

    def _values(self, x: Floats, predictors: Sequence[Predictor]) -> list[Floats]:
        return [x[:, self._place_of[predictor]] for predictor in predictors]

    @cached_property
    def _place_of(self) -> dict[Predictor, int | slice]:
        return dict(zip(self.predictors, _places(self.predictors), strict=True))

    @cached_property
    def _selection(self) -> list[int] | None:
        """If the terms only pick encoded columns, which ones. One copy is quicker than many."""
        if isinstance(self.terms, PlainTerms):
            return self.terms.selection
        selection: list[int] = []
        for term in self.terms:
            if term.kind not in (TermKind.LINEAR, TermKind.FACTOR):
                return None
            place = self._place_of[term.predictors[0]]
            stop = place.stop if isinstance(place, slice) else place + 1
            selection += range(stop - term.width, stop)
        return selection


def _places(predictors: Sequence[Predictor]) -> list[int | slice]:
    """The encoded column of each number, and the encoded columns of each factor."""
    starts = accumulate((predictor.width for predictor in predictors), initial=0)
    return [
        start if predictor.levels is None else slice(start, start + predictor.width)
        for predictor, start in zip(predictors, starts, strict=False)
    ]


def _check_size(columns: int, rows: int, field: str = "features") -> None:
    most = min(MOST_COLUMNS, _MOST_CELLS // rows)
    if columns > most:
        message = _("This model would have {count:,} terms, and at most {most:,} can be fitted.")
        raise InputError(message.format(count=columns, most=most), field)
