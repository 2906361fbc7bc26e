"""A live result with a pinned one beside it, on the plots and in the tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.formatting import Cell, plain
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, Boxes, ColourRole, Line, Mark, Points, Regions
from learnscope.engine.results.result import Axis, Column, Note, Plot, Result, Table

_MOST_POINTS = 60
_MOST_ROWS = 200
# Qt takes very long over a wide line that is both long and broken into dots.
_LONG_LINE = 2000


class SettingDifference(NamedTuple):
    """A setting that the pinned and the live result do not share."""

    label: str
    pinned: str
    live: str


def compared(live: Result, pinned: Result, differences: Sequence[SettingDifference]) -> Result:
    """The live result, with faint copies of the pinned marks and a table of the differences."""
    earlier = {plot.key: plot for plot in pinned.plots}
    plots = [_overlaid(plot, earlier.get(plot.key)) for plot in live.plots]
    pairs = [(a, b) for a in live.tables for b in pinned.tables if _is_comparable(a, b)]
    tables = [
        _summary(live, pinned, differences),
        *(_interleaved(a.repeatable(), b.repeatable()) for a, b in pairs[:1]),
        *(replace(table, name=table.name or _("Live")) for table in live.tables),
    ]
    return replace(live, plots=plots, tables=tables, notes=[_note(differences), *live.notes])


def _note(differences: Sequence[SettingDifference]) -> Note:
    listed = "; ".join(f"{each.label} {each.pinned} → {each.live}" for each in differences[:3])
    if not differences:
        return Note(_("Pinned. Change something to compare."), {_("Unpin"): "pin"})
    text = _("Pinned → live: {changes}").format(changes=listed + "; …" * (len(differences) > 3))
    return Note(text, {_("Unpin"): "pin"})


def _overlaid(live: Plot, pinned: Plot | None) -> Plot:
    # A plot with its own tooltip has scales of its own, which the pinned marks may not share.
    if pinned is None or not live.has_axes or live.tooltip or _subject(live) != _subject(pinned):
        return live
    facets = [
        replace(facet, marks=_with_pinned(facet.marks, earlier.marks))
        for facet, earlier in zip(live.facets, pinned.facets, strict=True)
    ]
    x, y = _covering(live.x, pinned.x), _covering(live.y, pinned.y)
    plot = replace(live, marks=_with_pinned(live.marks, pinned.marks), facets=facets)
    return plot if live.equal_scales else replace(plot, x=x, y=y)


def _subject(plot: Plot) -> list[object]:
    """What two plots must share for their marks to mean the same in one place."""
    axes = [(axis.label, axis.log, axis.is_date, axis.ticks) for axis in (plot.x, plot.y)]
    return [axes, [(facet.title, facet.x, facet.y) for facet in plot.facets]]


def _covering(live: Axis, pinned: Axis) -> Axis:
    return replace(live, low=min(live.low, pinned.low), high=max(live.high, pinned.high))


def _with_pinned(live: Sequence[Mark], pinned: Sequence[Mark]) -> Sequence[Mark]:
    now = {mark.key: mark for mark in live}
    copies = [
        replace(copy, key=f"pinned {mark.key}", label="", is_pinned=True)
        for mark in pinned
        if (copy := _faint_copy(mark)) and not _is_same(mark, now.get(mark.key))
    ]
    if not copies:
        return live
    nothing = np.empty(0)
    key = Line(
        "pinned", nothing, nothing, colour=ColourRole.DATA, stroke="dotted", label=_("Pinned")
    )
    ground = [mark for mark in live if isinstance(mark, Regions)]
    key = replace(key, screen_only=all(copy.screen_only for copy in copies))
    return [*ground, *copies, *(mark for mark in live if mark not in ground), key]


def _faint_copy(mark: Mark) -> Mark | None:
    """A faint copy. Shading, bundles and clouds have none, since it would hide the live ones."""
    if isinstance(mark, Line) and mark.opacity > 0.6:
        if len(mark.x) > _LONG_LINE:
            return replace(mark, width=1, stroke="dotted", opacity=0.8)
        return replace(mark, width=2, stroke="dotted", opacity=0.6)
    if isinstance(mark, Points) and len(mark.x) <= _MOST_POINTS:
        return replace(mark, shape="ring", size=min(mark.size, 8), opacity=0.45, rows=None)
    if isinstance(mark, Bars) and mark.strengths is None:
        return replace(mark, hollow=True, opacity=0.4)
    return replace(mark, opacity=0.35, width=1.3 * mark.width) if isinstance(mark, Boxes) else None


def _is_same(pinned: Mark, live: Mark | None) -> bool:
    if type(live) is not type(pinned):
        return False
    earlier, now = pinned.numbers(), live.numbers()
    return all(np.array_equal(earlier[name], now.get(name, ())) for name in earlier)


def _summary(live: Result, pinned: Result, differences: Sequence[SettingDifference]) -> Table:
    earlier, now = _quantities(pinned), _quantities(live)
    rows: list[tuple[Cell, ...]] = [
        (name[0], then, value, _change(then, value))
        for name in now | earlier
        for then, value in [(earlier.get(name, ""), now.get(name, ""))]
    ]
    rows += [(*each, "") for each in differences]
    labels = {"quantity": "", "pinned": _("Pinned"), "live": _("Live"), "change": _("Change")}
    columns = [
        Column(key, label, [row[number] for row in rows])
        for number, (key, label) in enumerate(labels.items())
    ]
    return Table("pinned", _("The live result against the pinned one"), columns, _("Pinned"))


def _quantities(result: Result) -> dict[tuple[str, Cell], Cell]:
    """The headline values by label, and by the measure that they are in, if a study names one."""
    measure = next((value.value for value in result.values if value.key == "measure"), "")
    return {
        (value.label, "" if isinstance(value.value, str) else measure): plain(value.value)
        for value in result.values
        if value.headline
    }


def _change(earlier: Cell, now: Cell) -> Cell:
    if isinstance(earlier, int | float) and isinstance(now, int | float):
        return now - earlier
    return ""


def _is_comparable(live: Table, pinned: Table) -> bool:
    alike = [c.label for c in live.columns] == [c.label for c in pinned.columns]
    return live.key == pinned.key and alike and 0 < len(live) + len(pinned) <= _MOST_ROWS


def _interleaved(live: Table, pinned: Table) -> Table:
    """Each pinned row under the live one that starts with the same cell."""
    rows = [(_("live"), *row) for row in live.rows()] + [(_("pinned"), *r) for r in pinned.rows()]
    order = list(dict.fromkeys(row[1] for row in rows))
    rows.sort(key=lambda row: order.index(row[1]))
    columns = [Column("result", "", ()), *live.columns]
    return Table(
        f"pinned_{live.key}",
        live.title,
        [
            replace(c, cells=cells, best=())
            for c, cells in zip(columns, zip(*rows, strict=True), strict=True)
        ],
        _("Row by row"),
    )
