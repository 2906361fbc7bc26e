"""Reading a formula against the names of a table's columns. Nothing is ever run as code.

The grammar is that of our expressions. The pickers parse on the GUI thread, where a library such
as formulaic would stall the window to load pandas, and its operators differ from R's.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import quoted_name
from learnscope.engine.data.expressions.functions import (
    FUNCTIONS,
    function_of,
    parameters_of,
    plain,
)
from learnscope.engine.data.expressions.parsing import columns_in
from learnscope.engine.data.expressions.syntax import Node, Part, Token, tree_of
from learnscope.engine.data.formulas.algebra import Expansion, is_dot, is_operator
from learnscope.engine.data.formulas.formula import BASES, NEED_THE_TABLE, Atom, Formula
from learnscope.engine.data.formulas.spelling import sides_of, spelled

FIELD = "formula"
DEEPEST = 50
LONGEST_ATOM = 400

_NAMES = (Part.NAME, Part.BACKTICKED)


def parse(text: str, names: Sequence[str], dot: Sequence[str] | None = None) -> Formula:
    """A formula over a table's columns. `.` is those of `dot`, or all, but for the response's.

    A column that another term reads is a predictor, and so joins the dot, as it would in R.
    The response may be left out, with or without the ~. A mistake raises an ExpressionError.
    """
    with formula_errors():
        return _parse(text, tuple(names), tuple(names if dot is None else dot))


def right_side(text: str, predictors: Sequence[str]) -> Formula:
    """The terms alone, where only the predictors are known.

    So it does not check the response, nor any other column that the formula merely takes away.
    """
    with formula_errors():
        return _right_side(text, tuple(predictors))


@contextmanager
def formula_errors() -> Iterator[None]:
    """Lay any InputError at the formula's field."""
    try:
        yield
    except InputError as error:
        raise error.at(FIELD) from None


@lru_cache(maxsize=256)
def _parse(text: str, names: tuple[str, ...], dot: tuple[str, ...]) -> Formula:
    left, right = sides_of(text)
    response = _Side(left, names).as_response() if left else None
    formula = _Side(right, names, dot, response).formula()
    if formula.has_dot and (others := {*formula.columns} - {*dot}):
        # A fit sees only its predictors, and takes the dot for all of them.
        dot = (*dot, *(name for name in names if name in others))
        formula = _Side(right, names, dot, response).formula()
    own = response.columns if response else ()
    if own and {*own} <= {*formula.columns}:
        leak = next(atom for atom in formula.atoms if own[0] in atom.columns)
        raise leak.tree.error(
            _("“{name}” is the response, and cannot predict itself.").format(name=own[0])
        )
    return formula


@lru_cache(maxsize=256)
def _right_side(text: str, predictors: tuple[str, ...]) -> Formula:
    left, tokens = sides_of(text)
    uses = Counter(token.text for token in tokens if token.part in _NAMES)
    taken_away = {
        node
        for each in tree_of(tokens, DEEPEST).walk(lambda node: not is_operator(node))
        if is_operator(each) and each.text == "-"
        for node in each.children[-1].walk()
        if node.part in _NAMES
    }
    uses.subtract(node.text for node in taken_away)
    others = [name for name, count in uses.items() if not count]
    own = {
        token.text for token, after in pairwise(left) if token.part in _NAMES and after.text != "("
    }
    dot = [name for name in predictors if name not in own]
    return _Side(tokens, [*dict.fromkeys([*predictors, *others])], dot).formula()


class _Side:
    """One side of a formula: its tree, and the atoms in it."""

    def __init__(
        self,
        tokens: list[Token],
        names: Sequence[str],
        dot: Sequence[str] = (),
        response: Atom | None = None,
    ) -> None:
        if len(tokens) == 1:
            raise tokens[0].error(_("Write the terms after the ~, as in y ~ a + b."))
        self.tree = tree_of(tokens, DEEPEST)
        self._tokens, self._names, self._dot = tokens, dict.fromkeys(names), dot
        self._starts = [token.start for token in tokens]
        self._response = response
        self._columns: dict[int, str] = {}
        self._written: list[Atom] = []

    def as_response(self) -> Atom:
        if is_operator(self.tree) and self.tree.text == "+":
            raise self.tree.error(_("A formula has one response. For a sum, write I(a + b)."))
        atom = self._atom(self.tree, is_term=False)
        # An operation's own span may leave out a bracket, as in (a + b) > 1.
        is_whole = self.tree.part in (*_NAMES, Part.CALL)
        return atom if is_whole else replace(atom, text=spelled(self._tokens, self._columns))

    def formula(self) -> Formula:
        expansion = Expansion(self.tree, self.atoms_of)
        if not expansion.terms and not expansion.has_intercept:
            raise self.tree.error(_("This leaves nothing to fit, not even an intercept."))
        right = spelled(self._tokens, self._columns)
        return Formula(
            self._response,
            expansion.terms,
            expansion.has_intercept,
            right,
            tuple(self._written),
            tuple(self._names),
            tuple(self._dot),
            any(map(is_dot, self._tokens)),
        )

    def atoms_of(self, leaf: Node) -> list[Atom]:
        if is_dot(leaf):
            own = self._response.columns if self._response else ()
            others = (name for name in self._dot if name not in own)
            nodes = (Node(Part.BACKTICKED, name, leaf.start, leaf.stop) for name in others)
            return [Atom(quoted_name(node.text), node, {node: node.text}) for node in nodes]
        if leaf.part is Part.NUMBER:
            message = _(
                "A number is no term, but for 0 and 1. Put arithmetic in I(), as in I(2*x)."
            )
            raise leaf.error(message)
        if leaf.part is Part.TEXT:
            raise leaf.error(_("A column's name takes backticks, and not quotes."))
        if leaf.part not in (*_NAMES, Part.CALL):
            raise leaf.error(_("This is no term. Put a condition in I(), as in I(x > 0)."))
        self._written.append(self._atom(leaf, is_term=True))
        return self._written[-1:]

    def _atom(self, tree: Node, is_term: bool) -> Atom:
        if tree.part not in _NAMES and tree.stop - tree.start > LONGEST_ATOM:
            message = _("One term has at most {most} characters. Make it a new column instead.")
            raise tree.error(message.format(most=LONGEST_ATOM))
        for node in tree.walk():
            if node.part is Part.CALL:
                _check_call(node, is_term, is_outermost=node is tree)
        names = columns_in(tree, self._names)
        if not names:
            raise tree.error(_("This reads no column of the table."))
        self._columns |= {node.start: name for node, name in names.items()}
        first, last = (bisect_left(self._starts, place) for place in (tree.start, tree.stop))
        return Atom(spelled(self._tokens[first:last], self._columns), tree, names)


def _check_call(call: Node, is_term: bool, is_outermost: bool) -> None:
    name = plain(call.text)
    if name in BASES:
        if not (is_term and is_outermost):
            message = _("{name} gives several columns, so it can only be a term of its own.")
            raise call.error(message.format(name=f"{call.text}()"))
        parameters_of(call, *BASES[name])
    elif name in ("s", "lo", "te"):
        message = _("A formula has no {name}. For a smooth term, write ns(x, 4).")
        raise call.error(message.format(name=f"{call.text}()"))
    elif name == "offset":
        raise call.error(_("A formula has no offset(). For rates, give Poisson an exposure."))
    elif function_of(call, BASES)[0] in map(FUNCTIONS.get, NEED_THE_TABLE) and is_term:
        message = _("{name} needs the table as it was read. Make it a new column instead.")
        raise call.error(message.format(name=f"{call.text}()"))
