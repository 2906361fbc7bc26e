"""Every pair of some numeric columns: the correlation matrix and the scatter-plot matrix."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.formatting import format_number, shortened, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.table import Variable, level_names
from learnscope.engine.results.marks import Bars, ColourRole, Label, Line, Mark, segments
from learnscope.engine.results.result import Axis, Column, Drag, Plot, Press, Table
from learnscope.engine.studies.common.scatter import drawn_rows, sample_caption
from learnscope.engine.studies.data import colouring
from learnscope.engine.studies.data.correlations import Correlations
from learnscope.engine.studies.data.plots import bin_edges
from learnscope.engine.studies.data.summary import summarise

_MOST_NAMED = 4
_LONGEST_NAME = 20
_MOST_POINTS = 1_000
# The blue and the vermilion of the classes' palette, which colour-blind readers tell apart.
_POSITIVE, _NEGATIVE = 0, 4
_DARKEST = 0.68
"""Text must stay legible on the strongest shade."""
_PANEL = 0.84
"""The share of a cell's width and height that its data span."""


def correlation_matrix(found: Correlations, chosen: tuple[str, str]) -> Plot:
    """A shaded cell for each pair, with a frame around the `chosen` x and y."""
    names, r = found.names, found.r
    y, x = np.indices(r.shape).reshape(2, -1)
    marks = _colour_key()
    for colour, cells in (_POSITIVE, r.ravel() > 0), (_NEGATIVE, r.ravel() < 0):
        strengths = (_DARKEST * np.abs(r.ravel()[cells])).round(2)
        marks.append(
            Bars(str(colour), *_cells(x[cells], y[cells]), colour=colour, strengths=strengths)
        )
    marks += [
        Label(f"r {i} {j}", j, i, _two_decimals(r.item(i, j)), room=(1, 1))
        for i, j in np.ndindex(r.shape)
    ]
    if set(chosen) <= set(names):
        frame = _cells(*(np.array([names.index(name)]) for name in chosen))
        marks.append(Bars("chosen", *frame, hollow=True, screen_only=True))

    def tooltip(at: Press) -> str:
        if not (cell := _cell_at(at, len(names))):
            return ""
        text = _("r = {r}, from {rows:,} rows")
        value = text.format(r=format_number(r[cell]), rows=int(found.rows[cell]))
        return f"{names[cell[0]]}, {names[cell[1]]}\n{value}"

    title = _("Correlations")
    columns = [Column(f"r_{name}", name, each) for name, each in zip(names, r, strict=True)]
    undefined = _("A dash is undefined: a column does not vary in the rows that have both.")
    return Plot(
        "correlations",
        title,
        *_axes(names, is_numbered=len(names) > _MOST_NAMED),
        marks,
        caption=undefined if np.isnan(r).any() else "",
        hint=_("Click a cell to plot that pair."),
        grab=partial(_pick_pair, names, "correlations"),
        tooltip=tooltip,
        numbers=Table("correlations", title, [Column("name", _("Name"), names), *columns]),
    )


def correlation_table(found: Correlations) -> Table:
    """Each pair once, the strongest first."""
    pairs = np.array(np.triu_indices(len(found.names), 1))
    i, j = pairs[:, np.argsort(-np.abs(found.r[*pairs]), kind="stable")]
    columns = [
        Column("r", "r", found.r[i, j]),
        Column("rows", _("Rows"), found.rows[i, j]),
        Column("x", _("Column"), [found.names[k] for k in i]),
        Column("y", _("Against"), [found.names[k] for k in j]),
    ]
    return Table("correlations", _("Correlations, the strongest first"), columns, _("Pairs"))


def scatter_matrix(variables: Sequence[Variable], response: Variable, numbers: Ints) -> Plot:
    """A scatter plot of each pair, with each column's histogram and range on the diagonal.

    All cells share one pair of axes, since one panel draws many times faster than 36.
    """
    names, count = [each.name for each in variables], len(variables)
    rows = drawn_rows(*(each.values for each in variables), most=_MOST_POINTS)
    offsets = np.array([_offsets(each.values[rows], *each.span) for each in variables])
    x, y = np.array([*permutations(range(count), 2)]).T
    points = np.stack([x[:, None] + offsets[x], y[:, None] - offsets[y]], axis=-1).reshape(-1, 2)
    drawn = ~np.isnan(points).any(axis=1)
    points, owners = points[drawn], np.tile(rows, len(x))[drawn]
    size = 5 if len(rows) * count < 500 else 3.5
    marks = [
        _borders(count),
        *(mark for k, each in enumerate(variables) for mark in _diagonal(each, k, response)),
        *colouring.coloured_points(points, owners, numbers[owners], response, size),
    ]

    def tooltip(at: Press) -> str:
        if not (cell := _cell_at(at, count)):
            return ""
        pair = [variables[k] for k in dict.fromkeys(cell)]
        if len(pair) == 1 or (nearest := at.nearest(points)) is None:
            return ", ".join(each.name for each in pair)
        row = owners[nearest]
        lines = [
            f"{v.name} = {v.cell_text(v.values[row])}" for v in dict.fromkeys([*pair, response])
        ]
        return "\n".join([_("Row {row}").format(row=numbers[row]), *lines])

    title = _("Scatter-plot matrix")

    def table() -> Table:
        columns = [Column("row", _("Row"), numbers[rows])]
        for each in dict.fromkeys([*variables, response]):
            values = each.values[rows]
            cells = values if each.levels is None else level_names(each.levels, values).tolist()
            columns.append(Column(f"column_{each.name}", each.name, cells, is_date=each.is_date))
        return Table("pairs", title, columns)

    captions = sample_caption(len(rows), len(numbers)), colouring.why_uncoloured(response)
    return Plot(
        "pairs",
        title,
        *_axes(names, is_numbered=False),
        marks,
        caption=" ".join(filter(None, captions)),
        hint=_("Click a cell to plot that pair."),
        grab=partial(_pick_pair, names, "plots"),
        tooltip=tooltip,
        numbers=table,
    )


def _axes(names: Sequence[str], is_numbered: bool) -> tuple[Axis, Axis]:
    """Where names would not fit side by side, the rows' numbers stand for them."""
    across = [str(k) if is_numbered else name for k, name in enumerate(names, 1)]
    down = [
        f"{shortened(name, _LONGEST_NAME)}  {k}" if is_numbered else name
        for k, name in enumerate(names, 1)
    ]
    x, y = (
        Axis("", -0.5, len(names) - 0.5, ticks=tuple(enumerate(texts))) for texts in (across, down)
    )
    return x, replace(y, flipped=True)


def _cells(x: Ints, y: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    return x - 0.48, x + 0.48, y - 0.48, y + 0.48


def _cell_at(at: Press, count: int) -> tuple[int, int] | None:
    x, y = round(at.x), round(at.y)
    return (x, y) if 0 <= x < count and 0 <= y < count else None


def _pick_pair(names: Sequence[str], view: str, press: Press) -> Drag | None:
    if not (cell := _cell_at(press, len(names))) or cell[0] == cell[1]:
        return None
    return lambda to: {"x": names[cell[0]], "y": names[cell[1]], "view": view}


def _two_decimals(r: float) -> str:
    return "–" if np.isnan(r) else with_minus(f"{round(r, 2) + 0.0:.2f}")


def _colour_key() -> list[Mark]:
    """Marks that draw nothing but their entries in the legend."""
    return [
        Bars(
            f"key {r}",
            *np.empty((4, 0)),
            colour=_POSITIVE if r > 0 else _NEGATIVE,
            opacity=_DARKEST * abs(r),
            label=with_minus(f"{r:+g}"),
        )
        for r in (-1, -0.5, 0.5, 1)
    ]


def _offsets(values: Floats, low: float, high: float) -> Floats:
    """From a cell's centre, for a column that spans from `low` to `high`."""
    return _PANEL * (values - (low / 2 + high / 2)) / (high - low or 1)


def _borders(count: int) -> Mark:
    at, start, end = np.arange(count + 1) - 0.5, *np.outer([-0.5, count - 0.5], np.ones(count + 1))
    ends = np.hstack([(at, start, at, end), (start, at, end, at)])
    return Line("borders", *segments(*ends), colour=ColourRole.NOISE, width=1, opacity=0.4)


def _diagonal(variable: Variable, place: int, response: Variable) -> list[Mark]:
    if variable.missing == len(variable.values):
        return []
    edges = bin_edges(variable)
    tops = colouring.stacked_counts(variable.values, edges, response)
    x = place + _offsets(edges, edges[0], edges[-1])
    y = place + 0.46 - 0.6 * tops / max(tops.max(), 1)
    summary = summarise(variable)
    span = _("{} to {}").format(format_number(summary.minimum), format_number(summary.maximum))
    return [
        *(
            Bars(f"bars {place} {k}", x[:-1], x[1:], y[k], y[k + 1], colour=colour, opacity=0.85)
            for k, (colour, _name) in enumerate(colouring.class_layers(response))
        ),
        Label(f"span {place}", place, place - 0.33, span, size=10, opacity=0.75, room=(1, 0.4)),
    ]
