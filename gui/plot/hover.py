"""What to say about the place under the pointer."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.formatting import readable
from engine.i18n import _
from engine.marks import Band, Bars, Boxes, Line, Mark, Points, Regions
from engine.results import Plot, Press


def describe(plot: Plot, marks: Sequence[Mark], at: Press) -> str:
    if not plot.has_axes:
        return ""
    for mark in reversed(marks):
        if isinstance(mark, Points) and len(mark.x):
            row = at.nearest(np.column_stack([mark.x, mark.y]))
            if row is not None:
                number = "" if mark.rows is None else _("Row {row}").format(row=mark.rows[row])
                weight = (
                    "" if mark.weights is None else _("Weight: {:.3g}").format(mark.weights[row])
                )
                return "\n".join(
                    [
                        *filter(None, [number, mark.label, weight]),
                        *_place(plot, mark.x[row], mark.y[row]),
                    ]
                )
    curves = [mark for mark in marks if isinstance(mark, Line) and mark.label and _is_curve(mark)]
    if curves and not plot.equal_scales:
        # Read all curves at one vertex of the first, since a path has no values between its steps.
        x = curves[0].x[np.abs(curves[0].x - at.x).argmin()]
        readings = [f"{c.label}: {readable(c.y[np.abs(c.x - x).argmin()])}" for c in curves]
        return "\n".join([f"{plot.x.label} = {x:.4g}", *readings])
    return "\n".join([*_place(plot, at.x, at.y), *(text for m in marks for text in _under(m, at))])


def _is_curve(line: Line) -> bool:
    return len(line.x) > 0 and not np.isnan(line.x).any()


def _place(plot: Plot, x: float, y: float) -> list[str]:
    return [f"{axis.label} = {at:.4g}" for axis, at in ((plot.x, x), (plot.y, y)) if not axis.ticks]


def _under(mark: Mark, at: Press) -> Iterator[str]:
    if isinstance(mark, Bars):
        for bar in np.flatnonzero((mark.left <= at.x) & (at.x <= mark.right))[:1]:
            name = mark.label or _("Height")
            yield f"{name}: {mark.top[bar] - mark.bottom[bar]:.6g}"
    if not isinstance(mark, Band | Boxes | Regions):
        return
    column = np.abs(mark.x - at.x).argmin()
    if isinstance(mark, Band):
        yield f"{mark.label}: {readable(mark.low[column])} – {readable(mark.high[column])}"
    elif isinstance(mark, Boxes):
        yield _("Quartiles: {}, {}, {}").format(*map(readable, mark.hinges[column, 1:4]))
    elif mark.x[0] <= at.x <= mark.x[-1] and mark.y[0] <= at.y <= mark.y[-1]:
        cell = np.abs(mark.y - at.y).argmin(), column
        yield _("Predicted: {name}").format(name=mark.names[mark.winner[cell]])
        if mark.share is not None:
            yield _("Share of the vote: {share:.2f}").format(share=mark.share[cell])
