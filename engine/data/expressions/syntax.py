"""The grammar of expressions: from tokens to a tree. Nothing is ever run as Python."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_NOT, _COMPARISON, _SIGN = 3, 4, 9
_PRECEDENCE = {
    "or": 1,
    "and": 2,
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "%": 6,
    "%%": 7,
    "%/%": 7,
    "%in%": 7,  # this and ":" join the terms of a formula
    ":": 8,
    "^": 10,
    **dict.fromkeys([*COMPARISONS, "in", "not"], _COMPARISON),
}


class ExpressionError(InputError):
    """A mistake in the characters from `start` up to `stop` of an expression."""

    def __init__(self, message: str, field: str = "", start: int = 0, stop: int = 0) -> None:
        super().__init__(message, field)
        self.start, self.stop = start, stop

    def at(self, field: str) -> "ExpressionError":
        return ExpressionError(self.message, field, self.start, self.stop)


class Part(Enum):
    """What a token, or a node of the tree, is."""

    NUMBER = auto()
    TEXT = auto()
    NAME = auto()
    BACKTICKED = auto()
    SYMBOL = auto()
    END = auto()
    OPERATION = auto()
    COMPARISON = auto()
    CALL = auto()
    LIST = auto()


class Token(NamedTuple):
    part: Part
    text: str
    start: int = 0
    stop: int = 0

    def error(self, message: str) -> ExpressionError:
        return ExpressionError(message, "", self.start, self.stop)


@dataclass(frozen=True, eq=False)
class Node:
    """`text` is a literal, a name or an operator.

    `labels` are the signs of a comparison such as 2 < x < 5, or the names of a call's arguments.
    """

    part: Part
    text: str
    start: int
    stop: int
    children: tuple["Node", ...] = ()
    labels: tuple[str, ...] = ()

    def error(self, message: str) -> ExpressionError:
        return ExpressionError(message, "", self.start, self.stop)

    def walk(self, is_leaf: Callable[["Node"], bool] = lambda node: False) -> Iterator["Node"]:
        """Every node after its children, without recursion, since a long sum is a deep tree."""
        nodes, waiting = [], [self]
        while waiting:
            nodes.append(node := waiting.pop())
            waiting += () if is_leaf(node) else node.children
        return reversed(nodes)


def tree_of(tokens: Sequence[Token], deepest: int) -> Node:
    """The tree of tokens that close with an END, nested at most `deepest` levels."""
    grammar = _Grammar(tokens, deepest)
    tree = grammar.expression(0, 0)
    if grammar.next.part is not Part.END:
        raise grammar.unexpected()
    return tree


class _Grammar:
    """Precedence climbing, with R's precedence."""

    def __init__(self, tokens: Sequence[Token], deepest: int) -> None:
        self._tokens, self._deepest, self._place = tokens, deepest, 0

    @property
    def next(self) -> Token:
        return self._tokens[self._place]

    @property
    def _stop(self) -> int:
        return self._tokens[self._place - 1].stop

    def expression(self, above: int, depth: int) -> Node:
        """The longest expression whose operators have a precedence above this one."""
        if depth > self._deepest:
            message = _("An expression is nested at most {most} levels deep.")
            raise self.next.error(message.format(most=self._deepest))
        start, left = self.next.start, self._operand(depth + 1)
        while (precedence := _PRECEDENCE.get(sign := self._symbol(), 0)) > above:
            if sign in COMPARISONS:
                left = self._comparison(left, depth + 1)
            elif sign in ("in", "not"):
                left = self._membership(left, depth + 1)
            else:
                self._take()
                right = self.expression(precedence - (sign == "^"), depth + 1)
                left = Node(Part.OPERATION, sign, start, self._stop, (left, right))
        return left

    def unexpected(self) -> ExpressionError:
        token = self.next
        if token.part is Part.END:
            return token.error(_("The expression is incomplete. Check its brackets and operators."))
        if token.part is not Part.SYMBOL or token.text == "(":
            message = _(
                "An operator is missing before “{text}”. "
                "A name with spaces takes backticks, as in `unit price`."
            )
        elif token.text == "=":
            message = _("To compare two values, write == and not =.")
        elif token.text == ",":
            message = _("A comma cannot stand here. Decimals take a point, as in 0.5.")
        else:
            message = _("“{text}” cannot stand here.")
        return token.error(message.format(text=token.text))

    def _symbol(self, ahead: int = 0) -> str:
        token = self._tokens[self._place + ahead]
        return token.text if token.part is Part.SYMBOL else ""

    def _take(self, symbol: str = "") -> Token:
        if symbol and self._symbol() != symbol:
            raise self.unexpected()
        self._place += 1
        return self._tokens[self._place - 1]

    def _operand(self, depth: int) -> Node:
        token, symbol = self.next, self._symbol()
        if token.part is Part.END or symbol not in ("", "(", "[", "+", "-", "not"):
            raise self.unexpected()
        if symbol == "[":
            return self._bracketed(Part.LIST, token, depth)
        self._take()
        if symbol == "(":
            inner = self.expression(0, depth)
            self._take(")")
            return inner
        if symbol:
            inner = self.expression(_NOT if symbol == "not" else _SIGN, depth)
            return Node(Part.OPERATION, symbol, token.start, self._stop, (inner,))
        if token.part is Part.NAME and self._symbol() == "(":
            return self._bracketed(Part.LIST if token.text == "c" else Part.CALL, token, depth)
        return Node(*token)

    def _bracketed(self, part: Part, first: Token, depth: int) -> Node:
        closing, items, names = "]" if self._take().text == "[" else ")", [], []
        while self._symbol() != closing:
            is_named = part is Part.CALL and self.next.part is Part.NAME and self._symbol(1) == "="
            names.append(self.next.text if is_named else "")
            self._place += 2 * is_named
            items.append(self.expression(0, depth))
            if self._symbol() != closing:
                self._take(",")
        return Node(part, first.text, first.start, self._take().stop, tuple(items), tuple(names))

    def _comparison(self, left: Node, depth: int) -> Node:
        terms, signs = [left], []
        while self._symbol() in COMPARISONS:
            signs.append(self._take().text)
            terms.append(self.expression(_COMPARISON, depth))
        return Node(Part.COMPARISON, "", left.start, self._stop, tuple(terms), tuple(signs))

    def _membership(self, left: Node, depth: int) -> Node:
        sign = self._take().text
        if sign == "not":
            self._take("in")
        is_list = self._symbol() == "("
        items = self._bracketed(Part.LIST, self.next, depth) if is_list else self._operand(depth)
        node = Node(Part.OPERATION, "in", left.start, self._stop, (left, items))
        return node if sign == "in" else Node(Part.OPERATION, sign, node.start, node.stop, (node,))
