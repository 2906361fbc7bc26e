"""Plots that check a fit. Every point knows its row."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import (
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    Rule,
    Stroke,
    joined_curves,
)
from learnscope.engine.results.result import Axis, Plot, padded
from learnscope.engine.studies.common.scatter import drawn_rows, point_size, sample_caption
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import sentences

_NAMED = 3


def all_of(analysis: Analysis) -> list[Plot]:
    """The residual and Q–Q plots, and for a linear fit those of leverage and Cook's distance."""
    influence = [_leverage(analysis), _cooks(analysis)] if analysis.inference else []
    return [residuals(analysis), _quantiles(analysis), *influence]


def residuals(analysis: Analysis) -> Plot:
    """Residuals against fitted values. A GLM shows its deviance residuals."""
    fit = analysis.inference.fit if analysis.inference else None
    y, name = analysis.residuals, _("Residual")
    if fit and not fit.is_least_squares:
        y, name = fit.deviance_residuals, _("Deviance residual")
    fitted = analysis.fitted_label if analysis.problem.classes else _("Fitted")
    zero = Rule("zero", "y", 0, colour=ColourRole.NOISE, stroke="dashed")
    plot = _row_scatter(
        analysis,
        "residuals",
        _("Residuals against fitted"),
        (fitted, name),
        analysis.fitted,
        y,
        [zero],
    )
    return replace(plot, x=analysis.response_axis(plot.x))


def _quantiles(analysis: Analysis) -> Plot:
    from scipy.special import ndtri

    y = analysis.inference.fit.standardised_residuals if analysis.inference else analysis.residuals
    defined = np.flatnonzero(np.isfinite(y))
    # R's plotting positions, and its line through the quartiles.
    offset, x = 3 / 8 if len(defined) <= 10 else 1 / 2, np.full(len(y), np.nan)
    x[defined[np.argsort(y[defined])]] = ndtri(
        (np.arange(len(defined)) + 1 - offset) / (len(defined) + 1 - 2 * offset)
    )
    guides: list[Mark] = []
    if len(defined):
        low, high = np.quantile(y[defined], [0.25, 0.75])
        ends = np.array([-6.0, 6.0])
        line = (low + high) / 2 + ends * (high - low) / (2 * ndtri(0.75))
        guides.append(Line("normal", ends, line, colour=ColourRole.NOISE, width=1, stroke="dashed"))
    names = _("Normal quantile"), _("Standardised") if analysis.inference else _("Residual")
    return _row_scatter(analysis, "qq", _("Normal Q–Q of the residuals"), names, x, y, guides)


def _leverage(analysis: Analysis) -> Plot:
    assert analysis.inference is not None
    fit, h = analysis.inference.fit, np.geomspace(1e-4, 0.999, 200)
    guides: list[Mark] = []
    strokes: dict[float, Stroke] = {0.5: "dashed", 1: "solid"}
    for distance, stroke in strokes.items():
        edge = np.sqrt(distance * fit.rank * (1 - h) / h)
        label = _("Cook’s distance {distance:g}").format(distance=distance)
        guides.append(
            Line(
                f"cook {distance}",
                *joined_curves(h, np.array([edge, -edge])),
                colour=ColourRole.TEST,
                width=1,
                stroke=stroke,
                label=label,
            )
        )
    names = _("Leverage"), _("Standardised")
    return _row_scatter(
        analysis,
        "leverage",
        _("Residuals against leverage"),
        names,
        fit.leverages,
        fit.standardised_residuals,
        guides,
        fit.cooks_distances,
    )


def _cooks(analysis: Analysis) -> Plot:
    assert analysis.inference is not None
    numbers = analysis.problem.train.numbers + 1.0
    distances, unit = analysis.inference.fit.cooks_distances, analysis.unit
    names = _(unit.name), _("Cook’s distance")
    return _row_scatter(analysis, "cooks", _(unit.influence_title), names, numbers, distances, [])


def _row_scatter(
    analysis: Analysis,
    key: str,
    title: str,
    names: tuple[str, str],
    x: Floats,
    y: Floats,
    guides: list[Mark],
    importance: Floats | None = None,
) -> Plot:
    """The rows where both are defined, with the most important few named."""
    defined = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    rows, numbers = defined[drawn_rows(x[defined], y[defined])], analysis.problem.train.numbers + 1
    sizes = np.nan_to_num(np.abs((y if importance is None else importance)[rows]))
    spans = [np.ptp(each[rows]) if len(rows) else 0 for each in (x, y)]
    named: list[int] = []
    for row in rows[np.argsort(-sizes, kind="stable")[:_NAMED]]:
        overlaps = (abs(x[named] - x[row]) < spans[0] / 9) & (
            abs(y[named] - y[row]) < spans[1] / 14
        )
        named += [row] if y[row] and not overlaps.any() else []
    # A label to the right of such a point would be cut off.
    is_far_right = x > x[rows].max(initial=-np.inf) - spans[0] / 10
    marks = [
        *guides,
        Points(
            "rows",
            x[rows],
            y[rows],
            size=point_size(len(rows)) - 1.5,
            colour=ColourRole.FIT,
            opacity=0.8,
            rows=numbers[rows],
            row_name=_(analysis.unit.numbered),
        ),
        *(
            Label(
                f"named {k}",
                x[row],
                y[row],
                str(numbers[row]),
                (float(is_far_right[row]), 0.5),
                opacity=0.7,
            )
            for k, row in enumerate(named)
        ),
    ]
    caption = sample_caption(len(rows), len(defined))
    if undefined := len(x) - len(defined):
        text = _("Undefined for {count:,} points, which are fitted exactly.")
        caption = sentences(caption, text.format(count=undefined))
    x_axis, y_axis = (
        Axis(name, *padded(each[rows], 0.08)) for name, each in zip(names, (x, y), strict=True)
    )
    return Plot(key, title, x_axis, y_axis, marks, caption=caption)
