"""The scores of a grid, as curves or as a heat map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.formatting import format_number
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.selection import GridScores
from learnscope.engine.models.grid import Grid, GridAxis
from learnscope.engine.results.marks import (
    Bars,
    Colour,
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    Shape,
    segments,
)
from learnscope.engine.results.result import Axis, Plot, Press, padded
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import Choice, Flag, Number
from learnscope.engine.studies.common.path_plots import along_path

_MOST_CURVES, _MOST_LABELLED, _MOST_TICKS = 5, 150, 12
_LIGHTEST, _DARKEST = 0.04, 0.6
# The share of the axis by which each curve is shifted, so that error bars do not cover each other.
_DODGE = 0.008


def curves_with_errors(x: Floats, train: Floats, test: Floats, errors: Floats) -> list[Mark]:
    """The training scores, and the estimates with their standard errors."""
    bars = segments(x, test - errors, x, test + errors)
    return along_path(
        [
            Line("train", x, train, colour=ColourRole.TRAIN, width=1.6, label=_("Training")),
            Line(
                "errors", *bars, colour=ColourRole.TEST, width=1.4, opacity=0.7, label=_("± 1 SE")
            ),
            Line("test", x, test, colour=ColourRole.TEST, label=_("Estimate")),
        ]
    )


def score_axis(label: str, scores: GridScores, with_training: bool) -> Axis:
    """An axis for the estimates. One so bad that it would flatten the rest is left outside."""
    value, best = scores.value, scores.value[scores.best]
    gaps = np.abs(value - best)
    in_range = ~(gaps > 6 * np.nanmedian(np.append(gaps, 0)) + np.abs(best))
    other = scores.training if with_training else value - scores.errors
    shown = np.array([other, value, value + scores.errors])[:, in_range]
    return Axis(label, *padded(shown.ravel(), 0.12))


def cell_changes(grid: Grid, cell: int) -> Changes:
    """The changes to a study that give its model this cell's settings."""
    return {f"model.{key}": value for key, value in grid.cells[cell].items()}


def describe(grid: Grid, cell: int, axes: list[GridAxis] | None = None) -> str:
    """A cell's settings in the words of their controls, such as “K = 5, Votes = Equal”."""
    keys = [axis.key for axis in (grid.axes if axes is None else axes)]
    parts = (
        f"{_(grid.kinds[key].label)} = {value_title(grid, key, grid.cells[cell][key])}"
        for key in keys
    )
    return ", ".join(parts) or grid.model.full_name


def value_title(grid: Grid, key: str, value: object) -> str:
    kind = grid.kinds[key]
    if isinstance(kind, Flag):
        return _("yes") if value else _("no")
    return _(kind.options[str(value)]) if isinstance(kind, Choice) else grid.value_text(key, value)


@dataclass(frozen=True, eq=False)
class GridPlot:
    """One setting runs across. Each combination of the others is a curve, or a row of the map.

    `label` names the measure, and `current` is the cell that the study's model is in.
    """

    scores: GridScores
    label: str
    current: int | None

    def plot(self) -> Plot:
        has_curves = len(self._others) < 2 and len(self._cells) <= _MOST_CURVES
        return self._curves() if has_curves else self._heat_map()

    @property
    def _grid(self) -> Grid:
        return self.scores.grid

    @cached_property
    def _across(self) -> GridAxis | None:
        """The numeric setting with the most values, or else any other."""
        grid = self._grid
        return max(
            grid.axes,
            key=lambda axis: (
                len(axis.values) > 1 and isinstance(grid.kinds[axis.key], Number),
                len(axis.values),
            ),
            default=None,
        )

    @cached_property
    def _others(self) -> list[GridAxis]:
        return [a for a in self._grid.axes if a is not self._across and len(a.values) > 1]

    @cached_property
    def _cells(self) -> Ints:
        """The number of each cell, shaped (combinations of the others, values across)."""
        grid, across = self._grid, self._across
        if across is None:
            return np.zeros((1, 1), dtype=int)
        numbers = np.arange(len(grid)).reshape(grid.shape)
        return np.moveaxis(numbers, grid.axes.index(across), -1).reshape(-1, len(across.values))

    @property
    def _title(self) -> str:
        return _("{model} over the grid").format(model=_(self._grid.model.title))

    @property
    def _picks(self) -> list[tuple[int, str, str, Shape]]:
        """The best and the simplest cell so far, each with its key, label and shape."""
        scores = self.scores
        best = None if np.isnan(scores.value[scores.best]) else scores.best
        picks: list[tuple[int | None, str, str, Shape]] = [
            (best, "best", _("Best"), "ring"),
            (scores.simplest, "one_se", _("Simplest within 1 SE"), "diamond"),
        ]
        return [(cell, key, label, shape) for cell, key, label, shape in picks if cell is not None]

    def _even_axis(self) -> Axis:
        """An axis with the values across at 0, 1, 2 and so on."""
        grid, across = self._grid, self._across
        if across is None:
            return Axis("", -1, 1, ticks=((0, _(grid.model.title)),))
        ticks = tuple(enumerate(value_title(grid, across.key, value) for value in across.values))
        every = -(-len(ticks) // _MOST_TICKS)
        return Axis(_(grid.kinds[across.key].label), -0.5, len(ticks) - 0.5, ticks=ticks[::every])

    def _places(self) -> tuple[Axis, Floats]:
        """The axis across, and each cell's place on it, shaped like `_cells`."""
        across, (curves, count) = self._across, self._cells.shape
        kind = self._grid.kinds[across.key] if across else None
        shifts = _DODGE * (np.arange(curves)[:, None] - (curves - 1) / 2)
        if not (across and isinstance(kind, Number)) or None in across.values or count == 1:
            return self._even_axis(), np.arange(count) + count * shifts
        x, label = np.array(across.values, dtype=float), _(kind.label)
        if kind.log and x[-1] >= 5 * x[0] > 0:
            low, high = np.exp(padded(np.log(x)))
            return Axis(label, low, high, log=True, whole=kind.whole), x * (high / low) ** shifts
        return Axis(label, *padded(x), whole=kind.whole), x + np.ptp(x) * shifts

    def _curves(self) -> Plot:
        scores, (axis, places) = self.scores, self._places()
        x, y = np.empty(len(self._grid)), scores.value
        x[self._cells] = places
        y_axis, marks = score_axis(self.label, scores, not self._others), list[Mark]()
        for number, cells in enumerate(self._cells):
            errors = scores.errors[cells]
            colour: Colour = number if self._others else ColourRole.TEST
            if self._others:
                name = describe(self._grid, cells[0], self._others)
                bars = segments(x[cells], y[cells] - errors, x[cells], y[cells] + errors)
                curve = Line(f"curve {number}", x[cells], y[cells], colour=colour, label=name)
                marks += [
                    Line(f"errors {number}", *bars, colour=colour, width=1.4, opacity=0.5),
                    *along_path([curve]),
                ]
            else:
                marks += curves_with_errors(x[cells], scores.training[cells], y[cells], errors)
            marks.append(Points(f"cells {number}", x[cells], y[cells], size=6, colour=colour))
        if (at := self.current) is not None:
            marks.insert(0, _halo(x[[at]], y[[at]]))
        marks += [
            Points(key, x[[at]], y[[at]], size=13, shape=shape, label=label)
            for at, key, label, shape in self._picks
        ]

        def cell_near(press: Press) -> int | None:
            return press.nearest(np.column_stack([x, y]))

        def try_nearest(press: Press) -> Changes:
            cell = cell_near(press)
            return {} if cell is None else cell_changes(self._grid, cell)

        has_bars = self._others and not np.isnan(scores.errors).all()
        return Plot(
            "grid",
            self._title,
            axis,
            y_axis,
            marks,
            caption=_("Bars are ± 1 standard error.") if has_bars else "",
            hint=_("Click a point to try its settings."),
            grab=lambda press: None if cell_near(press) is None else try_nearest,
            tooltip=lambda press: self._tooltip(cell_near(press)),
        )

    def _heat_map(self) -> Plot:
        scores, grid, cells = self.scores, self._grid, self._cells
        y, x = np.unravel_index(np.argsort(cells, axis=None), cells.shape)
        known = np.flatnonzero(~np.isnan(scores.value))
        losses = scores.measure.sign * scores.value[known]
        # Shading by rank keeps a few very bad cells from making all the others look alike.
        better = np.searchsorted(np.sort(losses), losses - 1e-12 * np.abs(losses))
        ranks = better / max(len(known) - 1, 1)
        strengths = (_DARKEST - (_DARKEST - _LIGHTEST) * ranks).round(2)
        marks: list[Mark] = [
            Bars("cells", *_squares(x[known], y[known]), colour=0, strengths=strengths)
        ]
        marks += [
            Label(f"cell {at}", x[at], y[at], format_number(scores.value[at]), room=(0.7, 1))
            for at in (known if len(grid) <= _MOST_LABELLED else ())
        ]
        if (at := self.current) is not None:
            frame = _squares(x[[at]], y[[at]])
            marks.append(Bars("current", *frame, hollow=True, screen_only=True))
        marks += [
            Points(key, x[[at]] + side, 1.0 * y[[at]], size=11, shape=shape, label=label)
            for (at, key, label, shape), side in zip(self._picks, (-0.38, 0.38), strict=False)
        ]
        names = [
            ", ".join(value_title(grid, a.key, grid.cells[row[0]][a.key]) for a in self._others)
            for row in cells
        ]
        ticks = tuple(enumerate(names))[:: -(-len(names) // _MOST_TICKS)]
        label = ", ".join(_(grid.kinds[axis.key].label) for axis in self._others)

        def cell_at(press: Press) -> int | None:
            row, column = round(press.y), round(press.x)
            is_inside = 0 <= row < len(cells) and 0 <= column < cells.shape[1]
            return int(cells[row, column]) if is_inside else None

        def try_cell(press: Press) -> Changes:
            cell = cell_at(press)
            return {} if cell is None else cell_changes(grid, cell)

        return Plot(
            "grid",
            self._title,
            self._even_axis(),
            Axis(label, -0.5, len(cells) - 0.5, flipped=True, ticks=ticks),
            marks,
            caption=_("{measure}: the stronger the colour, the better.").format(measure=self.label),
            hint=_("Click a cell to try its settings."),
            grab=lambda press: None if cell_at(press) is None else try_cell,
            tooltip=lambda press: self._tooltip(cell_at(press)),
        )

    def _tooltip(self, cell: int | None) -> str:
        if cell is None:
            return ""
        value, error = self.scores.value[cell], self.scores.errors[cell]
        spread = "" if np.isnan(error) else f" ± {format_number(error)}"
        return f"{describe(self._grid, cell)}\n{self.label}: {format_number(value)}{spread}"


def _halo(x: Floats, y: Floats) -> Mark:
    return Points(
        "current", x, y, size=24, colour=ColourRole.ACCENT, opacity=0.25, screen_only=True
    )


def _squares(x: Ints, y: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    return x - 0.49, x + 0.49, y - 0.48, y + 0.48
