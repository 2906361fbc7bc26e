"""The operators of a formula, which give the terms that R's `terms` gives, in the same order.

A term is an integer with one bit for each atom, so an interaction is a bitwise or.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.syntax import Node, Part, Token
from learnscope.engine.data.formulas.formula import Atom, Product

MOST_TERMS = 2_000
_MOST_WORK = 200_000  # terms met along the way, so that no formula takes long to refuse
_OPERATORS = ("+", "-", "*", ":", "/", "%in%", "^")


def is_operator(node: Node) -> bool:
    return node.part is Part.OPERATION and node.text in _OPERATORS


def is_dot(leaf: Node | Token) -> bool:
    return leaf.part is Part.NAME and leaf.text == "."


def _summands(tree: Node) -> list[tuple[bool, Node]]:
    """What is added up, from left to right, each with whether it is added or taken away."""
    found = []
    while is_operator(tree) and tree.text in "+-":
        found.append((tree.text == "+", tree.children[-1]))
        if len(tree.children) == 1:
            return found[::-1]
        tree = tree.children[0]
    return [(True, tree), *found[::-1]]


class Expansion:
    """The terms of a right side. `atoms_of` gives a leaf's atom, or all those of a dot."""

    def __init__(self, tree: Node, atoms_of: Callable[[Node], Iterable[Atom]]) -> None:
        self.has_intercept = True
        self._atoms_of = atoms_of
        self._bits: dict[Atom, int] = {}
        self._work = 0
        self._dot: list[int] = []
        terms = sorted(self._sum(tree, True), key=int.bit_count)
        atoms = list(self._bits)
        self.terms: tuple[Product, ...] = tuple(
            tuple(atoms[place] for place in _places(term)) for term in terms
        )

    def _sum(self, tree: Node, is_added: bool) -> list[int]:
        terms: dict[int, None] = {}
        for adds, node in _summands(tree):
            if node.part is Part.NUMBER and float(node.text) in (0, 1):
                self.has_intercept = bool(float(node.text)) == (adds == is_added)
            elif adds:
                terms |= dict.fromkeys(self._product(node, is_added))
            else:
                for term in self._product(node, not is_added):
                    terms.pop(term, None)
            _check_count(len(terms), tree)
        return list(terms)

    def _product(self, tree: Node, is_added: bool) -> list[int]:
        """A chain such as a*b*c is a deep tree, so its left side is followed without recursion."""
        chain = []
        while is_operator(tree) and tree.text not in "+-":
            chain.append(tree)
            tree = tree.children[0]
        terms = self._sum(tree, is_added) if is_operator(tree) else self._leaf(tree)
        for node in reversed(chain):
            if node.text == "^":
                terms = self._power(terms, node)
            else:
                terms = self._joined(terms, self._product(node.children[1], is_added), node)
        return terms

    def _leaf(self, leaf: Node) -> list[int]:
        terms, bits = self._dot if is_dot(leaf) else [], self._bits
        if not terms:
            terms += [bits.setdefault(atom, 1 << len(bits)) for atom in self._atoms_of(leaf)]
        self._spend(len(terms), leaf)
        return terms

    def _joined(self, left: list[int], right: list[int], node: Node) -> list[int]:
        match node.text:
            case "*":
                terms = left + right + self._interactions(left, right, node)
            case "/":
                terms = left + self._interactions([reduce(or_, left, 0)], right, node)
            case "%in%":
                terms = self._interactions(left, [reduce(or_, right, 0)], node)
            case _:
                terms = self._interactions(left, right, node)
        return list(dict.fromkeys(terms))

    def _power(self, base: list[int], node: Node) -> list[int]:
        exponent = node.children[1]
        order = float(exponent.text) if exponent.part is Part.NUMBER else 0.0
        if order < 1 or not order.is_integer():
            message = _("Here ^ takes a whole number, as in (a + b)^2. For a power, write I(x^2).")
            raise exponent.error(message)
        if order > 1 and not is_operator(leaf := node.children[0]) and not is_dot(leaf):
            # R reads x^2 as x, and says nothing. Nobody means that.
            (atom,) = self._atoms_of(leaf)
            message = _("In a formula, ^ crosses terms. For a power, write {power}.")
            raise node.error(message.format(power=f"I({atom.text}^{exponent.text})"))
        terms = base
        for _step in range(min(int(order), len(base) + 1) - 1):
            terms = self._interactions(base, terms, node)
        return terms

    def _interactions(self, left: list[int], right: list[int], node: Node) -> list[int]:
        terms: dict[int, None] = {}
        for first in left:
            terms |= dict.fromkeys([first | second for second in right])
            _check_count(len(terms), node)
            self._spend(len(right), node)
        return list(terms)

    def _spend(self, work: int, node: Node) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise node.error(_("This formula repeats too many terms. Write it more simply."))


def _check_count(count: int, node: Node) -> None:
    if count > MOST_TERMS:
        message = _("This makes too many terms. A formula has at most {most:,}.")
        raise node.error(message.format(most=MOST_TERMS))


def _places(term: int) -> Iterable[int]:
    while term:
        yield (term & -term).bit_length() - 1
        term &= term - 1
