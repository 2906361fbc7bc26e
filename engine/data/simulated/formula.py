"""Functions of x as people write them, such as `0.15(x-5)^3`. They are never run as Python."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.evaluation import Scope
from learnscope.engine.data.expressions.functions import MATHEMATICAL
from learnscope.engine.data.expressions.operands import Operand, numbers
from learnscope.engine.data.expressions.syntax import ExpressionError, Node, Part, Token, tree_of

LONGEST = 300
LARGEST = 1e30

_CONSTANTS = ("pi", "e")
_SPELLINGS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "√": "sqrt", "≤": "<=", "≥": ">="}
    | dict(zip("[]{}", "()()", strict=True))
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NAMES = sorted([*MATHEMATICAL, *_CONSTANTS, "x"], key=len, reverse=True)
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
        tokens = [*_tokens(_spelled_plainly(text)), Token(Part.END, "")]
        try:
            self.tree = tree_of(tokens, LONGEST)
        except ExpressionError:
            message = _("The function is incomplete. Check its brackets and operators.")
            raise (_misplaced_comma() if "," in text else InputError(message)) from None
        _check(self.tree)
        self._places_of_x = [node for node in self.tree.walk() if node.text == "x"]

    def __call__(self, x: Floats) -> Floats:
        """The values at `x`, all of them finite."""
        scope = Scope(dict.fromkeys(self._places_of_x, Operand(x)), x.size)
        y = np.broadcast_to(numbers(scope.evaluate(self.tree)), x.shape)
        usable = np.abs(y) <= LARGEST
        if not usable.all():
            message = _("The function is undefined or too large at x = {x:.4g}.")
            raise InputError(message.format(x=x[~usable][0]), "function")
        return y


formula = lru_cache(maxsize=32)(Formula)


def _spelled_plainly(text: str) -> str:
    text = re.sub(r"^\s*(y|f\s*\(x\))\s*=", "", text.lower().translate(_SPELLINGS))
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda run: f"^({run[0].translate(_RAISED)})", text)
    # In "sin 2x" and "√x" the argument is one plain term.
    bare = rf"({'|'.join(MATHEMATICAL)})(?:\s+|(?<=sqrt)|(?=x))([\d.]*x)(?!\s*\^)"
    return re.sub(bare, r"\1(\2)", text)


def _tokens(text: str) -> Iterator[Token]:
    """With multiplications and absolute values written out."""
    times = Token(Part.SYMBOL, "*")
    after_term, open_bars = False, 0
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match[0]
        if kind == "unknown":
            raise _unknown_word(text, match.start())
        if kind == "number" and after_term:
            raise InputError(_("An operator is missing before {number}.").format(number=token))
        if token in MATHEMATICAL and not text[match.end() :].lstrip().startswith("("):
            raise InputError(_("{name} needs brackets, as in {name}(x).").format(name=token))
        if token == "|":
            closes = after_term and open_bars > 0
            if not closes:
                yield from [times] * after_term + [Token(Part.NAME, "abs")]
            yield Token(Part.SYMBOL, ")" if closes else "(")
            after_term, open_bars = closes, open_bars + (-1 if closes else 1)
            continue
        if after_term and (kind == "name" or token == "("):
            yield times
        yield Token(Part[str(kind).upper()], token.replace("**", "^"))
        after_term = token == ")" or (kind != "symbol" and token not in MATHEMATICAL)


def _unknown_word(text: str, position: int) -> InputError:
    words = re.finditer(r"[^\W\d]+|\S", text, re.DOTALL)
    word = next((match[0] for match in words if match.end() > position), text[position])
    message = _("“{word}” cannot be part of a function. Use x, numbers, + − * / ^ and {names}.")
    return InputError(message.format(word=word, names=", ".join([*_CONSTANTS, *MATHEMATICAL])))


def _check(tree: Node) -> None:
    for node in tree.walk():
        count = len(node.children)
        if node.part is Part.CALL and not (
            count > 1 if node.text in {"min", "max"} else count == 1
        ):
            raise _misplaced_comma()


def _misplaced_comma() -> InputError:
    return InputError(
        _(
            "Check the function’s brackets and commas. Decimals take a point, as in 0.5, "
            "and only min and max take several values."
        )
    )
