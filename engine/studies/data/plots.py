"""The distribution of one column, and the scatter plot of two, coloured by the response."""

import numpy as np

from engine.arrays import Floats
from engine.cache import cached
from engine.data.roles import holds_classes
from engine.data.table import Variable
from engine.i18n import _
from engine.marks import Bars, Ink, Mark, Points
from engine.results import Axis, Plot, padded
from engine.studies.scatter import (
    axis_for,
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)

_MOST_COLOURS = 7
_MOST_BARS = 30


def _groups(response: Variable) -> Variable | None:
    few = holds_classes(response) and 0 < response.distinct <= _MOST_COLOURS
    return response.as_categories if few else None


@cached
def scatter(x: Variable, y: Variable, response: Variable) -> Plot:
    complete = np.flatnonzero(~np.isnan(x.values) & ~np.isnan(y.values))
    rows = complete[drawn_rows(x.values[complete], y.values[complete])]
    points = np.column_stack(
        [jittered(v.values[rows], v.levels is not None, k) for k, v in enumerate((x, y))]
    )
    size, groups = point_size(len(rows)) - 1, _groups(response)
    labels = (
        np.nan_to_num(groups.values[rows], nan=-1).astype(int) if groups else np.full(len(rows), -1)
    )
    rest = labels < 0
    colour = Ink.DATA if groups else Ink.FIT
    marks: list[Mark] = [
        Points("rows", *points[rest].T, size=size, colour=colour, rows=rows[rest] + 1)
    ]
    marks += class_points(points, labels, groups.levels or (), size, rows + 1) if groups else []
    across, up = (axis_for(each.name, each.values[rows], each.levels) for each in (x, y))
    title = _("{y} against {x}").format(x=x.name, y=y.name)
    return Plot(
        "scatter", title, across, up, marks, caption=sample_caption(len(rows), len(complete))
    )


@cached
def distribution(variable: Variable, response: Variable) -> Plot:
    present = ~np.isnan(variable.values)
    values, caption = variable.values[present], ""
    if variable.levels is None:
        edges, gap = _edges(values, variable.is_whole), 0.04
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
            caption = _("The {count} commonest levels are drawn.").format(count=len(kept))
    layers: list[tuple[Ink | int, str, Floats]] = [(Ink.FIT, "", values)]
    if groups := _groups(response):
        labels = groups.values[present]
        layers = [
            (code, name, values[labels == code]) for code, name in enumerate(groups.levels or ())
        ]
        layers.append((Ink.DATA, "", values[np.isnan(labels)]))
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
    return Plot("distribution", title, x, y, marks, caption=caption)


def _edges(values: Floats, whole: bool) -> Floats:
    low, high = padded(values if len(values) else [0, 1], 0)
    bins = int(np.clip(np.sqrt(len(values)), 5, _MOST_BARS))
    if whole and high - low < 1e6 and max(abs(low), abs(high)) < 1e15:
        # Every bar must hold equally many whole numbers, or the bars would show a false comb.
        width = np.ceil(
            (high - low + 1) / _MOST_BARS if high - low < _MOST_BARS else (high - low + 1) / bins
        )
        return np.arange(np.floor(low) - 0.5, high + width, width)
    return np.linspace(low, high, bins + 1)
