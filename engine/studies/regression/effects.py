"""The effect of each predictor, with the others held typical."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.results.dates import date_cells
from learnscope.engine.results.result import Axis, Column, Facet, Plot, Table, padded
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import Profile, x_axis
from learnscope.engine.studies.regression.pages import MOST_PAGES, pages_of

MOST_EFFECTS = 9
_NODES = 120


def plot(analysis: Analysis, level: float, first: int) -> Plot:
    """As many panels as fit, from the predictor in place `first`. Exports have the others too."""
    count = len(analysis.problem.predictors)
    is_part = count > MOST_EFFECTS
    profiles = _profiles(analysis, level, slice(first * is_part, first * is_part + MOST_EFFECTS))
    return replace(
        _figure(analysis, profiles, _y_axis(analysis, profiles)),
        hint=_("“Starting at” shows the rest.") if is_part else "",
        numbers=partial(_numbers, analysis, level),
        pages=partial(_pages, analysis, level) if is_part else None,
    )


def _profiles(analysis: Analysis, level: float, part: slice) -> list[Profile]:
    places = range(len(analysis.problem.predictors))[part]
    return [Profile.of(analysis, place, level, _NODES) for place in places]


def _y_axis(analysis: Analysis, profiles: Sequence[Profile]) -> Axis:
    if analysis.problem.classes:
        return Axis(analysis.curves_label, *padded([0, 1]))
    heights = [curve.y for profile in profiles for curve in profile.curves]
    return analysis.response_axis(
        Axis(analysis.curves_label, *padded(np.concatenate(heights), 0.15))
    )


def _figure(analysis: Analysis, profiles: Sequence[Profile], y: Axis) -> Plot:
    count = len(analysis.problem.predictors)
    facets = [
        Facet(
            each.predictor.name,
            each.marks(["confidence"]),
            replace(x_axis(analysis, each.place), label=""),
        )
        for each in profiles
    ]
    title = _("Each predictor’s effect")
    if len(profiles) == 1 < count:
        text = _("The effect of predictor {number:,} of {count:,}")
        title = text.format(number=profiles[0].place + 1, count=count)
    elif len(profiles) < count:
        title = _("The effects of predictors {first:,} to {last:,} of {count:,}").format(
            first=profiles[0].place + 1, last=profiles[-1].place + 1, count=count
        )
    caption = _("In each panel the other predictors are held at their median or commonest level.")
    return Plot("effects", title, Axis("", 0, 1), y, [], caption=caption, facets=facets)


def _pages(analysis: Analysis, level: float) -> list[Plot]:
    profiles = _profiles(analysis, level, slice(MOST_PAGES * MOST_EFFECTS))
    y, count = _y_axis(analysis, profiles), len(analysis.problem.predictors)
    return pages_of(lambda part: _figure(analysis, profiles[part], y), count, MOST_EFFECTS)


def _numbers(analysis: Analysis, level: float) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for each in _profiles(analysis, level, slice(None)):
        values = date_cells(each.x) if each.predictor.is_date else each.predictor.levels or each.x
        ends = each.intervals.get("confidence", ())
        for curve in each.curves:
            points = zip(values, curve.y, *ends, strict=True)
            rows += [(each.predictor.name, curve.name, *point) for point in points]
    labels = {
        "panel": _("Predictor"),
        "series": _("Curve"),
        "x": _("Value"),
        "y": analysis.curves_label,
    }
    if analysis.inference:
        start = _("{level:g} % confidence from").format(level=100 * level)
        labels |= {"low": start, "high": _("to")}
    cells = zip(*rows, strict=True)
    columns = [
        Column(key, label, each) for (key, label), each in zip(labels.items(), cells, strict=True)
    ]
    columns = [analysis.response_column(c) if c.key in {"y", "low", "high"} else c for c in columns]
    return Table("effects", _("Each predictor’s effect"), columns)
