"""What every view of the bootstrap shows: a histogram, one resample's rows, values and notes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.formatting import Cell, format_number, listing, plain
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.replicates import (
    MOST_FAILED,
    Failure,
    Replicates,
    Resampler,
    fewest_resamples,
)
from learnscope.engine.results.marks import (
    Band,
    Bars,
    ColourRole,
    Line,
    Mark,
    Points,
    Rule,
    quartiles,
)
from learnscope.engine.results.result import Axis, Note, Plot, Value, padded
from learnscope.engine.studies.common.scatter import drawn_rows, point_size, sample_caption

_MOST_BINS = 40
_FENCE = 5  # interquartile ranges beyond the interval, past which a value is not drawn
_FEW_UNITS = 20
_CAUSES = {
    Failure.UNDEFINED: N_("the statistic is undefined"),
    Failure.UNDETERMINED: N_("a level is absent, or too few rows differ"),
    Failure.SEPARATION: N_("separation leaves no finite estimate"),
    Failure.NO_CONVERGENCE: N_("the fit does not converge"),
    Failure.REFUSED: N_("the model cannot be fitted"),
}


@dataclass(frozen=True, eq=False)
class BootstrapDisplay:
    """The first `step` resamples, or all with 0. Axes suit all, so they hold still in a replay."""

    replicates: Replicates
    resampler: Resampler
    seed: int
    step: int
    level: float

    @cached_property
    def shown(self) -> Replicates:
        return self.replicates.first(self.step)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        return self.shown.percentile_interval(self.level)

    @property
    def interval_label(self) -> str:
        return _("{level:g} % interval").format(level=100 * self.level)

    @cached_property
    def draws(self) -> Ints:
        """How often the last resample on show has each row."""
        count = len(self.shown)
        return self.resampler.draws(self.seed, slice(count - 1, count))[0]

    def values(self, place: int, as_cell: Callable[[float], Cell] = float) -> list[Value]:
        """Of the quantity at this place. `as_cell` can show the estimate and its ends as dates."""
        shown, (low, high) = self.shown, (plain(as_cell(end[place])) for end in self.interval)
        estimate = as_cell(shown.estimates[place])
        error, label = shown.standard_errors[place], self.interval_label
        too_few = _("It needs {count:,} resamples that give a value.")
        about_error = _("The standard deviation of the resamples’ values.")
        about_ends = _("Percentiles of the resamples’ values.")
        if shown.fails_too_often[place]:
            about_error = about_ends = _("Too many resamples failed.")
        elif low is None:
            about_ends = too_few.format(count=fewest_resamples(self.level))
            about_error = too_few.format(count=2) if np.isnan(error) else about_error
        failed = len(shown) - int(shown.counts[place])
        return [
            Value("estimate", _("Estimate"), estimate, help=_("From all the rows.")),
            Value("standard_error", _("Bootstrap SE"), error, help=about_error),
            Value("interval", label, interval_text(low, high), help=about_ends),
            Value("low", _("{interval} from").format(interval=label), low, headline=False),
            Value("high", _("{interval} to").format(interval=label), high, headline=False),
            Value(
                "bias",
                _("Bias"),
                shown.biases[place],
                help=_("The mean of the resamples’ values, less the estimate."),
            ),
            Value("resamples", _("Resamples"), len(shown)),
            Value("failed", _("Failed"), failed, headline=bool(failed)),
        ]

    def histogram(self, place: int, name: str, formula_error: float = math.nan) -> Plot:
        """With the normal curve that a formula's standard error implies, if there is one."""
        estimate, values = self.replicates.estimates[place], self.shown.values[:, place]
        whole, values = _finite(self.replicates.values[:, place]), _finite(values)
        edges = _edges(whole, estimate, self.level)
        counts, width = np.histogram(values, edges)[0].astype(float), edges[1] - edges[0]
        span = padded(np.append(edges, estimate + formula_error * np.array([-3, 3])), 0.02)
        # Early in a replay, a few resamples would vanish under an axis that suits them all.
        top = max(counts.max(), np.histogram(whole, edges)[0].max() / (1 + 3 * bool(self.step)), 1)
        marks: list[Mark] = [
            Bars(
                "resamples",
                edges[:-1] + 0.04 * width,
                edges[1:] - 0.04 * width,
                0 * counts,
                counts,
                colour=ColourRole.FIT,
                opacity=0.75,
            )
        ]
        if formula_error > 0:
            x = np.linspace(*span, 200)
            density = np.exp(-0.5 * ((x - estimate) / formula_error) ** 2) / math.sqrt(2 * math.pi)
            y = len(values) * width * density / formula_error
            top = max(top, min(y.max(), 2 * top))
            marks.append(Line("formula", x, y, colour=ColourRole.TEST, label=_("By formula")))
        if np.isfinite(ends := np.array(self.interval)[:, place]).all():
            band = Band("interval", ends, np.zeros(2), np.full(2, 1.1 * top))
            marks.insert(
                0, replace(band, colour=ColourRole.FIT, opacity=0.12, label=self.interval_label)
            )
        if np.isfinite(estimate):
            marks.append(Rule("estimate", "x", estimate, width=2, label=_("Estimate")))
        if self.step and np.isfinite(latest := self.shown.values[-1, place]):
            marks.append(
                Rule(
                    "latest",
                    "x",
                    latest,
                    width=2,
                    colour=ColourRole.ACCENT,
                    label=self.latest_label,
                )
            )
        beyond = len(values) - int(counts.sum())
        return Plot(
            "bootstrap",
            _("The bootstrap distribution"),
            Axis(name, *span),
            Axis(_("Resamples"), 0, 1.1 * top, whole=True),
            marks,
            caption=_("Too far out to draw: {count:,}.").format(count=beyond) if beyond else "",
        )

    def rows(self, numbers: Ints, x: Floats, y: Floats, x_axis: Axis, y_axis: Axis) -> Plot:
        """The last resample among the table's rows `numbers`, each as large as it is frequent."""
        known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        rows = known[drawn_rows(x[known], y[known], most=1_000)]
        inside, outside = rows[self.draws[rows] > 0], rows[self.draws[rows] == 0]
        size = point_size(3 * len(rows)) - 1
        marks = [
            Points(
                "left out",
                x[outside],
                y[outside],
                size=size,
                shape="ring",
                colour=ColourRole.NOISE,
                rows=numbers[outside] + 1,
                label=_("Left out"),
            ),
            Points(
                "drawn",
                x[inside],
                y[inside],
                size=size,
                scales=self.draws[inside].astype(float),
                colour=ColourRole.FIT,
                opacity=0.6,
                rows=numbers[inside] + 1,
                label=_("Drawn"),
            ),
        ]
        captions = _("A larger point was drawn more often."), sample_caption(len(rows), len(known))
        return Plot(
            "resample", self.latest_label, x_axis, y_axis, marks, caption=" ".join(captions).strip()
        )

    def times_drawn(self, numbers: Ints, x: Floats, x_axis: Axis) -> Plot:
        """How often the last resample has each of the table's rows `numbers`, against x."""
        y_axis = Axis(_("Times drawn"), -0.4, max(self.draws.max(), 6) + 0.4, whole=True)
        return self.rows(numbers, x, self.draws.astype(float), x_axis, y_axis)

    def notes(self, data: TableSource, names: Sequence[str] = ()) -> list[Note]:
        """On failed resamples, and on what was resampled. `names` are those of the quantities."""
        notes, units = [*self._failure_notes(names)], self.resampler.units
        if data.time:
            text = _(
                "Resampling ignores the time. If rows close in time are alike, "
                "the standard errors are too small."
            )
            notes.append(Note(text, is_warning=True))
        if self.resampler.groups is not None:
            text = _("Each resample draws {count:,} whole groups, and not single rows.")
            notes.append(Note(text.format(count=units)))
        if units < _FEW_UNITS:
            text = _("With only {count} to draw from, the bootstrap’s intervals tend to be narrow.")
            notes.append(Note(text.format(count=units)))
        return notes

    @property
    def latest_label(self) -> str:
        return _("Resample {number:,}").format(number=len(self.shown))

    def _failure_notes(self, names: Sequence[str]) -> list[Note]:
        is_lost = np.isnan(self.shown.values) & ~np.isnan(self.shown.estimates)
        if not (has_failed := is_lost.any(axis=1)).any():
            return []
        causes = np.maximum(self.shown.failures[has_failed], Failure.UNDEFINED)
        counts = zip(*np.unique(causes, return_counts=True), strict=True)
        text = _(
            "{count:,} of {total:,} resamples failed: {causes}. They are left out, "
            "so the uncertainty may be larger than shown."
        ).format(
            count=len(causes),
            total=len(self.shown),
            causes="; ".join(f"{_(_CAUSES[Failure(k)])} ({count:,})" for k, count in counts),
        )
        if affected := list(compress(names, np.count_nonzero(is_lost, axis=0))):
            text += " " + _("Affected: {names}.").format(names=listing(affected, 4))
        if (self.shown.fails_too_often & is_lost.any(axis=0)).any():
            limit = _("Where over {share:g} % fail, no standard error or interval is given.")
            text += " " + limit.format(share=100 * MOST_FAILED)
        return [Note(text, is_warning=True)]


def interval_text(low: Cell, high: Cell) -> str:
    texts = format_number(low), format_number(high)
    return texts[0] if format_number(None) in texts else _("{} to {}").format(*texts)


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _edges(values: Floats, estimate: float, level: float) -> Floats:
    """Even bins for all but the wildest values."""
    if len(values):
        first, _median, third = quartiles(values[None])[0]
        tail, reach = min(1 - level, 0.05) / 2, _FENCE * (third - first) or math.inf
        low, high = np.quantile(values, [tail, 1 - tail])
        values = values[(values >= low - reach) & (values <= high + reach)]
    low, high = padded(np.append(values, estimate), 0)
    width = (high - low) / np.clip(round(math.sqrt(len(values))), 15, _MOST_BINS)
    # A share or a median moves in steps. Each bin must hold equally many, or the bars form a comb.
    steps = np.diff(np.sort(values))
    steps = steps[steps > 1e-6 * width]
    step = steps.min(initial=math.inf)
    if len(values) > 2 * len(steps) and width / 10 < step < 10 * width:
        width, low = step * max(round(width / step), 1), low - step / 2
    else:
        low -= width / 2
    return low + width * np.arange(math.floor((high - low) / width) + 2)
