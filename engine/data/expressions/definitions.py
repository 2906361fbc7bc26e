"""The texts `Name = expression`: their names, the columns that they need, and their order."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import NamedTuple

from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import quoted_name
from learnscope.engine.data.expressions.parsing import columns_in, parse, renamed, tokens_of
from learnscope.engine.data.expressions.syntax import ExpressionError, Node, Part, Token

MOST_DEFINITIONS = 200
_LONGEST_QUOTATION = 80


class LocatedError(ExpressionError):
    """A mistake in the setting `field`. Its position counts in the text at `entry` there."""

    def __init__(self, error: ExpressionError, field: str, text: str, entry: int) -> None:
        message = _("{reason} See character {place} of “{text}”.").format(
            reason=error.message, place=error.start + 1, text=shortened(text, _LONGEST_QUOTATION)
        )
        super().__init__(message, field, error.start, error.stop)
        self._error, self._text, self.reason, self.entry = error, text, error.message, entry

    def at(self, field: str) -> "LocatedError":
        return LocatedError(self._error, field, self._text, self.entry)


@contextmanager
def _locating(field: str, text: str, entry: int) -> Iterator[None]:
    try:
        yield
    except ExpressionError as error:
        raise LocatedError(error, field, text, entry) from None


class Expression(NamedTuple):
    """A text of the setting `field`. A derived column's has a `name`, and its body from `start`."""

    text: str
    tree: Node
    columns: dict[Node, str]
    field: str
    entry: int = 0
    name: str = ""
    start: int = 0

    @property
    def body(self) -> str:
        return self.text[self.start :].strip()

    def locating_errors(self) -> AbstractContextManager[None]:
        return _locating(self.field, self.text, self.entry)

    def renamed(self, name: str, new_name: str) -> str:
        """The text once a column, which may be its own, has a new name."""
        if name == self.name:
            return definition_text(new_name, self.body)
        return renamed(self.text, self.columns, name, new_name)


def definition_text(name: str, body: str) -> str:
    return f"{quoted_name(name)} = {body.strip()}"


def condition_of(text: str, names: Collection[str], field: str) -> Expression:
    with _locating(field, text, 0):
        return Expression(text, tree := parse(text), columns_in(tree, names), field)


def names_defined(texts: Sequence[str]) -> list[str]:
    return [name.text for name, _start in _heads(texts)]


def definitions_of(texts: Sequence[str], taken: Collection[str]) -> dict[str, Expression]:
    """By name, in the order given. They may use each other, and the columns that are `taken`."""
    heads, found = _heads(texts), dict[str, Expression]()
    names = dict.fromkeys([*taken, *(name.text for name, _start in heads)])
    for entry, (text, (name, start)) in enumerate(zip(texts, heads, strict=True)):
        with _locating("derived", text, entry):
            if name.text in taken or name.text in found:
                message = _("There is a column “{name}” already. Give this one another name.")
                raise name.error(message.format(name=name.text))
            columns = columns_in(tree := parse(text, start), names)
        found[name.text] = Expression(text, tree, columns, "derived", entry, name.text, start)
    return found


def in_working_order(definitions: dict[str, Expression]) -> list[Expression]:
    """Each after those that it needs."""
    needs = {name: each.columns.values() for name, each in definitions.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        first = definitions[cycle[0]]
        place = next(node for node, name in first.columns.items() if name == cycle[1])
        message = _("“{name}” depends on itself: {path}.")
        with first.locating_errors():
            raise place.error(message.format(name=first.name, path=" → ".join(cycle))) from None
    return [definitions[name] for name in order if name in definitions]


def _heads(texts: Sequence[str]) -> list[tuple[Token, int]]:
    """Each definition's name, and where its body starts."""
    heads = []
    for entry, text in enumerate(texts):
        with _locating("derived", text, entry):
            name, *rest = islice(tokens_of(text), 2)
            if entry == MOST_DEFINITIONS:
                message = _("A table has at most {most} derived columns.")
                raise name.error(message.format(most=MOST_DEFINITIONS))
            is_name = name.part in (Part.NAME, Part.BACKTICKED) and name.text.strip()
            if not (is_name and rest[0][:2] == (Part.SYMBOL, "=")):
                raise name.error(
                    _("Begin with a name and =, as in High = Sales > 8 or `unit price` = cost / n.")
                )
            heads.append((name._replace(text=name.text.strip()), rest[0].stop))
    return heads
