"""The distribution of one column, and the scatter plot of two, coloured by the response."""

from dataclasses import replace
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.marks import Bars, Boxes, Mark, hinges
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.scatter import (
    axis_for,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.data import colouring
from learnscope.engine.studies.data.counts import commonest_levels
from learnscope.engine.studies.data.sample import Sample

_MOST_BARS = 30
_FEWEST_IN_A_BOX = 5


def scatter(sample: Sample, x: Variable, y: Variable) -> Plot:
    """y against x in the rows that have both, coloured by class. A category's levels get boxes."""
    complete = np.flatnonzero(~np.isnan(x.values) & ~np.isnan(y.values))
    rows = complete[drawn_rows(x.values[complete], y.values[complete])]
    points = np.column_stack(
        [jittered(v.values[rows], v.levels is not None, k) for k, v in enumerate((x, y))]
    )
    size, response = point_size(len(rows)) - 1, sample.response
    marks = colouring.coloured_points(points, rows, sample.numbers[rows], response, size)
    captions = [sample_caption(len(rows), len(complete)), colouring.why_uncoloured(response)]
    if boxes := _boxes(x, y, complete):
        marks = [*(replace(mark, opacity=0.6) for mark in marks), boxes]
        captions.append(_("Boxes show the quartiles of each level."))
    x_axis, y_axis = (axis_for(v.name, v.values[rows], v.levels, v.is_date) for v in (x, y))
    title = _("{y} against {x}").format(x=x.name, y=y.name)
    return Plot("scatter", title, x_axis, y_axis, marks, caption=" ".join(filter(None, captions)))


def _boxes(x: Variable, y: Variable, rows: Ints) -> Boxes | None:
    """For a number against a few levels. They take all the rows, whether drawn or not."""
    category, number = (y, x) if x.levels is None else (x, y)
    if number.levels is not None or not category.levels or category.distinct > _MOST_BARS:
        return None
    codes, values = category.values[rows].astype(int), number.values[rows]
    places = np.flatnonzero(np.bincount(codes) >= _FEWEST_IN_A_BOX)
    if not len(places):
        return None
    found = np.concatenate([hinges(values[None, codes == place]) for place in places])
    return Boxes("boxes", places.astype(float), found, horizontal=category is y)


@cached
def distribution(variable: Variable, response: Variable) -> Plot:
    """A histogram of a number or a bar chart of a category, stacked by class."""
    values, caption, hint = variable.values, "", ""
    if variable.levels is None:
        edges, gap = bin_edges(variable), 0.04
        span = padded(edges, 0.02)
        x = Axis(variable.name, *span, whole=variable.is_whole, is_date=variable.is_date)
    else:
        present, values = ~np.isnan(values), values.copy()
        values[present], levels = commonest_levels(values[present], variable.levels, _MOST_BARS)
        edges, gap = np.arange(max(len(levels), 1) + 1) - 0.5, 0.15
        x = axis_for(variable.name, values, levels)
        if len(levels) < variable.distinct:
            text = _("The {drawn} commonest of {count:,} levels are drawn.")
            caption = text.format(drawn=len(levels), count=variable.distinct)
            hint = _("Export its numbers to get them all.")
    tops = colouring.stacked_counts(values, edges, response).astype(float)
    left, right = edges[:-1] + gap * np.diff(edges), edges[1:] - gap * np.diff(edges)
    marks: list[Mark] = [
        Bars(str(colour), left, right, *tops[k : k + 2], colour=colour, label=name, opacity=0.85)
        for k, (colour, name) in enumerate(colouring.class_layers(response))
    ]
    title = _("The distribution of {name}").format(name=variable.name)
    y = Axis(_("Rows"), 0, 1.08 * max(tops.max(), 1), whole=True)
    groups = colouring.colour_classes(response)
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


def bin_edges(variable: Variable) -> Floats:
    """The edges of a numeric column's histogram."""
    count = len(variable.values) - variable.missing
    low, high = padded(variable.span if count else [0, 1], 0)
    if variable.is_date and count:
        # A tenth of a single date's number, as `padded` adds, would be years.
        low, high = variable.span if np.ptp(variable.span) else np.add(variable.span, (-1, 1))
    bins = int(np.clip(np.sqrt(count), 5, _MOST_BARS))
    if variable.is_whole and high - low < 1e6 and max(abs(low), abs(high)) < 1e15:
        # Every bar must hold equally many whole numbers, or the bars would show a false comb.
        width = np.ceil(
            (high - low + 1) / _MOST_BARS if high - low < _MOST_BARS else (high - low + 1) / bins
        )
        return np.arange(np.floor(low) - 0.5, high + width, width)
    return np.linspace(low, high, bins + 1)
