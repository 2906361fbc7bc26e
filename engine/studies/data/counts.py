"""Two categorical columns: their table of counts, drawn as a mosaic or as a shaded grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.marks import Bars, ColourRole, Label, Mark
from learnscope.engine.results.result import Axis, Column, Plot, Press, Table
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.scatter import axis_for
from learnscope.engine.studies.data.colouring import MOST_COLOURS

_MOST_LISTED, _MOST_DRAWN = 200, 15
_NAME_WIDTH = 0.12
"""The share of a mosaic's width that a level's name needs."""
_GAP = 0.008


@dataclass(frozen=True, eq=False)
class CrossTable:
    """`counts` is shaped (levels of x, levels of y). `total` is the rows that have both."""

    x: str
    y: str
    x_levels: list[str]
    y_levels: list[str]
    counts: Ints
    total: int

    @cached_property
    def is_mosaic(self) -> bool:
        """Whether there is a colour for each level of y, and room to name each level of x."""
        sizes = self.counts.sum(axis=1)
        has_room = (sizes[1:] + sizes[:-1] >= 2 * _NAME_WIDTH * self.total).all()
        is_whole = 0 < self.total == sizes.sum()
        return bool(is_whole and has_room and len(self.y_levels) <= MOST_COLOURS)

    def table(self) -> Table:
        columns = [
            Column("level", self.x, self.x_levels),
            *(
                Column(f"rows_{name}", f"{self.y} = {name}", counts)
                for name, counts in zip(self.y_levels, self.counts.T, strict=True)
            ),
            Column("rows", _("Total"), self.counts.sum(axis=1)),
        ]
        title = f"{self._title}. {self._omission(self.counts)}".removesuffix(". ")
        return Table("counts", title, columns, _("Counts"))

    def plot(self) -> Plot:
        return self._mosaic() if self.is_mosaic else self._grid()

    @property
    def _title(self) -> str:
        return _("Rows by {x} and {y}").format(x=self.x, y=self.y)

    def _omission(self, shown: Ints) -> str:
        if shown.sum() == self.total:
            return ""
        text = _("Only the commonest levels are shown, with {shown:,} of {count:,} rows.")
        return text.format(shown=int(shown.sum()), count=self.total)

    def _describe(self, i: int, j: int) -> str:
        count, level = int(self.counts[i, j]), f"{self.x} = {self.x_levels[i]}"
        rows = _("{count:,} of the {total:,} rows with {level}").format(
            count=count, total=int(self.counts[i].sum()), level=level
        )
        return f"{self.y} = {self.y_levels[j]}\n{rows}"

    def _mosaic(self) -> Plot:
        sizes = self.counts.sum(axis=1)
        widths, heights = sizes / self.total, self.counts / np.maximum(sizes, 1)[:, None]
        right, top = widths.cumsum() + _GAP * np.arange(len(sizes)), heights.cumsum(axis=1)
        left, bottom, centres = right - widths, top - heights, right - widths / 2
        marks: list[Mark] = [
            Bars(
                f"class {j}",
                left,
                right,
                bottom[:, j],
                top[:, j],
                colour=j,
                label=name,
                opacity=0.6,
            )
            for j, name in enumerate(self.y_levels)
        ]
        marks += [
            Label(
                f"count {i} {j}",
                centres[i],
                top[i, j] - heights[i, j] / 2,
                f"{self.counts[i, j]:,}",
                room=(widths[i], heights[i, j]),
            )
            for i, j in np.argwhere(self.counts)
        ]

        def tooltip(at: Press) -> str:
            under = np.argwhere((at.x <= right)[:, None] & (at.y <= top))
            return self._describe(*under[0]) if len(under) and min(at.x, at.y) >= 0 else ""

        ticks = tuple(zip(centres.tolist(), self.x_levels, strict=True))
        return Plot(
            "mosaic",
            self._title,
            Axis(self.x, -_GAP, right[-1] + _GAP, ticks=ticks),
            Axis(_("Share of rows"), 0, 1),
            marks,
            caption=_("Each area is in proportion to its number of rows."),
            tooltip=tooltip,
            numbers=self.table,
        )

    def _grid(self) -> Plot:
        across, down = (_commonest(self.counts.sum(axis=k), _MOST_DRAWN) for k in (1, 0))
        shown = self.counts[np.ix_(across, down)]
        x, y = np.nonzero(shown)
        strengths = 0.08 + 0.57 * shown[x, y] / shown.max(initial=1)
        edges = x - 0.48, x + 0.48, y - 0.47, y + 0.47
        marks: list[Mark] = [Bars("counts", *edges, colour=ColourRole.FIT, strengths=strengths)]
        marks += [
            Label(f"count {i} {j}", i, j, f"{shown[i, j]:,}", room=(1, 1))
            for i, j in zip(x.tolist(), y.tolist(), strict=True)
        ]

        def tooltip(at: Press) -> str:
            i, j = round(at.x), round(at.y)
            is_inside = 0 <= i < len(across) and 0 <= j < len(down)
            return self._describe(across[i], down[j]) if is_inside else ""

        return Plot(
            "counts",
            self._title,
            axis_for(self.x, np.empty(0), [self.x_levels[i] for i in across]),
            axis_for(self.y, np.empty(0), [self.y_levels[j] for j in down]),
            marks,
            caption=self._omission(shown),
            tooltip=tooltip,
            numbers=self.table,
        )


@cached
def cross_table(x: Variable, y: Variable) -> CrossTable:
    """The rows with each pair of levels. Of very many levels, the commonest are kept."""
    both = ~np.isnan(x.values) & ~np.isnan(y.values)
    (i, x_levels), (j, y_levels) = (_kept_levels(v.as_categories, both) for v in (x, y))
    kept, shape = (i >= 0) & (j >= 0), (len(x_levels), len(y_levels))
    counts = np.bincount(i[kept] * shape[1] + j[kept], minlength=shape[0] * shape[1])
    return CrossTable(x.name, y.name, x_levels, y_levels, counts.reshape(shape), len(i))


def _kept_levels(variable: Variable, rows: Bools) -> tuple[Ints, list[str]]:
    return commonest_levels(variable.values[rows], variable.levels or (), _MOST_LISTED)


def commonest_levels(codes: Floats, levels: Sequence[str], most: int) -> tuple[Ints, list[str]]:
    """The codes among the `most` commonest levels, with -1 for any other, and those levels."""
    whole = codes.astype(np.int64)
    kept = _commonest(np.bincount(whole, minlength=len(levels)), most)
    places = np.full(len(levels), -1)
    places[kept] = np.arange(len(kept))
    return places[whole], [levels[code] for code in kept]


def _commonest(counts: Ints, most: int) -> Ints:
    return np.sort(np.argsort(-counts, kind="stable")[:most])
