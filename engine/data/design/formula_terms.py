"""The terms of a formula as columns, with treatment contrasts where R's `model.matrix` has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from math import prod

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.design.terms import Term, TermKind, TermVariable, row_products, thinned
from learnscope.engine.data.design.variables import PlainVariable, learn_variable
from learnscope.engine.data.formulas.formula import Atom, Formula
from learnscope.engine.data.rows import Predictor


@dataclass(frozen=True, eq=False)
class _Coded:
    """A variable within one term, with all its `width` columns or without the baseline's."""

    variable: TermVariable
    width: int
    has_baseline: bool

    def columns(self, values: Mapping[Predictor, Floats]) -> Floats:
        columns = self.variable.columns(*(values[each] for each in self.variable.predictors))
        return columns[:, self.has_baseline :]

    def names(self, before_level: str) -> list[str]:
        name, levels = self.variable.name, self.variable.levels
        if levels is not None:
            return [f"{name}{before_level}{level}" for level in levels[self.has_baseline :]]
        return [name] if self.width == 1 else [f"{name}{k + 1}" for k in range(self.width)]


class FormulaTerms:
    """Learns from each predictor's training `values`. Check the `width` before they are `built`."""

    def __init__(self, formula: Formula, values: Mapping[Predictor, Floats]) -> None:
        by_name = {predictor.name: predictor for predictor in values}
        variables = {atom: learn_variable(atom, by_name, values) for atom in formula.atoms}
        widths = {
            atom: each.columns(*(values[p][:1] for p in each.predictors)).shape[1]
            for atom, each in variables.items()
        }
        factors = {atom for atom, each in variables.items() if each.levels is not None}
        self._values = {predictor: thinned(x) for predictor, x in values.items()}
        self._terms = [
            [_Coded(variables[atom], widths[atom], atom in contrasted) for atom in term]
            for term, contrasted in zip(formula.terms, _contrasted(formula, factors), strict=True)
        ]

    @property
    def width(self) -> int:
        return sum(prod(part.width - part.has_baseline for part in term) for term in self._terms)

    def built(self) -> list[Term]:
        return list(map(self._term, self._terms))

    def _term(self, parts: Sequence[_Coded]) -> Term:
        variables = tuple(part.variable for part in parts)
        predictors = tuple(dict.fromkeys(p for each in variables for p in each.predictors))
        # A lone level is named as it is without a formula, and a product as in R.
        names = [part.names(": " if len(parts) == 1 else "") for part in reversed(parts)]
        column_names = tuple(":".join(reversed(each)) for each in product(*names))
        columns = partial(_product, parts, predictors)
        if all(each.levels is not None for each in variables):
            spreads = np.ones(len(column_names))
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                spreads = columns(*(self._values[each] for each in predictors)).std(axis=0)
        name, kind = ":".join(each.name for each in variables), _kind(variables)
        return Term(name, kind, predictors, column_names, spreads, columns, variables=variables)


def _contrasted(formula: Formula, factors: set[Atom]) -> list[set[Atom]]:
    """For each term, the factors that lose their first level.

    One does if the rest of its term lies within an earlier term, which then stands for that level.
    Without an intercept, the very first factor keeps all its levels.
    """
    holders: dict[Atom, set[int]] = {atom: set() for atom in formula.atoms}
    found, needs_constant = [], not formula.has_intercept
    for place, term in enumerate(formula.terms):
        own = [atom for atom in term if atom in factors]
        if needs_constant and own:
            own, needs_constant = own[1:], False
        rests = {atom: [holders[other] for other in term if other != atom] for atom in own}
        found.append({atom for atom, rest in rests.items() if not rest or set.intersection(*rest)})
        for atom in term:
            holders[atom].add(place)
    return found


def _kind(variables: Sequence[TermVariable]) -> TermKind:
    if len(variables) > 1:
        return TermKind.INTERACTION
    if isinstance(variables[0], PlainVariable):
        return TermKind.LINEAR if variables[0].levels is None else TermKind.FACTOR
    return TermKind.BASIS if variables[0].levels is None else TermKind.STEPS


def _product(parts: Sequence[_Coded], predictors: Sequence[Predictor], *values: Floats) -> Floats:
    by_predictor = dict(zip(predictors, values, strict=True))
    with np.errstate(over="ignore", invalid="ignore"):  # a fit refuses what is too large
        return reduce(row_products, (part.columns(by_predictor) for part in parts))
