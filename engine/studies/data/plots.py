"""The distribution of one column, and the scatter plot of two, coloured by the response."""

from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.marks import Bars, ColourRole, Mark, Points
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.scatter import (
    axis_for,
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)

_MOST_COLOURS = 7
_MOST_BARS = 30


def _colour_classes(response: Variable) -> Variable | None:
    few = holds_classes(response) and 0 < response.distinct <= _MOST_COLOURS
    return response.as_categories if few else None


def _why_uncoloured(response: Variable) -> str:
    if not holds_classes(response) or response.distinct <= _MOST_COLOURS:
        return ""
    text = _("“{name}” has {count:,} classes, too many to colour by.")
    return text.format(name=response.name, count=response.distinct)


@cached
def scatter(x: Variable, y: Variable, response: Variable) -> Plot:
    """y against x in the rows that have both, coloured by class."""
    complete = np.flatnonzero(~np.isnan(x.values) & ~np.isnan(y.values))
    rows = complete[drawn_rows(x.values[complete], y.values[complete])]
    points = np.column_stack(
        [jittered(v.values[rows], v.levels is not None, k) for k, v in enumerate((x, y))]
    )
    size, groups = point_size(len(rows)) - 1, _colour_classes(response)
    labels = (
        np.nan_to_num(groups.values[rows], nan=-1).astype(int) if groups else np.full(len(rows), -1)
    )
    rest = labels < 0
    colour = ColourRole.DATA if groups else ColourRole.FIT
    marks: list[Mark] = [
        Points("rows", *points[rest].T, size=size, colour=colour, rows=rows[rest] + 1)
    ]
    marks += class_points(points, labels, groups.levels or (), size, rows + 1) if groups else []
    x_axis, y_axis = (axis_for(each.name, each.values[rows], each.levels) for each in (x, y))
    title = _("{y} against {x}").format(x=x.name, y=y.name)
    caption = f"{sample_caption(len(rows), len(complete))} {_why_uncoloured(response)}".strip()
    return Plot("scatter", title, x_axis, y_axis, marks, caption=caption)


@cached
def distribution(variable: Variable, response: Variable) -> Plot:
    """A histogram of a number or a bar chart of a category, stacked by class."""
    present = ~np.isnan(variable.values)
    values, caption, hint = variable.values[present], "", ""
    if variable.levels is None:
        edges, gap = _bin_edges(values, variable.is_whole), 0.04
        x = Axis(variable.name, *padded(edges, 0.02), whole=variable.is_whole)
    else:
        counts = np.bincount(values.astype(int), minlength=variable.distinct)
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_BARS])
        places = np.full(variable.distinct, -1.0)
        places[kept] = np.arange(len(kept))
        values = places[values.astype(int)]
        edges = np.arange(max(len(kept), 1) + 1) - 0.5
        gap = 0.15
        x = axis_for(variable.name, values, [variable.levels[code] for code in kept])
        if len(kept) < variable.distinct:
            text = _("The {drawn} commonest of {count:,} levels are drawn.")
            caption = text.format(drawn=len(kept), count=variable.distinct)
            hint = _("Export its numbers to get them all.")
    layers: list[tuple[ColourRole | int, str, Floats]] = [(ColourRole.FIT, "", values)]
    if groups := _colour_classes(response):
        labels = groups.values[present]
        layers = [
            (code, name, values[labels == code]) for code, name in enumerate(groups.levels or ())
        ]
        layers.append((ColourRole.DATA, "", values[np.isnan(labels)]))
    inset, bottom, marks = gap * np.diff(edges), np.zeros(len(edges) - 1), []
    for colour, name, part in layers:
        top = bottom + np.histogram(part, edges)[0]
        marks.append(
            Bars(
                str(colour),
                edges[:-1] + inset,
                edges[1:] - inset,
                bottom,
                top,
                colour=colour,
                label=name,
                opacity=0.85,
            )
        )
        bottom = top
    title = _("The distribution of {name}").format(name=variable.name)
    y = Axis(_("Rows"), 0, 1.08 * max(bottom.max(), 1), whole=True)
    numbers = None if variable.levels is None else partial(_counts, variable, groups, title)
    return Plot("distribution", title, x, y, marks, caption=caption, hint=hint, numbers=numbers)


def _counts(variable: Variable, groups: Variable | None, title: str) -> Table:
    """The rows of every level, in all and in each class."""
    present = ~np.isnan(variable.values)

    def count(rows: Bools) -> Ints:
        return np.bincount(variable.values[rows].astype(int), minlength=variable.distinct)

    columns = [
        Column("level", variable.name, variable.levels or ()),
        Column("rows", _("Rows"), count(present)),
    ]
    if groups:
        columns += [
            Column(f"rows_{name}", f"{groups.name} = {name}", count(present & (groups.values == k)))
            for k, name in enumerate(groups.levels or ())
        ]
    return Table("distribution", title, columns)


def _bin_edges(values: Floats, whole: bool) -> Floats:
    low, high = padded(values if len(values) else [0, 1], 0)
    bins = int(np.clip(np.sqrt(len(values)), 5, _MOST_BARS))
    if whole and high - low < 1e6 and max(abs(low), abs(high)) < 1e15:
        # Every bar must hold equally many whole numbers, or the bars would show a false comb.
        width = np.ceil(
            (high - low + 1) / _MOST_BARS if high - low < _MOST_BARS else (high - low + 1) / bins
        )
        return np.arange(np.floor(low) - 0.5, high + width, width)
    return np.linspace(low, high, bins + 1)
