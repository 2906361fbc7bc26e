"""The variables of a formula: what each learns from the training rows, and then its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.bases import Basis, learn_basis
from learnscope.engine.data.design.checks import LARGEST
from learnscope.engine.data.expressions.evaluation import Scope, learns
from learnscope.engine.data.expressions.factors import learn_levels, level_names
from learnscope.engine.data.expressions.functions import parameters_of
from learnscope.engine.data.expressions.operands import Operand, ValueType, list_of, numbers, single
from learnscope.engine.data.expressions.syntax import Node
from learnscope.engine.data.formulas.formula import BASES, Atom
from learnscope.engine.data.formulas.parsing import formula_errors
from learnscope.engine.data.rows import Predictor


@dataclass(frozen=True, eq=False)
class PlainVariable:
    """A predictor as it is. This and `ComputedVariable` are the two kinds of `TermVariable`."""

    predictor: Predictor
    seen = None
    unused_knots = ()

    @property
    def name(self) -> str:
        return self.predictor.name

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return (self.predictor,)

    @property
    def levels(self) -> tuple[str, ...] | None:
        return self.predictor.levels

    def columns(self, *values: Floats) -> Floats:
        return values[0].reshape(len(values[0]), self.predictor.width)

    def check(self, *values: Floats) -> None:
        pass

    def unseen(self, *values: Floats) -> int:
        return 0


@dataclass(frozen=True, eq=False)
class ComputedVariable:
    """The value of the expression `tree`: as it is, through a `basis`, or as one of `levels`.

    `codes` are the expression's values at the levels. Any other value joins the nearest, so that a
    fold which lacks a rare level can still predict it. A mean is no level, so where one was imputed
    `factor` takes the predictor's `commonest` value.
    """

    atom: Atom
    predictors: tuple[Predictor, ...]
    tree: Node
    commonest: Mapping[Predictor, float]
    learnt: dict[Node, Operand] = field(default_factory=dict)
    basis: Basis | None = None
    levels: tuple[str, ...] | None = None
    codes: Floats | None = None
    unused_knots: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, atom: Atom, predictors: tuple[Predictor, ...], *values: Floats
    ) -> "ComputedVariable":
        arguments = {"x": atom.tree.children[0] if atom.function == "factor" else atom.tree}
        if atom.function in BASES:
            parameters = parameters_of(atom.tree, *BASES[atom.function])
            arguments = dict(zip(parameters, atom.tree.children, strict=True))
        commonest = {
            each: _commonest(x[x != each.imputed])
            for each, x in zip(predictors, values, strict=True)
            if each.imputed is not None and each.name in atom.factored
        }
        variable = cls(atom, predictors, arguments["x"], commonest)
        scope = variable._scope(values)
        x = variable._operand(scope)
        variable._check_rows(np.isnan(x.values), values)
        if atom.function in BASES:
            options = {name: scope.evaluate(tree) for name, tree in arguments.items()}
            basis, unused = learn_basis(atom.function, options | {"x": x})
            variable = replace(variable, basis=basis, unused_knots=unused)
            variable.check(*values)
        elif atom.function == "factor" or x.type in (ValueType.CATEGORY, ValueType.TRUTH):
            codes = np.arange(2.0) if x.type is ValueType.TRUTH else learn_levels(x).values
            variable = replace(variable, levels=level_names(x, codes), codes=codes)
        if atom.function == "cut" and any(map(learns, atom.tree.children)):
            # Breaks at quantiles end where the training rows do, and a test row may lie beyond.
            inner = variable.learnt[atom.tree].items[1:-1]
            variable.learnt[atom.tree] = list_of([single(-np.inf), *inner, single(np.inf)])
        return variable

    @property
    def name(self) -> str:
        return self.atom.text

    @property
    def seen(self) -> Floats | None:
        is_number = self.tree in self.atom.names and self.predictors[0].levels is None
        return self.codes if is_number else None

    def columns(self, *values: Floats) -> Floats:
        x = self._operand(self._scope(values)).values
        if self.codes is not None:
            columns = np.zeros((len(x), len(self.codes)))
            columns[np.arange(len(x)), _nearest(self.codes, x)] = 1
            columns[np.isnan(x)] = np.nan
            return columns
        return self._expanded(x)

    def check(self, *values: Floats) -> None:
        x = self._operand(self._scope(values)).values
        self._check_rows(np.isnan(x), values)
        if self.basis and len(x):  # a basis can overflow, and does so first at the ends
            ends = np.array([x.min(), x.max()])
            self._check_rows(np.isin(x, ends[np.isnan(self._expanded(ends).sum(axis=1))]), values)

    def unseen(self, *values: Floats) -> int:
        if self.codes is None:
            return 0
        x = self._operand(self._scope(values)).values
        return int(np.count_nonzero(~np.isin(x, self.codes) & ~np.isnan(x)))

    def _expanded(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return _usable(self.basis(x)) if self.basis else x[:, None]

    def _scope(self, values: tuple[Floats, ...]) -> Scope:
        given = dict(zip(self.predictors, values, strict=True))
        for each, level in self.commonest.items():
            given[each] = np.where(given[each] == each.imputed, level, given[each])
        operands = {each.name: _operand_of(each, x) for each, x in given.items()}
        columns = {node: operands[name] for node, name in self.atom.names.items()}
        return Scope(columns, len(values[0]), learnt=self.learnt)

    def _operand(self, scope: Scope) -> Operand:
        """With a float for each row, which is NaN where there is no usable value."""
        x = scope.evaluate(self.tree)
        if self.atom.function in BASES:  # a category will do if its levels read as numbers
            x = Operand(numbers(x), node=x.node)
        if x.type is ValueType.CATEGORY:
            # Only a `factor` inside another call can give a level that training lacked.
            values = np.where(x.values < len(x.levels) - x.unseen, x.values, np.nan)
        else:
            values = _usable(numbers(x))
        return replace(x, values=np.full(scope.rows, values) if x.is_single else values)

    def _check_rows(self, is_undefined: Bools, values: tuple[Floats, ...]) -> None:
        if not is_undefined.any():
            return
        row = int(is_undefined.argmax())
        cells = []
        for predictor, x in zip(self.predictors, values, strict=True):
            operand = _operand_of(predictor, x[row : row + 1])
            cells.append(f"{predictor.name} = {level_names(operand, operand.values)[0]}")
        message = _("{name} has no finite value where {cells}. Rows like that: {count:,}.")
        count = np.count_nonzero(is_undefined)
        with formula_errors():
            raise self.atom.tree.error(
                message.format(name=self.name, cells=", ".join(cells), count=count)
            )


def learn_variable(
    atom: Atom, predictors: Mapping[str, Predictor], values: Mapping[Predictor, Floats]
) -> PlainVariable | ComputedVariable:
    """`values` are those of the training rows, for each predictor."""
    own = tuple(predictors[name] for name in atom.columns)
    if atom.is_column:
        return PlainVariable(own[0])
    with formula_errors():
        return ComputedVariable.of(atom, own, *(values[predictor] for predictor in own))


def _operand_of(predictor: Predictor, x: Floats) -> Operand:
    if predictor.levels is not None:
        return Operand(x.argmax(axis=1).astype(float), ValueType.CATEGORY, predictor.levels)
    return Operand(x, ValueType.DATE if predictor.is_date else ValueType.NUMBER)


def _commonest(values: Floats) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()]) if len(values) else np.nan


def _usable(values: Floats) -> Floats:
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def _nearest(codes: Floats, x: Floats) -> Ints:
    return np.searchsorted((codes[1:] + codes[:-1]) / 2, x)
