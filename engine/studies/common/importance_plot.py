"""The plot and the table of permutation importance."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, ColourRole, Line, Mark, Rule, segments
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.studies.common.importance import PermutationImportance

_MOST_DRAWN = 20


def plot_and_table(importance: PermutationImportance) -> tuple[Plot, Table]:
    """Both rank the predictors. The plot shows the first few, and exports the rest as pages."""
    rises = importance.rises
    order = np.argsort(-rises.mean(axis=1), kind="stable")
    names = [importance.predictors[place].name for place in order]
    means, spreads = rises[order].mean(axis=1), rises[order].std(axis=1, ddof=1)
    # Rises that cancel leave a rounding error, which would read as a finding.
    means[np.abs(means) < 1e-12 * spreads] = 0
    measure = _("Rise in error rate") if importance.of_classes else _("Rise in MSE")
    columns = [
        Column("predictor", _("Predictor"), names),
        Column("importance", measure, means),
        Column("sd", _("SD"), spreads),
    ]
    table = Table("importance", _("Over {count} shuffles").format(count=rises.shape[1]), columns)
    title = _("Permutation importance, on {rows}").format(rows=importance.about)
    x = Axis(measure, *padded([*(means - spreads), *(means + spreads), 0]))

    def page(start: int) -> Plot:
        part = slice(start, start + _MOST_DRAWN)
        captions, count = [], len(names[part])
        if count < len(names):
            text = _("Ranks {first} to {last} of {count:,} predictors; the table has all.")
            captions.append(text.format(first=start + 1, last=start + count, count=len(names)))
        if (used := importance.rows_used) < importance.rows:
            captions.append(_("Measured on {count:,} of those rows.").format(count=used))
        if len(names) < len(importance.predictors):
            text = _("So far {done:,} of {count:,} predictors.")
            captions.append(text.format(done=len(names), count=len(importance.predictors)))
        key = f"importance-{start // _MOST_DRAWN + 1}" if start else "importance"
        marks = _bars(means[part], spreads[part])
        y = _ranks(names[part])
        return Plot(key, title, x, y, marks, caption=" ".join(captions), numbers=table)

    starts = range(0, len(names), _MOST_DRAWN)
    return replace(page(0), pages=lambda: list(map(page, starts))), table


def _bars(means: Floats, spreads: Floats) -> list[Mark]:
    places = np.arange(float(len(means)))
    left, right = np.minimum(means, 0), np.maximum(means, 0)
    whiskers = segments(means - spreads, places, means + spreads, places)
    return [
        Bars(
            "means",
            left,
            right,
            places - 0.35,
            places + 0.35,
            colour=ColourRole.FIT,
            opacity=0.75,
            label=_("Mean"),
        ),
        Line("spreads", *whiskers, width=1.5, label=_("± 1 SD")),
        Rule("zero", "x", 0, colour=ColourRole.NOISE),
    ]


def _ranks(names: list[str]) -> Axis:
    spare = max(5 - len(names), 0) / 2
    ticks = tuple((float(place), name) for place, name in enumerate(names))
    return Axis("", -0.6 - spare, len(names) - 0.4 + spare, flipped=True, ticks=ticks)
