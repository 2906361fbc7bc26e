"""The tooltip for a position on a plot."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.formatting import format_number
from learnscope.engine.core.i18n import _
from learnscope.engine.results.dates import in_unit, rounded_date
from learnscope.engine.results.marks import Band, Bars, Boxes, Line, Mark, Points, Regions
from learnscope.engine.results.result import Axis, Facet, Plot, Press
from learnscope.gui.plot.axes import to_view

_DATE_STEPS = 20
"""An axis of this many days or more is read to the day."""


def describe(plot: Plot, panel: Facet, at: Press) -> str:
    """The tooltip's text: the nearest point, or else the curves or shapes at the position.

    `panel` is the one of the plot's panels that the pointer is in.
    """
    if plot.tooltip:
        return plot.tooltip(at)
    if not plot.has_axes:
        return ""
    x, y, marks = panel.x or plot.x, panel.y or plot.y, panel.marks

    def coordinates(*values: float, is_exact: bool = False) -> Iterator[str]:
        for axis, value in zip((x, y), values, strict=False):
            name = axis.label or (panel.title if axis is panel.x else "")
            if text := _coordinate(axis, value, is_exact):
                yield f"{name} = {text}" if name else text

    curves = [mark for mark in marks if isinstance(mark, Line) and mark.label and _is_curve(mark)]
    if nearest := _nearest_point(marks, at):
        mark, index = nearest
        lines = [*_point(mark, index), *coordinates(mark.x[index], mark.y[index], is_exact=True)]
    elif curves and not plot.equal_scales and not any(isinstance(m, Regions) for m in marks):
        # Read the curves at a vertex, since a path has no values between its steps.
        steps = max((curve.x for curve in curves), key=len)
        step = steps[np.abs(to_view(x, steps) - to_view(x, at.x)).argmin()]
        lines = [*coordinates(step), *_curve_values(curves, x, step)]
    else:
        shapes = list(_shapes(marks, x, y, at))
        # Beside the height of a bar, the pointer's own would be taken for it.
        has_heights = shapes and not y.ticks and any(isinstance(m, Bars | Band) for m in marks)
        across = round(at.x) if x.whole else at.x
        lines = [*(coordinates(across) if has_heights else coordinates(across, at.y)), *shapes]
    return "\n".join(filter(None, lines))


def _coordinate(axis: Axis, value: float, is_exact: bool) -> str:
    """A level's name, or a number or a date in the detail that tells places on this axis apart."""
    if axis.is_date:
        value = float(in_unit(value, axis.date_unit)) if axis.date_unit else value
        return date_text(value) if is_exact else _amount(axis, value)
    if axis.ticks:
        position, name = min(axis.ticks, key=lambda tick: abs(tick[0] - value))
        return name if abs(position - value) <= 0.5 else ""
    span = abs(value) if axis.log else axis.high - axis.low
    whole_digits = math.floor(math.log10(max(abs(value), 1))) + 1
    shared_digits = math.ceil(math.log10(max(abs(value) / span, 1)))
    return f"{value:.{min(max(4 + shared_digits, whole_digits), 15)}g}"


def _amount(axis: Axis, value: float) -> str:
    if not axis.is_date:
        return format_number(value)
    return date_text(rounded_date(value, (axis.high - axis.low) / _DATE_STEPS))


def _nearest_point(marks: Sequence[Mark], at: Press) -> tuple[Points, int] | None:
    """Of points in one place, such as a row and a ring around it, the row comes first."""
    candidates = []
    for mark in reversed(marks):
        if isinstance(mark, Points) and len(mark.x):
            index = at.nearest(np.column_stack([mark.x, mark.y]))
            if index is not None:
                across, up = mark.x[index] - at.x, mark.y[index] - at.y
                gap = math.hypot(across / at.reach_x, up / at.reach_y)
                candidates.append(((gap, mark.rows is None), (mark, index)))
    return min(candidates, key=lambda each: each[0])[1] if candidates else None


def _name(mark: Mark) -> str:
    return _("Pinned") if mark.is_pinned else mark.label


def _point(mark: Points, index: int) -> Iterator[str]:
    if mark.rows is not None:
        yield (mark.row_name or _("Row {row}")).format(row=mark.rows[index])
    yield _name(mark)
    if mark.weights is not None:
        yield _("Weight: {:.3g}").format(mark.weights[index])


def _is_curve(line: Line) -> bool:
    """Whether it runs one way along x, unlike an outline or a bundle, and is no mere guide."""
    if len(line.x) == 2 and line.stroke == "dashed":
        return False
    steps = np.diff(line.x)
    is_unbroken = len(line.x) > 0 and not np.isnan(line.x).any()
    return is_unbroken and bool((steps >= 0).all() or (steps <= 0).all())


def _curve_values(curves: Sequence[Line], axis: Axis, x: float) -> Iterator[str]:
    """The height at which each curve is drawn, for those that reach this far."""
    for curve in curves:
        if curve.x.min() <= x <= curve.x.max():
            order = np.argsort(curve.x, kind="stable")
            height = np.interp(to_view(axis, x), to_view(axis, curve.x[order]), curve.y[order])
            yield f"{curve.label}: {format_number(height)}"


def _shapes(marks: Sequence[Mark], x: Axis, y: Axis, at: Press) -> Iterator[str]:
    """Describe the shapes here. One that stands on 0 or on another has a height, else a range."""
    below: Floats | None = None
    for mark in (mark for mark in marks if not mark.screen_only):
        if isinstance(mark, Bars) and y.ticks:
            yield from _horizontal_bar(mark, x, at)
        elif isinstance(mark, Bars | Band):
            low, high = (mark.low, mark.high) if isinstance(mark, Band) else (mark.bottom, mark.top)
            is_amount = not low.any() or (below is not None and np.array_equal(low, below))
            name, below = _name(mark) or y.label * (is_amount and bool((high > low).any())), high
            for k in _columns_at(mark, at.x) if name else ():
                interval = f"{format_number(low[k])} – {format_number(high[k])}"
                yield f"{name}: {format_number(high[k] - low[k]) if is_amount else interval}"
        elif isinstance(mark, Boxes):
            place, along = (at.y, x) if mark.horizontal else (at.x, y)
            quartiles = mark.hinges[np.abs(mark.x - place).argmin(), 1:4]
            text = _("Quartiles: {}, {}, {}").format(*(_amount(along, q) for q in quartiles))
            yield f"{_name(mark)} · {text}" if mark.is_pinned else text
        elif isinstance(mark, Regions):
            yield from _region(mark, at)


def _columns_at(mark: Bars | Band, x: float) -> list[int]:
    if isinstance(mark, Bars):
        return np.flatnonzero((mark.left <= x) & (x <= mark.right))[:1].tolist()
    return [int(np.abs(mark.x - x).argmin())] if mark.x.min() <= x <= mark.x.max() else []


def _horizontal_bar(mark: Bars, x: Axis, at: Press) -> Iterator[str]:
    """Describe a horizontal bar: by its length if it starts at 0, or else by its label alone."""
    in_row = (mark.bottom <= at.y) & (at.y <= mark.top)
    are_lengths = ((mark.left == 0) | (mark.right == 0)).all() and not x.ticks
    if mark.label and (in_row & (mark.left <= at.x) & (at.x <= mark.right)).any():
        length = format_number((mark.left + mark.right)[in_row][0])
        yield f"{mark.label}: {length}" if are_lengths else mark.label


def _region(mark: Regions, at: Press) -> Iterator[str]:
    if mark.x[0] <= at.x <= mark.x[-1] and mark.y[0] <= at.y <= mark.y[-1]:
        cell = np.abs(mark.y - at.y).argmin(), np.abs(mark.x - at.x).argmin()
        name = mark.names[mark.winner[cell]]
        yield _("Predicted: {name}").format(name=name)
        if mark.share is not None:
            yield f"{mark.score_name.format(name)}: {format_number(mark.share[cell])}"
