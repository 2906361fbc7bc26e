"""Functions of x as people write them, such as `0.15(x-5)^3`. They are never run as Python."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _

LONGEST = 300
LARGEST = 1e30

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "ln": np.log,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceil": np.ceil,
    "step": lambda x: np.heaviside(x, 1.0),
    "min": lambda *terms: reduce(np.minimum, terms),
    "max": lambda *terms: reduce(np.maximum, terms),
}
_CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "√": "sqrt", "≤": "<=", "≥": ">="}
    | dict(zip("[]{}", "()()", strict=True))
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NAMES = sorted([*_FUNCTIONS, *_CONSTANTS, "x"], key=len, reverse=True)
_TOKEN = re.compile(
    rf"(?P<number>(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)|(?P<name>{'|'.join(_NAMES)})"
    r"|(?P<symbol>\*\*|[<>]=?|[-+*/^(),|])|(?P<unknown>\S)",
    re.ASCII,
)


class Formula:
    """A typed function of x. Raises InputError if the text is not one."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise InputError(_("A function has at most {most} characters.").format(most=LONGEST))
        try:
            self._tree = ast.parse(" ".join(_python(_spelled_plainly(text))), mode="eval").body
        except SyntaxError:
            message = _("The function is incomplete. Check its brackets and operators.")
            raise InputError(message) from None
        _check(self._tree)

    def __call__(self, x: Floats) -> Floats:
        """The values at `x`, all of them finite."""
        with np.errstate(all="ignore"):
            y = np.broadcast_to(_Evaluator(x).eval("", self._tree), x.shape)
        usable = np.abs(y) <= LARGEST
        if not usable.all():
            message = _("The function is undefined or too large at x = {x:.4g}.")
            raise InputError(message.format(x=x[~usable][0]), "function")
        return y


formula = lru_cache(maxsize=32)(Formula)


class _Evaluator(SimpleEval):
    def __init__(self, x: Floats) -> None:
        super().__init__(_OPERATORS, _FUNCTIONS, {"x": x, **_CONSTANTS})
        self.nodes[ast.Compare] = self._indicator

    def _indicator(self, node: ast.Compare) -> Floats:
        """A comparison, such as 2 < x < 5, is 1 where it holds and 0 elsewhere."""
        terms = [self._eval(term) for term in (node.left, *node.comparators)]
        value: Any = 1.0
        for operator, left, right in zip(node.ops, terms, terms[1:], strict=False):
            holds = self.operators[type(operator)](left, right)
            value = value * np.where(np.isnan(left) | np.isnan(right), np.nan, holds)
        return value


def _spelled_plainly(text: str) -> str:
    text = re.sub(r"^\s*(y|f\s*\(x\))\s*=", "", text.lower().translate(_SPELLINGS))
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda run: f"^({run[0].translate(_RAISED)})", text)
    # In "sin 2x" and "√x" the argument is one plain term.
    bare = rf"({'|'.join(_FUNCTIONS)})(?:\s+|(?<=sqrt)|(?=x))([\d.]*x)(?!\s*\^)"
    return re.sub(bare, r"\1(\2)", text)


def _python(text: str) -> Iterator[str]:
    """The tokens of the same function in Python, with the multiplications written out."""
    after_term, open_bars = False, 0
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match[0]
        if kind == "unknown":
            raise _unknown_word(text, match.start())
        if kind == "number" and after_term:
            raise InputError(_("An operator is missing before {number}.").format(number=token))
        if token in _FUNCTIONS and not text[match.end() :].lstrip().startswith("("):
            raise InputError(_("{name} needs brackets, as in {name}(x).").format(name=token))
        if token == "|":
            closes = after_term and open_bars > 0
            yield ")" if closes else "*abs(" if after_term else "abs("
            after_term, open_bars = closes, open_bars + (-1 if closes else 1)
            continue
        if after_term and (kind == "name" or token == "("):
            yield "*"
        # Whole numbers become floats, so that 9^9^9 overflows at once.
        yield f"{min(float(token), 1e308)!r}" if kind == "number" else token.replace("^", "**")
        after_term = token == ")" or (kind != "symbol" and token not in _FUNCTIONS)


def _unknown_word(text: str, position: int) -> InputError:
    words = re.finditer(r"[^\W\d]+|\S", text, re.DOTALL)
    word = next((match[0] for match in words if match.end() > position), text[position])
    message = _("“{word}” cannot be part of a function. Use x, numbers, + − * / ^ and {names}.")
    return InputError(message.format(word=word, names=", ".join([*_CONSTANTS, *_FUNCTIONS])))


def _check(tree: ast.expr) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            name = node.func.id if isinstance(node.func, ast.Name) else ""
            many = name in {"min", "max"}
            usable = name in _FUNCTIONS and (len(node.args) > 1 if many else len(node.args) == 1)
        else:
            usable = not isinstance(node, ast.Tuple | ast.Starred | ast.keyword) and (
                not isinstance(node, ast.operator) or type(node) in _OPERATORS
            )
        if not usable:
            message = _(
                "Check the function’s brackets and commas. Decimals take a point, as in 0.5, "
                "and only min and max take several values."
            )
            raise InputError(message)
