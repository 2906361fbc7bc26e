"""The plots of scores, and of numeric errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.cache import cached
from engine.evaluation.ranking import Ranking
from engine.i18n import _
from engine.marks import Bars, Ink, Line, Mark, Points, Rule, segments
from engine.results import Axis, Drag, Plot, Press, drag_decimals, padded
from engine.settings import Changes
from engine.studies.metrics.evidence import Numeric
from engine.studies.scatter import drawn_rows, point_size, sample_caption

_BINS = 40


@dataclass(frozen=True, eq=False)
class ScorePlots:
    """Three pictures of one threshold. `classes` are the positive and the negative one."""

    ranking: Ranking
    classes: Sequence[str]
    threshold: float
    cheapest: int

    def distributions(self) -> Plot:
        edges, shares = _histograms(self.ranking)
        marks: list[Mark] = [
            Bars(
                f"class {k}",
                edges[:-1],
                edges[1:],
                0 * share,
                share,
                colour=1 - k,
                opacity=0.55,
                label=name,
            )
            for k, (name, share) in enumerate(zip(self.classes, shares, strict=True))
        ]
        least = self.ranking.threshold_for(self.cheapest)
        marks += [
            Rule("cheapest", "x", least, stroke="dashed", width=1.5, label=_("Least cost")),
            Rule(
                "threshold", "x", self.threshold, colour=Ink.ACCENT, width=2.5, label=_("Threshold")
            ),
        ]
        decimals = drag_decimals(edges[-1] - edges[0])
        return Plot(
            "scores",
            _("Scores at or above the threshold are called positive"),
            Axis(_("Score"), *padded(edges, 0.02)),
            Axis(_("Share of the class"), 0, 1.1 * shares.max()),
            marks,
            grab=lambda press: lambda to: {"threshold": round(to.x, decimals)},
        )

    def roc(self) -> Plot:
        ranking, ends = self.ranking, np.array([0.0, 1.0])
        chance = Line(
            "chance", ends, ends, colour=Ink.NOISE, width=1, stroke="dashed", label=_("Chance")
        )
        title = _("ROC curve, AUC = {auc:.3f}").format(auc=ranking.auc)

        names = _("1 − specificity"), _("Sensitivity")
        return self._curve("roc", title, names, ranking.roc_at, chance)

    def precision_recall(self) -> Plot:
        ranking = self.ranking
        base = float(ranking.precision[-1])
        chance = Rule("chance", "y", base, colour=Ink.NOISE, stroke="dashed", label=_("Chance"))
        title = _("Precision and recall, average precision = {value:.3f}")

        title = title.format(value=ranking.average_precision)
        names = _("Recall"), _("Precision")
        return self._curve("precision-recall", title, names, ranking.precision_recall_at, chance)

    def _curve(
        self,
        key: str,
        title: str,
        names: tuple[str, str],
        place: Callable[[Ints], Floats],
        chance: Mark,
    ) -> Plot:
        steps = self.ranking.vertices
        x, y = vertices = place(steps)
        if key != "roc":
            # Precision does not change in a straight line between steps, so it is drawn as stairs.
            x, y = np.repeat(x, 2)[:-1], np.repeat(y, 2)[1:]
        now, least = (
            place(np.array([s])) for s in (self.ranking.step_at(self.threshold), self.cheapest)
        )
        marks = [
            chance,
            Line("curve", x, y, colour=Ink.FIT),
            Points("cheapest", least[0], least[1], size=13, shape="ring", label=_("Least cost")),
            Points("threshold", now[0], now[1], size=10, colour=Ink.ACCENT, label=_("Threshold")),
        ]

        def drag(to: Press) -> Changes:
            gaps = np.hypot((vertices[0] - to.x) / to.reach_x, (vertices[1] - to.y) / to.reach_y)
            return {"threshold": self.ranking.threshold_for(int(steps[gaps.argmin()]))}

        x_axis, y_axis = (Axis(name, -0.03, 1.04) for name in names)
        return Plot(key, title, x_axis, y_axis, marks, grab=lambda press: drag)


@cached
def _histograms(ranking: Ranking) -> tuple[Floats, Floats]:
    scores = ranking.thresholds[1:]
    limits = (0.0, 1.0) if are_probabilities(scores[-1], scores[0]) else padded(scores[[0, -1]], 0)
    edges = np.linspace(*limits, _BINS + 1)
    shares = [
        np.histogram(scores, edges, weights=np.diff(c) / c[-1])[0] for c in (ranking.tp, ranking.fp)
    ]
    return edges, np.array(shares)


def are_probabilities(lowest: float, highest: float) -> bool:
    return bool(lowest >= 0 and highest <= 1)


def predicted_against_actual(
    evidence: Numeric, predicted: Floats, moved: Sequence[Sequence[float]]
) -> Plot:
    """`predicted` has the moved points, which leave the axes where the evidence puts them."""
    rows = drawn_rows(evidence.actual, evidence.predicted)
    x, y, numbers = evidence.actual[rows], predicted[rows], evidence.numbers[rows]
    low, high = padded(
        np.concatenate([x, evidence.predicted[rows]]), 0.3 if len(rows) < 100 else 0.05
    )
    ends = np.array([low, high])
    marks: list[Mark] = [Line("equal", ends, ends, stroke="dashed", width=1.5, label=_("Perfect"))]
    if len(rows) <= 500:
        sticks = segments(x, x, x, y)
        marks.append(Line("errors", *sticks, colour=Ink.TEST, width=1, label=_("Error")))
    size = point_size(len(rows)) + 1
    marks.append(
        Points("rows", x, y, size=size, colour=Ink.FIT, rows=numbers, label=_("Drag a point"))
    )

    def grab(press: Press) -> Drag | None:
        if (nearest := press.nearest(np.column_stack([x, y]))) is None:
            return None
        number, decimals = int(numbers[nearest]), drag_decimals(high - low)
        others = [pair for pair in moved if pair[0] != number]
        return lambda to: {"moved": [*others, (number, round(to.y, decimals))]}

    return Plot(
        "predicted",
        _("Predicted against actual: {about}").format(about=evidence.about),
        Axis(_("Actual y"), *padded(x)),
        Axis(_("Predicted ŷ"), min(low, padded(y)[0]), max(high, padded(y)[1])),
        marks,
        caption=sample_caption(len(rows), len(predicted)),
        grab=grab,
    )


def losses(errors: Floats) -> Plot:
    """Each row's share of the total loss, which squaring hands to the largest errors."""
    reach = 1.1 * float(np.abs(errors).max()) or 1.0
    line, drawn = np.linspace(-reach, reach, 101), errors[drawn_rows(errors)]
    marks: list[Mark] = []
    top = 0.0
    for power, ink, label in [
        (1, Ink.VARIANCE, _("Absolute loss")),
        (2, Ink.BIAS, _("Squared loss")),
    ]:
        total = float(np.sum(np.abs(errors) ** power)) or 1.0
        marks.append(Line(label, line, np.abs(line) ** power / total, colour=ink, label=label))
        marks.append(
            Points(
                label,
                drawn,
                np.abs(drawn) ** power / total,
                colour=ink,
                size=point_size(len(drawn)),
            )
        )
        top = max(top, reach**power / total)
    y = Axis(_("Share of the total"), -0.02 * top, top)
    return Plot(
        "losses",
        _("What each row adds to the loss"),
        Axis(_("Error y − ŷ"), -reach, reach),
        y,
        marks,
    )
