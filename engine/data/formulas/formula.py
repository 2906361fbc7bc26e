"""A model formula, once it has been read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from learnscope.engine.data.expressions.evaluation import learns
from learnscope.engine.data.expressions.functions import function_names, plain
from learnscope.engine.data.expressions.syntax import Node, Part

NEED_THE_TABLE = ("row", "is_missing")
"""No term can use these, because a model's rows are already chosen and filled in."""
BASES = {
    "poly": (("x", "degree", "raw"), 1),
    "bs": (("x", "df", "knots", "degree", "intercept", "boundary_knots"), 1),
    "ns": (("x", "df", "knots", "intercept", "boundary_knots"), 1),
}
"""The functions that give several columns: their parameters, and how many are required."""
FUNCTION_NAMES = (*BASES, *(name for name in function_names() if name not in NEED_THE_TABLE))
"""What a term may call."""


@dataclass(frozen=True)
class Atom:
    """What R calls a variable of a formula: a column, or a call such as `log(x)`.

    `text` is spelt as R prints it. `names` has the column for each name in the `tree`.
    """

    text: str
    tree: Node = field(compare=False)
    names: Mapping[Node, str] = field(compare=False)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.names.values()))

    @property
    def is_column(self) -> bool:
        return self.tree in self.names

    @property
    def name(self) -> str:
        """For the screen, where a column needs no backticks."""
        return self.columns[0] if self.is_column else self.text

    @property
    def function(self) -> str:
        """The outermost function, or nothing."""
        return _function_of(self.tree)

    @property
    def factored(self) -> set[str]:
        """The columns that are given to `factor` as they are."""
        calls = (node for node in self.tree.walk() if _function_of(node) == "factor")
        return {self.names[x] for call in calls for x in call.children if x in self.names}

    @property
    def learns(self) -> bool:
        """Whether its value in one row depends on the other rows."""
        return self.function in BASES or learns(self.tree)


Product = tuple[Atom, ...]
"""A term: one atom, or the interaction of several."""


def label_of(term: Product) -> str:
    return ":".join(atom.text for atom in term)


@dataclass(frozen=True, eq=False)
class Formula:
    """`terms` are in R's order. `right` is the right side as it was written, spaced as in R.

    `written` are the atoms in its text, even those taken away. It was read against the columns
    `names`, with `dot` for those that `.` may stand for.
    """

    response: Atom | None
    terms: tuple[Product, ...]
    has_intercept: bool
    right: str
    written: tuple[Atom, ...]
    names: tuple[str, ...]
    dot: tuple[str, ...]
    has_dot: bool

    @property
    def text(self) -> str:
        return f"{self.response.text} ~ {self.right}" if self.response else f"~ {self.right}"

    @property
    def labels(self) -> list[str]:
        return list(map(label_of, self.terms))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(dict.fromkeys(atom for term in self.terms for atom in term))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that the terms read. A dot keeps them in its own order."""
        read = dict.fromkeys(name for atom in self.atoms for name in atom.columns)
        first = [name for name in self.dot if name in read] if self.has_dot else []
        return tuple(dict.fromkeys([*first, *read]))

    @property
    def is_additive(self) -> bool:
        """Whether it says no more than a list of predictors does."""
        return self.has_intercept and all(len(t) == 1 and t[0].is_column for t in self.terms)

    @property
    def learns(self) -> bool:
        """Whether its columns depend on which rows are the training rows."""
        return any(atom.learns for atom in self.atoms)

    @cached_property
    def has_fixed_span(self) -> bool:
        """Whether least squares fits the same family of functions, whatever the training rows.

        `poly` and `scale` only change the basis, if the terms that their centring adds are there.
        """
        present = {*map(frozenset, self.terms), *([frozenset()] * self.has_intercept)}
        return all(
            not _any_learns(atom.tree.children)
            and (
                atom.function == "factor"
                or (atom.function in ("poly", "scale") and frozenset(term) - {atom} in present)
            )
            for term in self.terms
            for atom in term
            if atom.learns
        )


def _function_of(node: Node) -> str:
    name = plain(node.text) if node.part is Part.CALL else ""
    return "factor" if name == "as_factor" else name


def _any_learns(trees: Iterable[Node]) -> bool:
    return any(map(learns, trees))
