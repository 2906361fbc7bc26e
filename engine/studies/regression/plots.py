"""Plots of a whole fit: its predictions against what was observed."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, ColourRole, Line, Points
from learnscope.engine.results.result import Axis, Plot, padded
from learnscope.engine.studies.common.scatter import (
    axis_for,
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import sentences, title
from learnscope.engine.studies.regression.tables import equation

_MOST_CELLS = 64


def against_actual(analysis: Analysis, on_test: bool = False) -> Plot:
    """Predicted against actual, on the training rows or the test rows."""
    problem = analysis.problem
    part, predicted = (problem.test, analysis.test) if on_test else (problem.train, analysis.train)
    assert part is not None
    assert predicted is not None
    expected = analysis.expected(predicted)
    known = np.flatnonzero(~np.isnan(part.y))
    rows = known[drawn_rows(expected[known], part.y[known])]
    means, y, numbers = expected[rows], part.y[rows], part.numbers[rows] + 1
    size = point_size(len(rows)) - 1
    if problem.classes:
        points = np.column_stack([means, jittered(y, True)])
        marks = class_points(points, y.astype(int), problem.classes, size, numbers)
        x_axis = Axis(analysis.y_label, -0.03, 1.03)
        y_axis = axis_for(_("Actual {name}").format(name=problem.response), y, problem.classes)
    else:
        ends = np.array(padded(np.concatenate([means, y])))
        marks = [
            Line("equal", ends, ends, stroke="dashed", width=1.5, label=_("Perfect")),
            Points(
                "rows",
                y,
                means,
                size=size,
                colour=ColourRole.FIT,
                opacity=0.75,
                rows=numbers,
                row_name=_(analysis.unit.numbered),
            ),
        ]
        x_axis = analysis.response_axis(
            Axis(_("Actual {name}").format(name=problem.response), *ends)
        )
        y_axis = replace(x_axis, label=_("Predicted"))
    heading = _("Predicted against actual, on the test rows") if on_test else title(analysis)
    caption = sentences(equation(analysis), sample_caption(len(rows), len(known)))
    return Plot(
        "tested" if on_test else "predicted", heading, x_axis, y_axis, marks, caption=caption
    )


def cells(analysis: Analysis) -> Plot:
    """Observed and expected counts, cell by cell where they are few enough to tell apart."""
    problem = analysis.problem
    observed, expected = problem.train.y, analysis.fitted
    if len(observed) > _MOST_CELLS:
        return against_actual(analysis)
    places = np.arange(1.0, len(observed) + 1)
    marks = [
        Bars(
            "observed",
            places - 0.4,
            places + 0.4,
            0 * places,
            observed,
            colour=ColourRole.FIT,
            opacity=0.55,
            label=_("Observed"),
        ),
        Points(
            "expected",
            places,
            expected,
            size=8,
            shape="diamond",
            colour=ColourRole.TEST,
            label=_("Expected"),
            rows=places.astype(int),
            row_name=_(analysis.unit.numbered),
        ),
    ]
    x = Axis(_("Cell, as numbered in the table of cells"), 0.3, len(places) + 0.7, whole=True)
    y = Axis(problem.response, 0, 1.08 * max(observed.max(), expected.max(), 1))
    return Plot(
        "cells",
        _("{model}: observed and expected").format(model=analysis.model.full_name),
        x,
        y,
        marks,
    )
