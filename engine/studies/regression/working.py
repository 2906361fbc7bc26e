"""The least-squares line of one predictor, worked out from its sums."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Equation, Mark, Quotient, Term
from learnscope.engine.results.result import Axis, Column, Plot, Table


def plot(x: Floats, y: Floats, own: Floats | None) -> Plot:
    """The least-squares line from its sums, and its RSS beside that of the user's line."""
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    intercept, rss = y.mean() - slope * x.mean(), float(np.sum((dy - slope * dx) ** 2))
    lines: list[tuple[str, Sequence[Term], float]] = [
        (
            "β₁",
            [
                Quotient("Σ(x − x̄)(y − ȳ)", "Σ(x − x̄)²"),
                " = ",
                Quotient(_number(dx @ dy), _number(dx @ dx)),
            ],
            slope,
        ),
        (
            "β₀",
            [f"ȳ − β₁x̄ = {_number(y.mean())} − {_factor(slope)}·{_factor(x.mean())}"],
            intercept,
        ),
        (_("RSS"), ["Σ(y − β₀ − β₁x)²"], rss),
    ]
    if own is not None:
        lines.append(
            (
                _("Your RSS"),
                [f"Σ(y − {_factor(own[0])} − {_factor(own[1])}·x)²"],
                float(np.sum((y - own[0] - own[1] * x) ** 2)),
            )
        )
    marks: list[Mark] = [
        Equation(
            name,
            0.01,
            row,
            0.99,
            [f"{name} = ", *terms, f" = {_number(value)}"],
            colour=ColourRole.BIAS if row == 3 else ColourRole.TRUTH,
        )
        for row, (name, terms, value) in enumerate(lines)
    ]
    names, _terms, values = zip(*lines, strict=True)
    numbers = Table(
        "working",
        _("Least squares"),
        [Column("name", _("Name"), names), Column("value", _("Value"), values)],
    )
    axes = Axis("", 0, 1), Axis("", -0.5, 3.5, flipped=True)
    return Plot(
        "working", _("Least squares, worked out"), *axes, marks, has_axes=False, numbers=numbers
    )


def _number(value: float) -> str:
    return with_minus(format_number(float(value)))


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)
