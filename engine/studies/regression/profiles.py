"""The fit as one predictor varies: its curves, their bands, and the marks that draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Predictor
from learnscope.engine.results.marks import (
    STROKES,
    Band,
    Bars,
    Colour,
    ColourRole,
    Line,
    Mark,
    Stroke,
    segments,
)
from learnscope.engine.results.result import Axis, padded
from learnscope.engine.studies.common.scatter import axis_for
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.nodes import bends, cells_of, only_values, with_jumps
from learnscope.engine.studies.regression.partners import Partner

Intervals = Mapping[str, tuple[Floats, Floats]]

_BANDS = {
    "prediction": (N_("{level:g} % prediction"), 0.12),
    "confidence": (N_("{level:g} % confidence"), 0.25),
}
_LEVEL_WIDTH = 0.6


def x_axis(analysis: Analysis, place: int) -> Axis:
    """The axis of the predictor in this place."""
    predictor, values = analysis.problem.predictors[place], analysis.problem.train.raw[:, place]
    if predictor.levels is None and (only := only_values(analysis, place)) is not None:
        margin = _least_gap(only) / 2
        return Axis(predictor.name, only[0] - margin, only[-1] + margin, is_date=predictor.is_date)
    return axis_for(predictor.name, values, predictor.levels, predictor.is_date)


def heights_at(analysis: Analysis, raw: Floats) -> Floats:
    """What is drawn for unencoded rows, shaped (classes, rows), or (1, rows) for a number."""
    predicted = analysis.predict(raw)
    return predicted.by_class if analysis.problem.classes else predicted.values[None]


def set_rows(rows: Floats, place: int, x: Floats, partner: Partner | None, cells: Ints) -> Floats:
    """The `rows`, each changed in place to one cell of the grid (lines, nodes), counted by line."""
    lines, nodes = np.divmod(cells, len(x))
    rows[:, place] = x[nodes]
    if partner:
        rows[:, partner.place] = np.take(partner.values, lines)
    return rows


def line_count(partner: Partner | None) -> int:
    return len(partner.values) if partner else 1


@dataclass(frozen=True, eq=False)
class Curve:
    """Heights (nodes,), for the value in place `line` among those of any partner."""

    name: str
    colour: Colour
    y: Floats
    line: int = 0
    stroke: Stroke = "solid"
    intervals: Intervals = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Profile:
    """The fit as one predictor varies and the others are held, or averaged over.

    A category's `x` are codes. If it `is_discrete`, the fit has no value between them.
    """

    place: int
    predictor: Predictor
    x: Floats
    is_discrete: bool
    curves: Sequence[Curve]
    partner: Partner | None = None
    level: float = 0

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        place: int,
        level: float,
        nodes: int = 300,
        held: Floats | None = None,
        partner: Partner | None = None,
    ) -> "Profile":
        """With the other predictors at the `held` row, or else typical."""
        held = analysis.problem.typical if held is None else held
        x = _nodes(analysis, place, nodes, held)
        cells = np.arange(line_count(partner) * len(x))
        raw = set_rows(np.tile(held, (len(cells), 1)), place, x, partner, cells)
        heights, intervals = heights_at(analysis, raw), analysis.intervals(raw, level)
        return replace(cls.through(analysis, place, x, heights, partner, intervals), level=level)

    @classmethod
    def through(
        cls,
        analysis: Analysis,
        place: int,
        x: Floats,
        heights: Floats,
        partner: Partner | None = None,
        intervals: Intervals | None = None,
    ) -> "Profile":
        """`heights` is shaped (classes or 1, lines × nodes), and an interval's ends like a row."""
        is_discrete, curves = only_values(analysis, place) is not None, []
        for line, blanks in enumerate(_blanks(analysis, place, x, partner)):
            own = slice(line * len(x), (line + 1) * len(x))
            ends = {
                kind: (low[own] + blanks, high[own] + blanks)
                for kind, (low, high) in (intervals or {}).items()
            }
            curves += _curves(analysis, heights[:, own] + blanks, ends, partner, line)
        return cls(place, analysis.problem.predictors[place], x, is_discrete, curves, partner)

    def marks(self, bands: Sequence[str]) -> list[Mark]:
        """The curves, over the named intervals."""
        kinds = [kind for kind in _BANDS if kind in bands]
        shaded = [m for kind in kinds for curve in self.curves for m in self._bands(curve, kind)]
        return [*shaded, *(m for curve in self.curves for m in self._lines(curve))]

    def _bands(self, curve: Curve, kind: str) -> list[Mark]:
        """One for each stretch of the curve, so that none spans a gap."""
        drawn, ends = np.flatnonzero(np.isfinite(curve.y)), curve.intervals.get(kind)
        if not ends or not np.isfinite(np.array(ends)[:, drawn]).all():
            return []
        sides = self._sides(curve) if self.is_discrete else (self.x,)
        shape = Bars if self.is_discrete else Band
        gaps = drawn[:0] if self.is_discrete else np.flatnonzero(np.diff(drawn) > 1) + 1
        name, opacity = _BANDS[kind]
        colour: Colour = ColourRole.FIT
        label, bands = _(name).format(level=100 * self.level), list[Mark]()
        if self.partner:  # bands that cross must stay light, and the caption names them
            colour, opacity, label = curve.colour, 0.7 * opacity, ""
        for number, stretch in enumerate(np.split(drawn, gaps)):
            key = self._key(f"{kind} part {number}" if number else kind, curve)
            band = shape(key, *(each[stretch] for each in (*sides, *ends)))
            bands.append(replace(band, colour=colour, opacity=opacity, label=label))
        return bands

    def _lines(self, curve: Curve) -> list[Mark]:
        key = self._key(f"fit {curve.colour}", curve)
        line = Line(key, self.x, curve.y, colour=curve.colour, stroke=curve.stroke, width=2.5)
        line = replace(line, label=curve.name)
        if not self.is_discrete:
            return [line]
        left, right = self._sides(curve)
        x, y = segments(left, curve.y, right, curve.y)
        # Thin lines join the levels, since an interaction shows as lines that are not parallel.
        joining = replace(line, key=f"{key} joined", x=(left + right) / 2, width=1, label="")
        return [joining, replace(line, x=x, y=y)] if self.partner else [replace(line, x=x, y=y)]

    def _sides(self, curve: Curve) -> tuple[Floats, Floats]:
        """Of the room that a curve has at each level, where a partner's values stand in a row."""
        whole = _LEVEL_WIDTH * _least_gap(self.x)
        width = whole / line_count(self.partner)
        left = self.x - whole / 2 + curve.line * width
        return left, left + width

    def _key(self, name: str, curve: Curve) -> str:
        return f"{name} {curve.line}" if self.partner else name


def _nodes(analysis: Analysis, place: int, count: int, held: Floats) -> Floats:
    if (only := only_values(analysis, place)) is not None:
        return only
    if not bends(analysis, place):
        axis = x_axis(analysis, place)
        return np.linspace(axis.low, axis.high, count)
    # A fit that bends says little beyond the data, and soon leaves the picture.
    x = np.linspace(*padded(analysis.problem.train.raw[:, place], 0), count)
    return with_jumps(analysis, place, x, held)


def _blanks(analysis: Analysis, place: int, x: Floats, partner: Partner | None) -> Floats:
    """(lines, nodes): NaN at a pair of levels or steps that no row has, and otherwise 0.

    The data say nothing of such a pair, and its coefficient is aliased.
    """
    blanks, raw = np.zeros((line_count(partner), len(x))), analysis.problem.train.raw
    if partner:
        own = cells_of(analysis, place, partner.place, np.append(raw[:, place], x))
        values = np.append(raw[:, partner.place], partner.values)
        other = cells_of(analysis, partner.place, place, values)
        if own is not None and other is not None:
            (rows, nodes), (others, lines) = np.split(own, [len(raw)]), np.split(other, [len(raw)])
            for blank, line in zip(blanks, lines, strict=True):
                blank[~np.isin(nodes, rows[others == line])] = np.nan
    return blanks


def _curves(
    analysis: Analysis, heights: Floats, intervals: Intervals, partner: Partner | None, line: int
) -> list[Curve]:
    """For one value of any partner: a curve for each of many classes, or else just one."""
    if analysis.has_many_classes:
        suffix = f", {partner.labels[line]}" if partner else ""
        classes = enumerate(analysis.problem.classes)
        return [Curve(name + suffix, k, heights[k], line, STROKES[line]) for k, name in classes]
    curve = Curve(_("Fit"), ColourRole.FIT, heights[analysis.positive], line, intervals=intervals)
    if partner:
        curve = replace(curve, name=partner.labels[line], colour=partner.first_colour + line)
    return [curve]


def _least_gap(x: Floats) -> float:
    return float(np.diff(x).min()) if len(x) > 1 else 1.0
