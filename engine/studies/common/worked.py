"""A calculation set out line by line: each formula, the same with numbers, and its value."""

from collections.abc import Sequence
from typing import NamedTuple

from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Equation, Term
from learnscope.engine.results.result import Axis, Column, Plot, Table


class WorkedLine(NamedTuple):
    """name = step = step = value."""

    name: str
    steps: Sequence[Term]
    value: float
    colour: ColourRole = ColourRole.TRUTH


def signed(value: float) -> str:
    """A number as a formula sets it."""
    return with_minus(format_number(float(value)))


def worked_plot(
    key: str, title: str, lines: Sequence[WorkedLine], *, caption: str = "", least_lines: int = 1
) -> Plot:
    """One equation to a line. With room for `least_lines`, a few do not spread out."""
    marks = []
    for row, line in enumerate(lines):
        steps = [part for step in line.steps for part in (" = ", step)]
        terms: list[Term] = [line.name, *steps, f" = {signed(line.value)}"]
        marks.append(Equation(line.name, 0.01, row, 0.99, terms, colour=line.colour))
    columns = [
        Column("name", _("Name"), [line.name for line in lines]),
        Column("value", _("Value"), [line.value for line in lines]),
    ]
    axes = Axis("", 0, 1), Axis("", -0.5, max(len(lines), least_lines) - 0.5, flipped=True)
    numbers = Table(key, title, columns)
    return Plot(key, title, *axes, marks, caption=caption, has_axes=False, numbers=numbers)
