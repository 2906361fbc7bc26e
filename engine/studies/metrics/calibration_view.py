"""The Calibration view: the reliability curve, and how the scores are spread."""

from functools import partial

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.calibration import ReliabilityCurve, binary_log_loss, brier_score
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.results.marks import Bars, ColourRole, Line, Mark, Points, segments
from learnscope.engine.results.result import Axis, Column, Plot, Table, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics.binary import BinaryAnalysis


def probability_values(analysis: BinaryAnalysis, headline: bool) -> list[Value]:
    """The Brier score and log loss, which are undefined unless the scores are probabilities."""
    assert analysis.ranking is not None
    brier, log_loss, about = np.nan, np.nan, _("Undefined: these scores are not probabilities.")
    if analysis.cases.has_probabilities:
        brier, log_loss = _losses(analysis.ranking)
        about = _("Of the positive class against the rest. Lower is better.")
    value = partial(Value, help=about, headline=headline)
    return [value("brier", _("Brier score"), brier), value("log_loss", _("Log loss"), log_loss)]


def plots_and_table(analysis: BinaryAnalysis) -> tuple[list[Plot], Table]:
    """The reliability curve and the histogram, with the numbers of their bins."""
    assert analysis.ranking is not None
    curve = ReliabilityCurve.of(analysis.ranking, analysis.settings.bins)
    # Re-weighted or repeated cases are no sample of that size.
    has_intervals = analysis.cases.are_independent and analysis.prevalence is None
    name, x = analysis.positive_and_rest[0], Axis(analysis.score_label, -0.03, 1.03)
    reliability = Plot(
        "calibration",
        _("Calibration: {about}").format(about=analysis.cases.about),
        x,
        Axis(_("Share that are “{name}”").format(name=name), -0.03, 1.03),
        _reliability_marks(curve, has_intervals),
    )
    bars = Bars(
        "bins",
        curve.lower,
        curve.upper,
        0 * curve.cases,
        curve.cases,
        opacity=0.55,
        colour=ColourRole.FIT,
    )
    heights = Axis(_("Cases"), 0, 1.1 * curve.cases.max())
    histogram = Plot("score-bins", _("How many cases each bin holds"), x, heights, [bars])
    return [reliability, histogram], _table(curve, has_intervals)


@cached
def _losses(ranking: ThresholdCounts) -> tuple[float, float]:
    return brier_score(ranking), binary_log_loss(ranking)


def _reliability_marks(curve: ReliabilityCurve, has_intervals: bool) -> list[Mark]:
    x, y, ends = curve.mean_score, curve.observed, np.array([0.0, 1.0])
    marks: list[Mark] = [
        Line("perfect", ends, ends, colour=ColourRole.NOISE, stroke="dashed", label=_("Calibrated"))
    ]
    if has_intervals:
        low, high = curve.intervals
        sticks, label = segments(x, low, x, high), _("95 % interval")
        marks.append(Line("intervals", *sticks, colour=ColourRole.FIT, width=1, label=label))
    return [
        *marks,
        Line("curve", x, y, colour=ColourRole.FIT),
        Points("bins", x, y, size=9, colour=ColourRole.FIT, label=_("Observed share")),
    ]


def _table(curve: ReliabilityCurve, has_intervals: bool) -> Table:
    bins = [f"{low:.3g}–{high:.3g}" for low, high in zip(curve.lower, curve.upper, strict=True)]
    are_whole = not (curve.cases % 1).any()
    columns = [
        Column("bin", _("Bin"), bins),
        Column("cases", _("Cases"), curve.cases.astype(int) if are_whole else curve.cases),
        Column("mean_score", _("Mean score"), curve.mean_score),
        Column("observed", _("Observed share"), curve.observed),
    ]
    if has_intervals:
        low, high = curve.intervals
        columns += [Column("low", "2.5 %", low), Column("high", "97.5 %", high)]
    return Table("calibration", _("Calibration by bin"), columns)
