"""The classes that colour the Data tab's plots."""

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.marks import Colour, ColourRole, Mark, Points
from learnscope.engine.studies.common.scatter import class_points

MOST_COLOURS = 7


def colour_classes(response: Variable) -> Variable | None:
    """The response as categories, if it has few enough classes to colour by."""
    few = holds_classes(response) and 0 < response.distinct <= MOST_COLOURS
    return response.as_categories if few else None


def why_uncoloured(response: Variable) -> str:
    if not holds_classes(response) or response.distinct <= MOST_COLOURS:
        return ""
    text = _("“{name}” has {count:,} classes, too many to colour by.")
    return text.format(name=response.name, count=response.distinct)


def coloured_points(
    points: Floats, rows: Ints, numbers: Ints, response: Variable, size: float
) -> list[Mark]:
    """`points` (points, 2) in the classes of their `rows`, which hover calls by `numbers`."""
    groups = colour_classes(response)
    if not groups:
        return [Points("rows", *points.T, size=size, colour=ColourRole.FIT, rows=numbers)]
    labels = np.nan_to_num(groups.values[rows], nan=-1).astype(int)
    rest = labels < 0
    return [
        Points("rows", *points[rest].T, size=size, colour=ColourRole.DATA, rows=numbers[rest]),
        *class_points(points, labels, groups.levels or (), size, numbers),
    ]


def class_layers(response: Variable) -> list[tuple[Colour, str]]:
    """The colour and the name of each class, and last of the rows that have none."""
    if groups := colour_classes(response):
        return [*enumerate(groups.levels or ()), (ColourRole.DATA, "")]
    return [(ColourRole.FIT, "")]


def stacked_counts(values: Floats, edges: Floats, response: Variable) -> Ints:
    """The tops (layers + 1, bins) of a histogram stacked in `class_layers`, after a row of 0."""
    parts = [values]
    if groups := colour_classes(response):
        layers = [*(groups.values == k for k in range(groups.distinct)), np.isnan(groups.values)]
        parts = [values.compress(rows) for rows in layers]
    counts = [np.histogram(part, edges)[0] for part in parts]
    return np.cumsum([np.zeros_like(counts[0]), *counts], axis=0)
