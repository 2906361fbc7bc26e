"""The Statistic view: the bootstrap of any typed statistic of a table's columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import Cell, listing, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.evaluation import learns
from learnscope.engine.data.expressions.parsing import renamed
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.row_notes import dropped_note, dropped_training_note
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_notes import column_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.replicates import Replicates, replicate
from learnscope.engine.evaluation.statistic import (
    Statistic,
    expression_of,
    statistic_of,
    usual_statistic,
)
from learnscope.engine.models.base import check_work
from learnscope.engine.models.linear.coefficients import critical_value
from learnscope.engine.results.dates import DateCell, date_unit, in_unit
from learnscope.engine.results.marks import ColourRole, Line
from learnscope.engine.results.result import Axis, Column, Note, Plot, Result, Table, Value
from learnscope.engine.runtime.progress import Run, shown_by
from learnscope.engine.studies.common.bootstrap_display import BootstrapDisplay
from learnscope.engine.studies.common.scatter import axis_for, jittered
from learnscope.engine.studies.resampling.settings import ResamplingSettings

_LONGEST_LABEL = 70
_TRACE_POINTS = 400


def run(settings: ResamplingSettings, data: TableSource) -> Run:
    statistic = statistic_of(settings.statistic or usual_statistic(data), data)
    cells = len(statistic.numbers) * len(statistic.expression.columns)
    check_work(settings.samples, cells, "samples")
    show = StatisticView(settings, data, statistic, list(_data_notes(data, statistic))).result
    replicates = yield from shown_by(replicate(statistic, settings.samples, settings.seed), show)
    yield partial(show, replicates)


def statistic_correction(text: str, data: TableSource, before: Source) -> dict[str, object]:
    """Follow a renamed column, and start afresh where one is gone."""
    try:
        columns = expression_of(text, before if is_table(before) else data).columns
    except InputError:  # on the same table, the run reports it
        return {} if data.id == before.id else {"statistic": ""}
    names = {name: data.name_now(name, before) for name in columns.values()}
    if not all(names.values()):
        return {"statistic": ""}
    moved = [(old, new) for old, new in names.items() if old.casefold() != new.casefold()]
    return {"statistic": renamed(text, columns, *moved[0])} if moved else {}


@dataclass(frozen=True, eq=False)
class StatisticView:
    """Turns the replicates so far into a result."""

    settings: ResamplingSettings
    data: TableSource
    statistic: Statistic
    data_notes: list[Note]

    def result(self, replicates: Replicates) -> Result:
        settings, statistic = self.settings, self.statistic
        display = BootstrapDisplay(
            replicates, statistic.resampler, settings.seed, settings.shown, settings.level
        )
        histogram = display.histogram(0, shortened(statistic.expression.text, _LONGEST_LABEL))
        histogram = replace(histogram, x=replace(histogram.x, is_date=statistic.is_date))
        values = [
            *display.values(0, self._as_cell),
            Value("statistic", _("Statistic"), statistic.expression.text, headline=False),
            Value("rows_used", _("Rows used"), len(statistic.numbers)),
        ]
        plots = [histogram, self._resample(display), _trace(display, settings.samples)]
        tables = [self._intervals(display), self._resamples(display.shown)]
        notes = [*self._doubts(display.shown), *display.notes(self.data), *self.data_notes]
        return Result(values, plots, tables, notes)

    def _as_cell(self, value: float) -> Cell:
        if not self.statistic.is_date or np.isnan(value):
            return value
        return DateCell.of(float(self._rounded(np.array(value))))

    def _rounded(self, values: Floats) -> Floats:
        """Dates have no more detail than the data."""
        if not self.statistic.is_date:
            return values
        dates = (each.values for each in self.statistic.variables.values() if each.is_date)
        return in_unit(values, min(map(date_unit, dates), default=1))

    def _resample(self, display: BootstrapDisplay) -> Plot:
        """In the plane of two of the statistic's columns, or along its only one."""
        variables = sorted(self.statistic.variables.values(), key=lambda v: v.levels is None)[-2:]
        axes = [axis_for(v.name, v.values, v.levels, v.is_date) for v in variables]
        places = [jittered(v.values, v.levels is not None, k) for k, v in enumerate(variables)]
        if len(variables) == 1:
            return display.times_drawn(self.statistic.numbers, places[0], axes[0])
        return display.rows(self.statistic.numbers, places[0], places[1], axes[0], axes[1])

    def _intervals(self, display: BootstrapDisplay) -> Table:
        """Three of those that R's `boot.ci` gives."""
        shown, (low, high) = display.shown, display.interval
        margin = critical_value(display.level, np.inf) * shown.standard_errors
        centre, twice = shown.estimates - shown.biases, 2 * shown.estimates
        lows = self._rounded(np.concatenate([low, twice - high, centre - margin]))
        highs = self._rounded(np.concatenate([high, twice - low, centre + margin]))
        formulas = [
            _("the middle of the resamples"),
            _("2·estimate − percentiles"),
            _("estimate − bias ± z·SE"),
        ]
        start, is_date = f"{100 * display.level:g} %", self.statistic.is_date
        columns = [
            Column("method", _("Method"), [_("Percentile"), _("Basic"), _("Normal approximation")]),
            Column("formula", _("Worked out as"), formulas),
            Column("low", _("{level} from").format(level=start), lows, is_date=is_date),
            Column("high", _("to"), highs, is_date=is_date),
        ]
        return Table("intervals", _("Bootstrap intervals"), columns, _("Intervals"))

    def _resamples(self, shown: Replicates) -> Table:
        columns = [
            Column("resample", _("Resample"), np.arange(1, len(shown) + 1)),
            Column("value", _("Statistic"), shown.values[:, 0], is_date=self.statistic.is_date),
        ]
        return Table("resamples", _("The value on each resample"), columns, _("Each resample"))

    def _doubts(self, shown: Replicates) -> Iterator[Note]:
        if self.statistic.takes_an_extreme:
            text = _(
                "The bootstrap is unreliable for a minimum or a maximum, "
                "since no resample can go beyond the data."
            )
            yield Note(text, is_warning=True)
        elif not self.settings.shown and shown.standard_errors[0] == 0:
            text = _("Every resample gives the same value, which does not make it certain.")
            yield Note(text, is_warning=True)


def _trace(display: BootstrapDisplay, samples: int) -> Plot:
    """The standard error from the first B resamples, for each B."""
    values = display.replicates.values[:, 0] - display.replicates.estimates[0]
    numbers = np.flatnonzero(~np.isnan(values)) + 1
    size = np.abs(values[numbers - 1]).max(initial=0) or 1
    counts, values = np.arange(1.0, len(numbers) + 1), values[numbers - 1] / size
    squares = np.maximum(np.cumsum(values**2) - np.cumsum(values) ** 2 / counts, 0)
    errors, numbers = size * np.sqrt(squares[1:] / counts[:-1]), numbers[1:]
    count = int(np.count_nonzero(numbers <= len(display.shown)))
    drawn = np.unique(np.geomspace(1, max(count, 1), _TRACE_POINTS).round().astype(int))[:count] - 1
    return Plot(
        "settling",
        _("The standard error as resamples come in"),
        Axis(_("Resamples"), 2, max(samples, 10), log=True),
        Axis(_("Bootstrap SE"), 0, 1.1 * errors.max(initial=0) or 1),
        [Line("error", 1.0 * numbers[drawn], errors[drawn], colour=ColourRole.FIT)],
    )


def _data_notes(data: TableSource, statistic: Statistic) -> Iterator[Note]:
    groups = [data.typed.by_name[data.group]] if data.group else []
    dropped = dropped_note(groups, data.training_rows)
    texts = [*data.without_test_table().preparation_notes]
    texts.append(dropped_training_note(data) if data.group_copies else dropped)
    if gaps := [f"{k} ({v.missing:,})" for k, v in statistic.variables.items() if v.missing]:
        text = _("Each summary leaves out its missing values: {names}.")
        texts.append(text.format(names=listing(gaps)))
    sources = data.preparation.sources(statistic.variables)
    derived = data.preparation.expressions.items()
    if fixed := [name for name, each in derived if name in sources and learns(each.tree)]:
        text = _("Derived columns keep the summaries of all the rows in every resample: {names}.")
        texts.append(text.format(names=listing(fixed)))
    yield from (Note(text, is_warning=True) for text in texts if text)
    yield from column_notes(data, list(statistic.variables.values()))
