"""The ROC curve, worked out: the counts and the rates at every threshold."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.results.marks import ColourRole, Points, Quotient
from learnscope.engine.results.result import Column, Plot, Table
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.worked import WorkedLine, signed, worked_plot
from learnscope.engine.studies.metrics.formulas import count_text
from learnscope.engine.studies.metrics.plots import ScorePlots

_MOST_MARKED = 60


def plots_and_table(curves: ScorePlots) -> tuple[list[Plot], Table]:
    """The row of the current threshold is marked, and its rates are worked out."""
    ranking, step = curves.ranking, curves.ranking.step_at(curves.threshold)
    roc = curves.roc()
    marks = [*roc.marks]
    if len(ranking.tp) <= _MOST_MARKED:
        x, y = ranking.roc_at(ranking.vertices)
        marks.insert(2, Points("steps", x, y, size=5, colour=ColourRole.FIT))
    roc = replace(
        roc,
        x=replace(roc.x, label=_("FPR, or 1 − specificity")),
        y=replace(roc.y, label=_("TPR, or sensitivity")),
        marks=marks,
    )
    title = _("Scores at or above the threshold are called “{name}”").format(name=curves.classes[0])
    columns = [replace(column, best=(step,)) for column in _columns(ranking)]
    return [roc, _rates(curves, step)], Table("thresholds", title, columns, default_row=step)


@cached
def _columns(ranking: ThresholdCounts) -> list[Column]:
    tp, fp = ranking.tp, ranking.fp
    tpr, fpr = tp / tp[-1], fp / fp[-1]
    areas = np.append(0, np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)
    counts = {"TP": tp, "FP": fp, "TN": fp[-1] - fp, "FN": tp[-1] - tp}
    digits = 3 if len(tp) <= _MOST_MARKED else 6
    tied = _("Each distinct score in turn. Tied scores enter together.")
    trapezoid = _("The area under the curve since the row above. These add up to the AUC.")
    return [
        Column("threshold", _("Threshold"), ranking.thresholds, digits, undefined="∞", help=tied),
        *(Column(name.lower(), name, _whole_if_all_are(each)) for name, each in counts.items()),
        Column("tpr", "TPR", tpr, help="TP / (TP + FN)"),
        Column("fpr", "FPR", fpr, help="FP / (FP + TN)"),
        Column("area", _("Area"), areas, help=trapezoid),
    ]


def _whole_if_all_are(counts: Floats) -> Floats | Ints:
    """Counts are fractional at a prevalence other than the observed one."""
    return counts if (counts % 1).any() else counts.astype(np.int64)


def _rates(curves: ScorePlots, step: int) -> Plot:
    tp, fn, fp, tn = curves.ranking.confusion(step).outcomes
    lines = [_rate("TP", "FN", tp, fn), _rate("FP", "TN", fp, tn)]
    title = _("The point at the threshold {value}").format(value=signed(curves.threshold))
    return worked_plot("rates", title, lines, least_lines=3)


def _rate(name: str, other_name: str, count: float, other: float) -> WorkedLine:
    filled = Quotient(count_text(count), f"{count_text(count)} + {count_text(other)}")
    steps = [Quotient(name, f"{name} + {other_name}"), filled]
    return WorkedLine(f"{name}R", steps, count / (count + other))
