"""The arguments of `poly`, `bs` and `ns`, checked and turned into a basis of the training x."""

from collections.abc import Callable

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.checks import LARGEST
from learnscope.engine.data.design.polynomials import orthogonal_polynomials, raw_powers
from learnscope.engine.data.expressions.operands import (
    Operand,
    flag,
    items_of,
    numbers,
    one_number,
)

HIGHEST_DEGREE = 25
MOST_DF = 100

Basis = Callable[[Floats], Floats]
"""From values (rows,) to columns (rows, width)."""


def learn_basis(function: str, arguments: dict[str, Operand]) -> tuple[Basis, tuple[float, ...]]:
    """The basis, and any typed knots that it has no use for."""
    if function == "poly":
        return _poly(**arguments), ()
    return _spline(function == "ns", **arguments)


def _poly(x: Operand, degree: Operand | None = None, raw: Operand | None = None) -> Basis:
    highest = _whole(degree, 1, HIGHEST_DEGREE) if degree else 1
    if flag(raw, False):
        return raw_powers(highest)
    if basis := orthogonal_polynomials(numbers(x), highest):
        return basis
    message = _("A polynomial of degree {degree} needs more than {degree} different values.")
    raise x.error(message.format(degree=highest))


def _spline(
    is_natural: bool,
    x: Operand,
    df: Operand | None = None,
    knots: Operand | None = None,
    degree: Operand | None = None,
    intercept: Operand | None = None,
    boundary_knots: Operand | None = None,
) -> tuple[Basis, tuple[float, ...]]:
    from learnscope.engine.data.design.splines import SplineBasis, quantile_knots

    values, has_intercept = numbers(x), flag(intercept, False)
    power = _whole(degree, 1, HIGHEST_DEGREE) if degree else 3
    boundary = _sorted(boundary_knots) if boundary_knots else np.array([values.min(), values.max()])
    if len(boundary) != 2 or boundary[0] == boundary[1]:
        raise (boundary_knots or x).error(_("A spline needs two different values for its ends."))
    unused: tuple[float, ...] = ()
    if knots:
        # One beyond these rows shapes nothing within them, as happens in a fold that lacks an end.
        typed = _sorted(knots)
        is_inside = (boundary[0] < typed) & (typed < boundary[1])
        interior, unused = typed[is_inside], tuple(typed[~is_inside])
        if not len(interior):
            message = _("The knots must lie between {low:.6g} and {high:.6g}.")
            raise knots.error(message.format(low=boundary[0], high=boundary[1]))
    else:
        fewest = (1 if is_natural else power) + has_intercept
        interior = quantile_knots(
            values, _whole(df, fewest, MOST_DF) - fewest if df else 0, boundary
        )
    if is_natural:
        return SplineBasis.natural(interior, boundary, has_intercept), unused
    return SplineBasis.b_splines(interior, boundary, power, has_intercept), unused


def _whole(option: Operand, lowest: int, highest: int) -> int:
    if (value := one_number(option)) not in range(lowest, highest + 1):
        message = _("Give a whole number from {lowest} to {highest} here.")
        raise option.error(message.format(lowest=lowest, highest=highest))
    return int(value)


def _sorted(option: Operand) -> Floats:
    values = np.sort([one_number(item) for item in items_of(option)])
    if len(values) > MOST_DF or not (np.abs(values) <= LARGEST).all():
        raise option.error(_("Give at most {most} finite knots.").format(most=MOST_DF))
    return values
