"""An expression in R, rewritten from its tree.

Types matter: R would compare text by the alphabet, and take a factor's codes for numbers. So the
expression is worked out once, and each part is written for the type that it had.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.dates import date_text
from learnscope.engine.data.expressions.evaluation import Scope
from learnscope.engine.data.expressions.functions import FUNCTIONS, function_of
from learnscope.engine.data.expressions.operands import (
    TRUTH_LEVELS,
    Operand,
    ValueType,
    days,
    flag,
    items_of,
    level_code,
    one_number,
)
from learnscope.engine.data.expressions.syntax import Node, Part
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.data.tables.numbers import number_in
from learnscope.engine.export.code.r.syntax import literal, text, vector

_NOT, _COMPARISON, _SPECIAL, _SIGN, _WHOLE = 3, 4, 7, 9, 11
_BINARY = {
    "or": (" | ", 1),
    "and": (" & ", 2),
    "+": (" + ", 5),
    "-": (" - ", 5),
    "*": (" * ", 6),
    "/": (" / ", 6),
    "%": (" %% ", _SPECIAL),
    "%%": (" %% ", _SPECIAL),
    "%/%": (" %/% ", _SPECIAL),
    "^": ("^", 10),
}
_CONSTANTS = {"e": "exp(1)", "pi": "pi", "NA": "NA", "Inf": "Inf"}
_NAMES = {function: name for name, function in FUNCTIONS.items()}
_RENAMED = {"ln": "log", "ceil": "ceiling", "iqr": "IQR"}
_DAY, _MOMENT = "as.POSIXlt(.Date({}))", 'as.POSIXlt(.POSIXct(round({} * 86400, 3), "UTC"))'
_OF_A_NUMBER = {
    "step": "as.numeric({} >= 0)",
    "year": f"({_DAY}$year + 1900)",
    "quarter": f"({_DAY}$mon %/% 3 + 1)",
    "month": f"({_DAY}$mon + 1)",
    "day": f"{_DAY}$mday",
    "hour": f"{_MOMENT}$hour",
    "minute": f"{_MOMENT}$min",
}


class Code(NamedTuple):
    """R's `text` for a `value`, and how tightly its outermost operator binds."""

    text: str
    value: Operand
    binds: int = _WHOLE

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


Learnt = Callable[[Code], str]
"""How to write the values of some code in the training rows alone."""


@dataclass(frozen=True)
class _Recording(Scope):
    seen: dict[Node, Operand] = field(default_factory=dict)

    def _value(self, node: Node, operands: list[Operand]) -> Operand:
        self.seen[node] = super()._value(node, operands)
        return self.seen[node]


@dataclass(frozen=True)
class Translator:
    """`columns` has the code for each name. Summaries see all rows, or those that are `learnt`."""

    columns: Mapping[Node, Code]
    learnt: Learnt | None = None
    labels: Mapping[Node, Operand] = field(default_factory=dict)
    """The breaks that were really learnt, which name the intervals of a derived column."""
    open_cut: Node | None = None
    """A `cut` whose outer intervals go on beyond the training rows."""

    def bare(self, tree: Node) -> Code:
        """Without an `I()` around it."""
        is_wrapped = tree.part is Part.CALL and function_of(tree)[0] is FUNCTIONS["i"]
        return self.code(tree.children[0] if is_wrapped else tree)

    def code(self, tree: Node) -> Code:
        operands = {node: code.value for node, code in self.columns.items()}
        rows = max((each.values.size for each in operands.values()), default=2)
        breaks = {n: x for n, x in self.labels.items() if function_of(n)[0].apply}
        scope, done = _Recording(operands, rows, learnt=breaks), dict[Node, Code]()
        scope.evaluate(tree)
        for node in tree.walk():
            value, parts = scope.seen[node], [done[child] for child in node.children]
            words, binds = self._written(node, value, parts)
            done[node] = Code(words, value, binds)
        return done[tree]

    def _written(self, node: Node, value: Operand, parts: list[Code]) -> tuple[str, int]:
        match node.part:
            case Part.NUMBER:
                return literal(float(node.text)), _WHOLE
            case Part.TEXT:
                return text(node.text), _WHOLE
            case Part.LIST:
                return f"c({', '.join(part.text for part in parts)})", _WHOLE
            case Part.OPERATION:
                return _operation(node.text, parts)
            case Part.COMPARISON:
                links = list(map(_compared, node.labels, parts, parts[1:]))
                return " & ".join(links), _COMPARISON if len(links) == 1 else 2
            case Part.CALL:
                return self._call(node, value, parts), _WHOLE
        if node in self.columns:
            return self.columns[node].text, _WHOLE
        return _CONSTANTS.get(node.text, node.text.upper()), _WHOLE

    def _call(self, node: Node, value: Operand, parts: list[Code]) -> str:
        function, parameters = function_of(node)
        name, given = _NAMES[function], dict(zip(parameters, parts, strict=False))
        if function.apply is None:
            return self._summary(name, given)
        if name in _OF_A_NUMBER:
            return _OF_A_NUMBER[name].format(as_number(given["x"]).within(6))
        match name:
            case "row":
                return "seq_len(nrow(data))"
            case "i":
                return given["x"].within(_WHOLE)
            case "is_missing":
                return f"is.na({given['x'].text})"
            case "as_numeric":
                x = given["x"]
                return as_number(x).text if x.value.levels else f"as.numeric({x.text})"
            case "weekday":
                day = _DAY.format(as_number(given["x"]).text)
                return f"factor({day}$wday, c(1:6, 0), {vector(value.levels)})"
            case "factor":
                return _factor(given["x"], value)
            case "relevel":
                return f"factor({given['x'].text}, {vector(value.levels)})"
            case "ifelse":
                return _if_else(given["test"], given["yes"], given["no"], value)
            case "scale":
                return self._scale(**given)
            case "cut":
                return self._cut(node, value, **given)
        ordered = [given[each] for each in function.parameters or () if each in given] or parts
        return f"{_RENAMED.get(name, name)}({', '.join(as_number(x).text for x in ordered)})"

    def _training(self, x: Code) -> str:
        x = as_number(x)
        return self.learnt(x) if self.learnt and not x.value.is_single else x.text

    def _summary(self, name: str, given: dict[str, Code]) -> str:
        x = self._training(given["x"])
        if "y" in given:
            return f'{name}({x}, {self._training(given["y"])}, use = "complete.obs")'
        more = f", {given['probs'].text}, names = FALSE" if "probs" in given else ""
        return f"{_RENAMED.get(name, name)}({x}{more}, na.rm = TRUE)"

    def _scale(self, x: Code, center: Code | None = None, scale: Code | None = None) -> str:
        def chosen(option: Code | None, learnt: str, neutral: str) -> str:
            if option is None or option.value.type is ValueType.TRUTH:
                return learnt if flag(option and option.value, True) else neutral
            return option.within(_WHOLE)

        known = self._training(x)
        centre = chosen(center, f"mean({known}, na.rm = TRUE)", "0")
        about = f"sqrt(sum((({known}) - {centre})^2, na.rm = TRUE) / (sum(!is.na({known})) - 1))"
        spread = chosen(scale, about if center else f"sd({known}, na.rm = TRUE)", "1")
        return f"(({as_number(x).within(5)} - {centre}) / {spread})"

    def _cut(self, node: Node, value: Operand, x: Code, breaks: Code, **options: Code) -> str:
        edges, items = breaks.text, items_of(breaks.value)
        if is_open := len(items) == 1 and self.learnt is not None:
            count, known = int(one_number(items[0])), self._training(x)
            ends = f"min({known}, na.rm = TRUE), max({known}, na.rm = TRUE)"
            edges = f"c(-Inf, seq({ends}, length.out = {count + 1})[2:{count}], Inf)"
        elif node is self.open_cut:
            edges = f"c(-Inf, sort({edges})[-c(1, {len(items)})], Inf)"
        elif any(item.is_text for item in items):
            edges = vector(float(days(item) if item.is_text else item.values) for item in items)
        words = {key.replace("_", "."): option.text for key, option in options.items()}
        if value.levels and self.labels and (is_open or x.value.type is ValueType.DATE):
            words["labels"] = vector(value.levels)
        named = "".join(f", {key} = {option}" for key, option in words.items())
        return f"cut({as_number(x).text}, {edges}{named})"


def function_of_x(typed: str) -> str:
    """Code for `f(x)`, a simulation's true function."""
    tree, x = formula(typed).tree, Code("x", Operand(np.zeros(2)))
    code = Translator({node: x for node in tree.walk() if node.text == "x"}).code(tree)
    body = f"rep({code.text}, length(x))" if code.value.is_single else code.text
    return f"f <- function(x) {body}"


def as_number(x: Code) -> Code:
    """As `operands.numbers` reads it. A text that is no number is a date."""
    if x.value.type is not ValueType.CATEGORY:
        return x
    if x.value.is_text and not _is_number(x.value.levels[0]):
        day = float(days(x.value))
        words = f"as.Date({text(date_text(day))})" if day.is_integer() else literal(day)
    elif {*map(str.upper, x.value.levels)} <= {*TRUTH_LEVELS}:
        words = f"toupper({x.text}) == {text('TRUE')}"
    else:
        words = f"as.character({x.text})"
    return Code(f"as.numeric({words})", Operand(x.value.values))


def as_truth(x: Code) -> Code:
    """R's `which` and `subset` take no 0 and 1."""
    if x.value.type is ValueType.TRUTH:
        return x
    return Code(f"{as_number(x).within(5)} == 1", x.value, _COMPARISON)


def _is_number(word: str) -> bool:
    return word.upper() in TRUTH_LEVELS or number_in(word) is not None


def _operation(sign: str, parts: list[Code]) -> tuple[str, int]:
    if sign == "in":
        return _is_in(*parts), _SPECIAL
    left, *right = map(as_number, parts)
    if sign == "not":
        return f"!{left.within(_WHOLE)}", _NOT
    if not right:
        return f"{sign}{left.within(_SIGN + 1)}", _SIGN
    word, binds = _BINARY[sign]
    return left.within(binds + (sign == "^")) + word + right[0].within(binds + 1), binds


def _compared(sign: str, left: Code, right: Code) -> str:
    if not left.value.type == right.value.type == ValueType.CATEGORY:
        return f"{as_number(left).within(5)} {sign} {as_number(right).within(5)}"
    column = right.value if left.value.is_text else left.value
    a, b = (
        text(column.levels[level_code(column, x.value)])
        if x.value.is_text and not column.is_text
        else x.text
        for x in (left, right)
    )
    if sign not in ("==", "!="):
        a, b = (f"match({x}, {vector(column.levels)})" for x in (a, b))
    elif not (left.value.is_text or right.value.is_text):
        a, b = (f"as.character({x})" for x in (a, b))
    return f"{a} {sign} {b}"


def _is_in(x: Code, among: Code) -> str:
    items = items_of(among.value)
    if x.value.levels and all(item.is_text or item.is_blank for item in items):
        own = x.value
        levels = (own.levels[level_code(own, k)] if k.is_text else float("nan") for k in items)
        return f"{x.within(_SPECIAL)} %in% {vector(levels)}"
    listed = among.within(_WHOLE)
    if any(item.is_text for item in items):
        words = (
            Code(literal(item.levels[0] if item.is_text else item.values), item) for item in items
        )
        listed = f"c({', '.join(as_number(each).text for each in words)})"
    return f"{as_number(x).within(_SPECIAL)} %in% {listed}"


def _factor(x: Code, value: Operand) -> str:
    if x.value.type is ValueType.CATEGORY:
        return f"factor({x.text}, {vector(value.levels)})"
    is_spelt_alike = all(len(level) < 6 for level in value.levels)  # R writes 100000 as 1e+05
    if is_spelt_alike or x.value.type is ValueType.TRUTH:
        return f"factor({x.text})"
    return labelled(x.text, x.value, value.levels)


def labelled(code: str, x: Operand, levels: tuple[str, ...]) -> str:
    """A factor of the numbers or dates that these levels stand for, however R would spell them."""
    values = map(date_in if x.type is ValueType.DATE else float, levels)
    return f"factor(as.numeric({code}), levels = {vector(values)}, labels = {vector(levels)})"


def _if_else(test: Code, yes: Code, no: Code, value: Operand) -> str:
    if value.type is not ValueType.CATEGORY:
        return f"ifelse({as_truth(test).text}, {as_number(yes).text}, {as_number(no).text})"
    a, b = (x.text if x.value.is_single else f"as.character({x.text})" for x in (yes, no))
    return f"factor(ifelse({as_truth(test).text}, {a}, {b}), {vector(value.levels)})"
