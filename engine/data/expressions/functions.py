"""The one table of functions, for functions of x and for columns."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.date_parts import DATE_PARTS
from learnscope.engine.data.expressions.factors import factor, learn_levels, relevel
from learnscope.engine.data.expressions.intervals import cut, learn_breaks
from learnscope.engine.data.expressions.operands import (
    Operand,
    ValueType,
    days,
    flag,
    items_of,
    list_of,
    numbers,
    one_number,
    single,
    truth,
)
from learnscope.engine.data.expressions.operators import if_else
from learnscope.engine.data.expressions.syntax import Node

_BLOCK = 2**15  # numbers that stay in the processor's cache through several steps


class Function(NamedTuple):
    """`learn` sees the training rows alone, and `apply` every row, after whatever was learnt.

    A summary only learns. Without `parameters`, a function takes any number of values.
    """

    apply: Callable[..., Operand] | None
    parameters: tuple[str, ...] | None = ("x",)
    required: int = 1
    learn: Callable[..., Operand] | None = None


def _type_from(x: Operand, keeps_dates: bool) -> ValueType:
    return ValueType.DATE if keeps_dates and x.type is ValueType.DATE else ValueType.NUMBER


def _of_numbers(compute: Callable[[Floats], Any], keeps_dates: bool = False) -> Function:
    return Function(lambda x: Operand(compute(numbers(x)), _type_from(x, keeps_dates)))


def _row_by_row(pick: np.ufunc) -> Function:
    def apply(*terms: Operand) -> Operand:
        if any(term.type is ValueType.DATE for term in terms):
            return Operand(reduce(pick, map(days, terms)), ValueType.DATE)
        return Operand(reduce(pick, map(numbers, terms)))

    return Function(apply, None)


def _log(x: Operand, base: Operand | None = None) -> Operand:
    if base is None:
        return Operand(np.log(numbers(x)))
    exact = {2.0: np.log2, 10.0: np.log10}.get(one_number(base))
    return Operand(exact(numbers(x)) if exact else np.log(numbers(x)) / np.log(numbers(base)))


def _round(x: Operand, digits: Operand | None = None) -> Operand:
    """As in R: to the nearer candidate, and only a true tie to the even one."""
    values, places = (
        numbers(x),
        0 if digits is None else round(np.clip(one_number(digits), -99, 99)),
    )
    if not places:
        return Operand(np.rint(values), _type_from(x, True))
    scale = 10.0 ** abs(places)
    there, back = (np.multiply, np.divide) if places > 0 else (np.divide, np.multiply)
    flat = np.atleast_1d(values)
    rounded, is_close = np.empty_like(flat), np.empty(len(flat), dtype=bool)
    scratch = np.empty(min(len(flat), _BLOCK))
    for start in range(0, len(flat), _BLOCK):
        block = slice(start, start + _BLOCK)
        whole = rounded[block]
        scaled = there(flat[block], scale, out=scratch[: len(whole)])
        scaled -= np.rint(scaled, out=whole)
        np.greater(np.abs(scaled, out=scaled), 0.4999, out=is_close[block])
        back(whole, scale, out=whole)
    # Scaling can make a tie of what is none, as of 0.15.
    near_ties = flat[close := np.flatnonzero(is_close)]
    low = np.floor(there(near_ties, scale))
    below, above = near_ties - back(low, scale), back(low + 1, scale) - near_ties
    rounded[close] = back(low + np.where(below == above, low % 2, above < below), scale)
    return Operand(rounded.reshape(values.shape))


def _present(*columns: Operand) -> list[Floats]:
    """The rows in which none is missing."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(numbers(each)) for each in columns))
    missing = reduce(np.logical_or, map(np.isnan, arrays))
    return [values[~missing] if missing.any() else values for values in arrays]


def _summary(
    compute: Callable[..., Any], fewest: int = 1, keeps_dates: bool = False, of_two: bool = False
) -> Function:
    def learn(x: Operand, y: Operand | None = None, na_rm: Operand | None = None) -> Operand:
        if na_rm and not one_number(na_rm):
            raise na_rm.error(_("A summary always leaves out missing values."))
        columns = _present(x, y) if y else _present(x)
        value = compute(*columns) if len(columns[0]) >= fewest else np.nan
        return single(value, _type_from(x, keeps_dates))

    return Function(None, ("x", "y") if of_two else ("x", "na_rm"), 1 + of_two, learn)


def _quantile(x: Operand, probs: Operand, na_rm: Operand | None = None) -> Operand:
    def at(item: Operand) -> Operand:
        if not 0 <= (share := one_number(item)) <= 1:
            raise item.error(_("A quantile takes a probability from 0 to 1."))
        summary = _summary(lambda values: np.quantile(values, share), keeps_dates=True)
        assert summary.learn
        return summary.learn(x, na_rm=na_rm)

    found = list(map(at, items_of(probs)))
    return list_of(found) if probs.type is ValueType.LIST else found[0]


def _learn_scale(
    x: Operand, center: Operand | None = None, scale: Operand | None = None
) -> Operand:
    """As in R, each option is TRUE, FALSE or the number to use. The spread is about the centre."""

    def chosen(option: Operand | None, learnt: float, neutral: float) -> float:
        if option is None or option.type is ValueType.TRUTH:
            return learnt if flag(option, True) else neutral
        return one_number(option)

    (values,) = _present(x)
    centre = chosen(center, values.sum() / len(values), 0)
    spread = chosen(scale, np.sqrt(np.square(values - centre).sum() / (len(values) - 1)), 1)
    return list_of([single(centre), single(spread)])


def _scale(learnt: Operand, x: Operand, **_options: Operand) -> Operand:
    centre, spread = learnt.items
    return Operand((numbers(x) - centre.values) / spread.values)


def _is_missing(x: Operand) -> Operand:
    return truth(np.isnan(x.values if x.type is ValueType.CATEGORY else numbers(x)))


CONSTANTS = {
    "pi": single(np.pi),
    "e": single(np.e),
    "NA": single(np.nan),
    "Inf": single(np.inf),
    **dict.fromkeys(["TRUE", "True", "true"], truth(np.array(True))),
    **dict.fromkeys(["FALSE", "False", "false"], truth(np.array(False))),
}
MATHEMATICAL = {
    "sin": _of_numbers(np.sin),
    "cos": _of_numbers(np.cos),
    "tan": _of_numbers(np.tan),
    "asin": _of_numbers(np.arcsin),
    "acos": _of_numbers(np.arccos),
    "atan": _of_numbers(np.arctan),
    "sinh": _of_numbers(np.sinh),
    "cosh": _of_numbers(np.cosh),
    "tanh": _of_numbers(np.tanh),
    "exp": _of_numbers(np.exp),
    "ln": _of_numbers(np.log),
    "log": Function(_log, ("x", "base")),
    "log2": _of_numbers(np.log2),
    "log10": _of_numbers(np.log10),
    "sqrt": _of_numbers(np.sqrt),
    "abs": _of_numbers(np.abs),
    "sign": _of_numbers(np.sign),
    "floor": _of_numbers(np.floor, keeps_dates=True),
    "ceil": _of_numbers(np.ceil, keeps_dates=True),
    "step": _of_numbers(lambda x: np.heaviside(x, 1.0)),
    "min": _summary(np.min, keeps_dates=True),
    "max": _summary(np.max, keeps_dates=True),
}
"""Those that a function of x may use too."""
ROW = Function(lambda before, count: Operand(before + np.arange(1.0, count + 1)), (), 0)
FUNCTIONS = MATHEMATICAL | {
    "log1p": _of_numbers(np.log1p),
    "expm1": _of_numbers(np.expm1),
    "trunc": _of_numbers(np.trunc),
    "round": Function(_round, ("x", "digits")),
    "pmin": _row_by_row(np.minimum),
    "pmax": _row_by_row(np.maximum),
    "ifelse": Function(if_else, ("test", "yes", "no"), 3),
    "is_missing": Function(_is_missing),
    "cut": Function(cut, ("x", "breaks", "labels", "include_lowest", "right"), 2, learn_breaks),
    "factor": Function(factor, learn=learn_levels),
    "relevel": Function(relevel, ("x", "ref"), 2),
    "as_numeric": _of_numbers(np.asarray),
    "scale": Function(_scale, ("x", "center", "scale"), 1, _learn_scale),
    "i": Function(lambda x: x),
    "row": ROW,
    "mean": _summary(np.mean, keeps_dates=True),
    "median": _summary(np.median, keeps_dates=True),
    "sum": _summary(np.sum, fewest=0),
    "sd": _summary(lambda x: np.std(x, ddof=1), fewest=2),
    "var": _summary(lambda x: np.var(x, ddof=1), fewest=2),
    "iqr": _summary(lambda x: np.ptp(np.quantile(x, [0.25, 0.75]))),
    "quantile": Function(None, ("x", "probs", "na_rm"), 2, _quantile),
    "cov": _summary(lambda x, y: np.cov(x, y)[0, 1], fewest=2, of_two=True),
    "cor": _summary(lambda x, y: np.corrcoef(x, y)[0, 1], fewest=2, of_two=True),
    **{name: Function(part) for name, part in DATE_PARTS.items()},
}
_AS_IN_R = {
    "is_na": "is_missing",
    "as_factor": "factor",
    "if_else": "ifelse",
    "ceiling": "ceil",
    "row_number": "row",
    "weekdays": "weekday",
}


def function_names() -> list[str]:
    """As they are usually written."""
    return ["I" if name == "i" else name for name in FUNCTIONS]


def plain(name: str) -> str:
    """A function's or a parameter's name, as the tables spell it."""
    return name.lower().replace(".", "_")


def function_of(call: Node, others: Collection[str] = ()) -> tuple[Function, tuple[str, ...]]:
    """The function that is called, and the parameter that each argument is for.

    `others` are further names to suggest for one that is misspelt.
    """
    name = _AS_IN_R.get(plain(call.text), plain(call.text))
    if name in ("min", "max") and call.labels.count("") > 1:
        name = f"p{name}"
    if name not in FUNCTIONS:
        known = [*others, *function_names()]
        close = get_close_matches(name, known, n=3, cutoff=0.7) or known
        message = _("There is no function “{name}”. Try: {names}.")
        raise call.error(message.format(name=call.text, names=", ".join(close)))
    function = FUNCTIONS[name]
    return function, parameters_of(call, function.parameters, function.required)


def parameters_of(call: Node, parameters: tuple[str, ...] | None, required: int) -> tuple[str, ...]:
    """The parameter that each argument is for: by its name, or else by its place."""
    labels = list(map(plain, call.labels))
    if parameters is None:
        if labels and not any(labels):
            return ()
    else:
        free = (parameter for parameter in parameters if parameter not in labels)
        given = tuple(label or next(free, "") for label in labels)
        if {*parameters[:required]} <= {*given} <= {*parameters} and len({*given}) == len(given):
            return given
    usage = ", ".join(("x", "y", "…") if parameters is None else parameters)
    raise call.error(_("Write it as {usage}.").format(usage=f"{call.text}({usage})"))
