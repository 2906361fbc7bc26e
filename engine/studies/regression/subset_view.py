"""The Path view of subset selection: which columns are in at each size, and which size is best."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.reduction.fitted import SubsetFit
from learnscope.engine.results.marks import Bars, ColourRole, Line, Mark, Points
from learnscope.engine.results.result import Axis, Column, Facet, Note, Plot, Table, Value, padded
from learnscope.engine.studies.common.path_plots import focus_rule, path_axis, picks_step
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.pages import pages_of

_MOST_ROWS = 20
_LEAST_SIZES = 40


class _Criterion(NamedTuple):
    """`scores` is (sizes,), and `best` the size that it picks, if it can pick one."""

    key: str
    label: str
    help: str
    scores: Floats
    best: int | None


@dataclass(frozen=True, eq=False)
class SubsetView:
    """Describes an analysis whose model has `Capability.SUBSETS`."""

    analysis: Analysis

    @property
    def chosen(self) -> Bools:
        """Which columns are in at the current size."""
        return self._fit.path.chosen[self._size]

    def values(self) -> list[Value]:
        current = [
            Value(each.key, each.label, each.scores[self._size], help=each.help)
            for each in self._criteria
        ]
        label = _("Best size by {criterion}")
        picked = [
            Value(f"size_by_{c.key}", label.format(criterion=c.label), c.best, headline=False)
            for c in self._criteria
        ]
        return [*current, *picked]

    def notes(self, view: str) -> list[Note]:
        texts, path = [], self._fit.path
        if view == "fit":
            texts.append(
                _(
                    "These rows chose the columns, so the usual p-values and intervals would be "
                    "too optimistic, and are left out. Resampling chooses again in each fold."
                )
            )
        if view == "path" and path.is_cut_short:
            texts.append(
                _(
                    "Very many subsets fit about equally well, so the search stops at the current "
                    "size, and no size is marked as best. Forward selection gives a whole path."
                )
            )
        if view == "path" and np.isnan(path.error_variance):
            texts.append(
                _(
                    "The fit to all columns is exact, so Cp, BIC and adjusted R² cannot choose a "
                    "size. Cross-validate in Resampling instead."
                )
            )
        return [*map(Note, texts)]

    def membership(self) -> Plot:
        """A row for each column, in the order in which they come in, and a cell where it is in."""
        path, names = self._fit.path, self._fit.design.names[1:]
        chosen, slopes = path.chosen[: self._last + 1], path.slopes[: self._last + 1]
        used = np.flatnonzero(chosen.any(axis=0))
        ranked = used[np.lexsort([-chosen.sum(axis=0)[used], chosen.argmax(axis=0)[used]])]
        title = _("The columns in each subset")

        def draw(ranks: slice) -> Plot:
            shown = ranked[ranks]
            is_in, is_negative = chosen[:, shown], slopes[:, shown] < 0
            marks = [
                _cells("positive", is_in & ~is_negative, 0, _("Positive coefficient")),
                _cells("negative", is_in & is_negative, 1, _("Negative coefficient")),
                focus_rule(self._size),
            ]
            ticks = tuple((float(place), names[column]) for place, column in enumerate(shown))
            y = Axis("", -0.6, max(len(shown), 1) - 0.4, flipped=True, ticks=ticks or ((0, ""),))
            part = _("Columns {first} to {last} of {count:,}, in the order of coming in.").format(
                first=ranks.start + 1, last=ranks.start + len(shown), count=len(names)
            )
            caption = part if 0 < len(shown) < len(names) else ""
            return Plot("path", title, self._axis, y, marks, caption=caption)

        def numbers() -> Table:
            sizes = Column("size", self._axis.label, np.arange(len(chosen)))
            columns = [Column(f"in_{names[k]}", names[k], chosen[:, k] * 1) for k in ranked]
            return Table("path", title, [sizes, *columns])

        is_part = len(ranked) > _MOST_ROWS
        return replace(
            draw(slice(0, _MOST_ROWS)),
            grab=picks_step(self.analysis.model.path, self._last),
            numbers=numbers,
            pages=partial(pages_of, draw, len(ranked), _MOST_ROWS) if is_part else None,
        )

    def criteria(self) -> Plot:
        """One panel for each. Size 0 is left out, as it would flatten the rest."""
        sizes = np.arange(min(1.0, self._last), self._last + 1)
        facets = [_panel(each, sizes) for each in self._criteria]
        return Plot(
            "criteria",
            _("Which size is best"),
            self._axis,
            Axis("", 0, 1),
            [focus_rule(self._size)],
            facets=facets,
            grab=picks_step(self.analysis.model.path, self._last),
        )

    def table(self) -> Table:
        path, model, names = self._fit.path, self.analysis.model, self._fit.design.names[1:]
        sizes = np.arange(len(path.chosen))
        columns = [
            Column("size", _("Size"), sizes),
            Column("rss", _("RSS"), path.rss),
            Column("r2", "R²", path.r2),
            *(
                Column(
                    c.key, c.label, c.scores, help=c.help, best=[] if c.best is None else [c.best]
                )
                for c in self._criteria
            ),
            Column(
                "change",
                _("Change"),
                ["", *map(partial(_change, names), path.chosen, path.chosen[1:])],
            ),
        ]
        listed = [", ".join(compress(names, each)) for each in path.chosen]
        key, use = f"model.{model.path.field}", _("Best by {criterion}")
        return Table(
            "subsets",
            _("The subset of each size"),
            columns,
            _("Subsets"),
            actions={
                use.format(criterion=each.label): {key: each.best}
                for each in self._criteria
                if each.best is not None
            },
            json_columns=[Column("columns", _("Columns"), listed)],
        )

    @property
    def _fit(self) -> SubsetFit:
        assert isinstance(self.analysis.fit, SubsetFit)
        return self.analysis.fit

    @property
    def _size(self) -> int:
        return min(int(self.analysis.step), self._fit.last_step)

    @property
    def _last(self) -> int:
        """The largest size that is drawn."""
        picked = (each.best or 0 for each in self._criteria)
        return min(self._fit.last_step, max(_LEAST_SIZES, self._size, *picked))

    @property
    def _axis(self) -> Axis:
        return path_axis(self.analysis.model, 0, self._last)

    @cached_property
    def _criteria(self) -> list[_Criterion]:
        path = self._fit.path
        can_choose = not (path.is_cut_short or np.isnan(path.error_variance))

        def least(scores: Floats) -> int | None:
            return int(np.nanargmin(scores)) if can_choose else None

        cp = _(
            "Mallows’s Cp = RSS / σ̂² − n + 2k, for k coefficients. Lower is better. "
            "σ̂² is that of the fit to all columns, and is undefined if that fit is exact."
        )
        bic = _("n log(RSS / TSS) + k log n, for k coefficients, as in R’s leaps. Lower is better.")
        adjusted = _("R², less a charge for each coefficient. Higher is better.")
        return [
            _Criterion("cp", "Cp", cp, path.cp, least(path.cp)),
            _Criterion("bic", "BIC", bic, path.bic, least(path.bic)),
            _Criterion(
                "adjusted_r2",
                _("Adjusted R²"),
                adjusted,
                path.adjusted_r2,
                least(-path.adjusted_r2),
            ),
        ]


def _cells(key: str, is_filled: Bools, colour: int, label: str) -> Bars:
    """A rectangle for each filled cell of (sizes, rows)."""
    x, y = np.array(np.nonzero(is_filled), dtype=float)
    return Bars(key, x - 0.42, x + 0.42, y - 0.4, y + 0.4, colour=colour, label=label)


def _panel(criterion: _Criterion, sizes: Floats) -> Facet:
    if criterion.best == 0:
        sizes = np.arange(sizes[-1] + 1)
    scores = criterion.scores[sizes.astype(int)]
    marks: list[Mark] = [
        Line("scores", sizes, scores, colour=ColourRole.FIT),
        Points("sizes", sizes, scores, size=4, colour=ColourRole.FIT),
    ]
    title = criterion.label
    if (best := criterion.best) is not None:
        at = np.array([float(best)]), criterion.scores[[best]]
        marks.append(Points("best", *at, size=11, shape="ring"))
        title = _("{criterion}: best at {size}").format(criterion=title, size=best)
    return Facet(title, marks, y=Axis("", *padded(scores, 0.12)))


def _change(names: list[str], before: Bools, after: Bools) -> str:
    """What comes in and what goes out, from one size to the next."""
    added = (f"+ {name}" for name in compress(names, after & ~before))
    removed = (f"− {name}" for name in compress(names, before & ~after))
    return "  ".join([*added, *removed])
