"""The fit along one predictor: with the points where it is the only one, or else as its effect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.i18n import N_, _
from engine.marks import Band, Bars, Ink, Line, Mark, Points, Squares, segments
from engine.results import Axis, Facet, Grab, Plot, padded
from engine.studies.regression.analysis import Analysis
from engine.studies.regression.tables import equation
from engine.studies.scatter import axis_for, drawn_rows, jittered, point_size, sample_caption

RESIDUALS = {"segments": N_("As segments"), "squares": N_("As squares"), "none": N_("Not drawn")}
MOST_EFFECTS = 9
_MOST_RESIDUALS = 500


def x_axis(analysis: Analysis, place: int) -> Axis:
    predictor = analysis.problem.predictors[place]
    return axis_for(predictor.name, analysis.problem.train.raw[:, place], predictor.levels)


def rates(analysis: Analysis, values: Floats) -> Floats:
    exposure = analysis.problem.train.exposure
    return values if exposure is None else values / exposure


def curve(
    analysis: Analysis, place: int, level: float, bands: Sequence[str], nodes: int = 300
) -> list[Mark]:
    """The fit as one predictor varies and the others stay typical, with the named intervals."""
    problem, axis = analysis.problem, x_axis(analysis, place)
    levels = problem.predictors[place].levels
    if levels is None:
        # A fit that bends says little beyond the data, and soon leaves the picture.
        span = (
            padded(problem.train.raw[:, place], 0)
            if analysis.model.path.field
            else (axis.low, axis.high)
        )
        x = np.linspace(*span, nodes)
    else:
        x = np.arange(float(len(levels)))
    raw = np.tile(problem.typical, (len(x), 1))
    raw[:, place] = x
    predicted, intervals = analysis.predict(raw), analysis.intervals(raw, level)
    curves: list[tuple[Ink | int, str, Floats]] = [(Ink.FIT, _("Fit"), predicted.means)]
    if predicted.shares is not None and len(problem.classes) > 2:
        curves = [(k, name, predicted.shares[k]) for k, name in enumerate(problem.classes)]
    names = {
        "prediction": (_("{level:g} % prediction"), 0.12),
        "confidence": (_("{level:g} % confidence"), 0.25),
    }
    marks: list[Mark] = []
    for kind, (name, opacity) in names.items():
        if kind in bands and kind in intervals and np.isfinite(intervals[kind]).all():
            (low, high), label = intervals[kind], name.format(level=100 * level)
            if levels is None:
                marks.append(Band(kind, x, low, high, colour=Ink.FIT, opacity=opacity, label=label))
            else:
                marks.append(
                    Bars(
                        kind,
                        x - 0.3,
                        x + 0.3,
                        low,
                        high,
                        colour=Ink.FIT,
                        opacity=opacity,
                        label=label,
                    )
                )
    for colour, name, y in curves:
        ends = (x, y) if levels is None else segments(x - 0.3, y, x + 0.3, y)
        marks.append(Line(f"fit {colour}", *ends, colour=colour, width=2.5, label=name))
    return marks


def fit_plot(
    analysis: Analysis,
    level: float,
    residuals: str,
    own: Floats | None = None,
    grab: Grab | None = None,
) -> Plot:
    """With the user's `own` line, as w₀ and w₁, the residuals are drawn to that."""
    problem = analysis.problem
    observed = rates(analysis, analysis.observed(problem.train))
    rows = drawn_rows(problem.train.raw[:, 0], observed)
    x = jittered(problem.train.raw[rows, 0], problem.predictors[0].levels is not None)
    y, fitted = observed[rows], rates(analysis, analysis.train.means)[rows]
    axis, marks = x_axis(analysis, 0), curve(analysis, 0, level, ["confidence", "prediction"])
    if own is not None:
        ends, fitted = np.array([axis.low, axis.high]), own[0] + own[1] * x
        handles = handles_at(axis)
        marks += [
            Line("own", ends, own[0] + own[1] * ends, colour=Ink.BIAS, label=_("Your line")),
            Points(
                "handles",
                handles,
                own[0] + own[1] * handles,
                size=13,
                shape="diamond",
                colour=Ink.BIAS,
            ),
        ]
    if len(rows) <= _MOST_RESIDUALS and not problem.classes and residuals == "squares":
        marks.insert(
            0,
            Squares(
                "squares", x, y, fitted, colour=Ink.TEST, opacity=0.18, label=_("Squared residuals")
            ),
        )
    elif len(rows) <= _MOST_RESIDUALS and not problem.classes and residuals == "segments":
        sticks = segments(x, y, x, fitted)
        opacity = 1 if len(rows) < 100 else 0.4
        marks.insert(
            0,
            Line(
                "residuals",
                *sticks,
                colour=Ink.TEST,
                width=1,
                opacity=opacity,
                label=_("Residuals"),
            ),
        )
    size = 8 if len(rows) < 100 else point_size(len(rows)) - 2
    points = Points("rows", x, y, size=size, colour=Ink.DATA, rows=problem.train.numbers[rows] + 1)
    # A few points lie on top, to be dragged. Many would hide the fit.
    marks = [*marks, points] if len(rows) < 100 else [replace(points, opacity=0.7), *marks]
    y_range = padded([0, 1]) if problem.classes else padded(y, 0.25 if len(rows) < 100 else 0.1)
    caption = ". ".join(
        filter(None, [equation(analysis), sample_caption(len(rows), len(observed))])
    )
    return Plot(
        "fit",
        title(analysis),
        axis,
        Axis(analysis.y_label, *y_range),
        marks,
        caption=caption,
        grab=grab,
    )


def handles_at(axis: Axis) -> Floats:
    return axis.low + np.array([0.12, 0.88]) * (axis.high - axis.low)


def title(analysis: Analysis) -> str:
    name, fit = analysis.model.full_name, analysis.inference.fit if analysis.inference else None
    if fit and fit.separated:
        return _("{model}: no finite fit exists").format(model=name)
    if fit and not fit.converged:
        return _("{model}: the fit did not converge").format(model=name)
    return _("{model}, fitted to {rows:,} rows").format(
        model=name, rows=len(analysis.problem.train)
    )


def effects(analysis: Analysis, level: float, first: int) -> Plot:
    problem, facets, heights = analysis.problem, [], []
    places = range(len(problem.predictors))[first : first + MOST_EFFECTS]
    for place in places:
        marks = curve(analysis, place, level, ["confidence"], nodes=120)
        heights += [mark.y for mark in marks if isinstance(mark, Line)]
        facets.append(
            Facet(problem.predictors[place].name, marks, replace(x_axis(analysis, place), label=""))
        )
    y = Axis(
        analysis.y_label,
        *(padded([0, 1]) if problem.classes else padded(np.concatenate(heights), 0.15)),
    )
    caption = _("The others are held at their median, or their commonest level.")
    return Plot(
        "effects",
        _("Each predictor’s effect"),
        Axis("", 0, 1),
        y,
        [],
        caption=caption,
        facets=facets,
    )
