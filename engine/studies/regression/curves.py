"""The plot of the points and the fit, where there is only one predictor."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Squares, segments
from learnscope.engine.results.result import Axis, Grab, Plot, padded
from learnscope.engine.studies.common.scatter import (
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.profiles import Profile, x_axis
from learnscope.engine.studies.regression.tables import equation

RESIDUALS = {"segments": N_("As segments"), "squares": N_("As squares"), "none": N_("Not drawn")}
_MOST_RESIDUALS = 500


def rates(analysis: Analysis, values: Floats) -> Floats:
    """The training rows' values for one unit of exposure, if there is an exposure."""
    exposure = analysis.problem.train.exposure
    return values if exposure is None else values / exposure


def fit_plot(
    analysis: Analysis,
    level: float,
    residuals: str,
    own: Floats | None = None,
    grab: Grab | None = None,
) -> Plot:
    """The points and the fit along the only predictor.

    With the user's `own` line, as β₀ and β₁, the residuals are drawn to that.
    """
    problem = analysis.problem
    observed = rates(analysis, analysis.observed(problem.train))
    rows = drawn_rows(problem.train.raw[:, 0], observed)
    x = jittered(problem.train.raw[rows, 0], problem.predictors[0].levels is not None)
    y, fitted = observed[rows], rates(analysis, analysis.fitted)[rows]
    axis = x_axis(analysis, 0)
    marks = Profile.of(analysis, 0, level).marks(["confidence", "prediction"])
    if own is not None:
        ends, fitted = np.array([axis.low, axis.high]), own[0] + own[1] * x
        handles = handles_at(axis)
        marks += [
            Line("own", ends, own[0] + own[1] * ends, colour=ColourRole.BIAS, label=_("Your line")),
            Points(
                "handles",
                handles,
                own[0] + own[1] * handles,
                size=13,
                shape="diamond",
                colour=ColourRole.BIAS,
                screen_only=True,
            ),
        ]
    captions = [equation(analysis), sample_caption(len(rows), len(observed))]
    if analysis.has_many_classes:
        captions.append(
            _("Rows with {event} lie at 1, the rest at 0.").format(event=analysis.event)
        )
    if residuals != "none" and not problem.classes:
        if len(rows) <= _MOST_RESIDUALS:
            marks.insert(0, _residuals(residuals, x, y, fitted))
        else:
            limit = _("Residuals are drawn for up to {most} rows.")
            captions.append(limit.format(most=_MOST_RESIDUALS))
    size = 8 if len(rows) < 100 else point_size(len(rows)) - 2
    points = Points(
        "rows", x, y, size=size, colour=ColourRole.DATA, rows=problem.train.numbers[rows] + 1
    )
    # A few points lie on top, to be dragged. Many would hide the fit.
    marks = [*marks, points] if len(rows) < 100 else [replace(points, opacity=0.7), *marks]
    y_range = padded([0, 1]) if problem.classes else padded(y, 0.25 if len(rows) < 100 else 0.1)
    return Plot(
        "fit",
        title(analysis),
        axis,
        analysis.response_axis(Axis(analysis.curves_label, *y_range)),
        marks,
        caption=sentences(*captions),
        grab=grab,
    )


def _residuals(kind: str, x: Floats, y: Floats, fitted: Floats) -> Mark:
    if kind == "squares":
        label = _("Squared residuals")
        return Squares("squares", x, y, fitted, colour=ColourRole.TEST, opacity=0.18, label=label)
    sticks, opacity = segments(x, y, x, fitted), 1 if len(x) < 100 else 0.4
    return Line(
        "residuals", *sticks, colour=ColourRole.TEST, width=1, opacity=opacity, label=_("Residuals")
    )


def handles_at(axis: Axis) -> Floats:
    """Where along the axis the two handles of the user's line are."""
    return axis.low + np.array([0.12, 0.88]) * (axis.high - axis.low)


def title(analysis: Analysis) -> str:
    """The model and what it was fitted to, or why the fit failed."""
    name, fit = analysis.model.full_name, analysis.inference.fit if analysis.inference else None
    if fit and fit.separated:
        return _("{model}: no finite fit exists").format(model=name)
    if fit and not fit.converged:
        return _("{model}: the fit did not converge").format(model=name)
    count, unit = len(analysis.problem.train), analysis.unit
    return _(unit.fitted_to_one if count == 1 else unit.fitted_to_many).format(
        model=name, rows=count
    )


def sentences(*texts: str) -> str:
    """Those that are not empty, as one caption. An equation that others follow gets a full stop."""
    *leading, last = [text for text in texts if text] or [""]
    return " ".join([*(text.removesuffix(".") + "." for text in leading), last])
