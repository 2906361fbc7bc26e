"""What the pointer does on the plot of one predictor. Moving a point edits its row of the table."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.i18n import N_
from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.results.dates import rounded_date
from learnscope.engine.results.result import Drag, Press
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.common.scatter import dragged_to
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import handles_at
from learnscope.engine.studies.regression.profiles import x_axis

TOOLS = {
    "predict": N_("Predict"),
    "move": N_("Move"),
    "add": N_("Add"),
    "erase": N_("Erase"),
    "line": N_("My line"),
}


def grab(
    data: TableSource, analysis: Analysis, tool: str, own: Floats | None, press: Press
) -> Drag | None:
    """What a press starts with this tool, or None if it takes hold of nothing."""
    train = analysis.problem.train
    if tool == "line" and own is not None:
        return _drag_line(handles_at(x_axis(analysis, 0)), own, press)
    if tool == "add":
        return lambda to: _set_row(data, analysis, len(data.table), to)
    if tool == "predict":
        return lambda to: {"query": [_x_text(data, to)]}
    if (nearest := press.nearest(np.column_stack([train.raw[:, 0], train.y]))) is None:
        return None
    row = int(train.numbers[nearest])
    if tool == "erase":
        without = edits.delete_rows(data, [row]) if len(train) > 1 else {}
        return lambda to: without
    # The point keeps its distance from the pointer, so that a mere click does not move it.
    dx, dy = train.raw[nearest, 0] - press.x, train.y[nearest] - press.y
    unmoved = {"data.table": data.table}
    return lambda to: (
        unmoved
        if to == press
        else _set_row(data, analysis, row, replace(to, x=to.x + dx, y=to.y + dy))
    )


def _rounded(variable: Variable, value: float, reach: float) -> str:
    if variable.is_date:
        return date_text(rounded_date(value, 1 if variable.is_whole else reach))
    return f"{dragged_to(value, reach):.15g}"


def _x_text(data: TableSource, at: Press) -> str:
    return _rounded(data.predictors[0], at.x, at.reach_x)


def _set_row(data: TableSource, analysis: Analysis, row: int, at: Press) -> Changes:
    y = (
        str(max(round(at.y), 0))
        if analysis.model.has(Capability.COUNTS_ONLY)
        else _rounded(data.response, at.y, at.reach_y)
    )
    cells = {analysis.problem.predictors[0].name: _x_text(data, at), data.response.name: y}
    return edits.set_row(data, row, cells)


def _drag_line(handles: Floats, own: Floats, press: Press) -> Drag:
    """A press near an end tilts the line about its far handle, and one in the middle shifts it."""
    heights, along = own[0] + own[1] * handles, (press.x - handles[0]) / (handles[1] - handles[0])
    pivot = 1 if along < 1 / 3 else 0 if along > 2 / 3 else None

    def drag(to: Press) -> Changes:
        slope = own[1]
        if pivot is not None:
            slope = (to.y - heights[pivot]) / (press.x - handles[pivot])
        return {"line": (to.y - slope * (to.x if pivot is None else press.x), slope)}

    return drag
