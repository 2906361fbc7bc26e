"""The least-squares line of one predictor, worked out from its sums."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Quotient
from learnscope.engine.results.result import Plot
from learnscope.engine.studies.common.worked import WorkedLine, signed, worked_plot


def plot(x: Floats, y: Floats, own: Floats | None) -> Plot:
    """The least-squares line from its sums, and its RSS beside that of the user's line."""
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    intercept, rss = y.mean() - slope * x.mean(), float(np.sum((dy - slope * dx) ** 2))
    sums = Quotient(signed(dx @ dy), signed(dx @ dx))
    means = f"{signed(y.mean())} − {_factor(slope)}·{_factor(x.mean())}"
    lines = [
        WorkedLine("β₁", [Quotient("Σ(x − x̄)(y − ȳ)", "Σ(x − x̄)²"), sums], slope),
        WorkedLine("β₀", ["ȳ − β₁x̄", means], intercept),
        WorkedLine(_("RSS"), ["Σ(y − β₀ − β₁x)²"], rss),
    ]
    if own is not None:
        formula = f"Σ(y − {_factor(own[0])} − {_factor(own[1])}·x)²"
        own_rss = float(np.sum((y - own[0] - own[1] * x) ** 2))
        lines.append(WorkedLine(_("Your RSS"), [formula], own_rss, ColourRole.BIAS))
    return worked_plot("working", _("Least squares, worked out"), lines, least_lines=4)


def _factor(value: float) -> str:
    return f"({signed(value)})" if value < 0 else signed(value)
