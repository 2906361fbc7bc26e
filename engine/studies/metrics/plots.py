"""The plots of scores, and of numeric errors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.roc import ThresholdCounts, macro_roc
from learnscope.engine.results.marks import Bars, ColourRole, Line, Mark, Points, Rule, segments
from learnscope.engine.results.result import Axis, Drag, Plot, Press, drag_decimals, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.common.scatter import drawn_rows, point_size, sample_caption
from learnscope.engine.studies.metrics.cases import NumericCases, are_probabilities

_BINS = 40
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class ScorePlots:
    """The score distributions, ROC curve and precision–recall curve, each with the threshold.

    `classes` are the positive and the negative one, and `least_cost` is a step of the `ranking`,
    if one may be suggested. A threshold `of_model` stays between 0 and 1.
    """

    ranking: ThresholdCounts
    classes: Sequence[str]
    threshold: float
    least_cost: int | None
    score_label: str
    of_model: bool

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
        if self.least_cost is not None:
            least = self.ranking.threshold_for(self.least_cost)
            marks += [
                Rule("cheapest", "x", least, stroke="dashed", width=1.5, label=_("Least cost"))
            ]
        marks += [
            Rule(
                "threshold",
                "x",
                self.threshold,
                colour=ColourRole.ACCENT,
                width=2.5,
                label=_("Threshold"),
            ),
        ]
        decimals = drag_decimals(edges[-1] - edges[0])
        low, high = (0, 1) if self.of_model else (-np.inf, np.inf)
        return Plot(
            "scores",
            _("Scores at or above the threshold are called “{name}”").format(name=self.classes[0]),
            Axis(self.score_label, *padded(edges, 0.02)),
            Axis(_("Share of the class"), 0, 1.1 * shares.max()),
            marks,
            grab=lambda press: lambda to: {"threshold": min(max(round(to.x, decimals), low), high)},
        )

    def roc(self) -> Plot:
        title = _("ROC curve of “{name}”, AUC = {auc:.3f}")
        title = title.format(name=self.classes[0], auc=self.ranking.auc)
        names = _("1 − specificity"), _("Sensitivity")
        return self._curve("roc", title, names, self.ranking.roc_at, _diagonal())

    def precision_recall(self) -> Plot:
        ranking = self.ranking
        base = float(ranking.precision[-1])
        chance = Rule(
            "chance", "y", base, colour=ColourRole.NOISE, stroke="dashed", label=_("Chance")
        )
        title = _("Precision and recall of “{name}”, average precision = {value:.3f}")
        title = title.format(name=self.classes[0], value=ranking.average_precision)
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
        x, y = (x, y) if key == "roc" else _stairs(x, y)
        now = place(np.array([self.ranking.step_at(self.threshold)]))
        marks = [chance, Line("curve", x, y, colour=ColourRole.FIT)]
        if self.least_cost is not None:
            x, y = place(np.array([self.least_cost]))
            marks += [Points("cheapest", x, y, size=13, shape="ring", label=_("Least cost"))]
        marks += [
            Points(
                "threshold", now[0], now[1], size=10, colour=ColourRole.ACCENT, label=_("Threshold")
            ),
        ]

        def drag(to: Press) -> Changes:
            gaps = np.hypot((vertices[0] - to.x) / to.reach_x, (vertices[1] - to.y) / to.reach_y)
            ranking = self.ranking
            threshold_for = ranking.round_threshold_for if self.of_model else ranking.threshold_for
            return {"threshold": threshold_for(int(steps[gaps.argmin()]))}

        return Plot(key, title, *_unit_axes(*names), marks, grab=lambda press: drag)


def curves_by_class(classes: Sequence[str], rankings: Sequence[ThresholdCounts]) -> list[Plot]:
    """The ROC and precision–recall curves of each class that has them, against the rest."""
    drawn = {k: each for k, each in enumerate(rankings) if each.has_both_classes}

    def lines(points: Callable[[ThresholdCounts], Iterable[Floats]]) -> list[Mark]:
        names = classes if len(classes) <= _MOST_NAMED else [""] * len(classes)
        return [
            Line(f"class {k}", *points(each), colour=k, width=1.5, label=names[k])
            for k, each in drawn.items()
        ]

    mean = Line("macro", *macro_roc([*drawn.values()]), width=2.5, label=_("Macro average"))
    roc = [_diagonal(), *lines(lambda each: each.roc_at(each.vertices)), mean]
    stairs = lines(lambda each: _stairs(*each.precision_recall_at(each.vertices)))
    return [
        Plot(
            "roc-by-class",
            _("ROC curves of each class against the rest"),
            *_unit_axes(_("1 − specificity"), _("Sensitivity")),
            roc,
        ),
        Plot(
            "precision-recall-by-class",
            _("Precision and recall of each class against the rest"),
            *_unit_axes(_("Recall"), _("Precision")),
            stairs,
        ),
    ]


def _unit_axes(x: str, y: str) -> tuple[Axis, Axis]:
    return Axis(x, -0.03, 1.04), Axis(y, -0.03, 1.04)


def _diagonal() -> Line:
    ends = np.array([0.0, 1.0])
    return Line(
        "chance", ends, ends, colour=ColourRole.NOISE, width=1, stroke="dashed", label=_("Chance")
    )


def _stairs(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Precision does not change in a straight line between steps."""
    return np.repeat(x, 2)[:-1], np.repeat(y, 2)[1:]


@cached
def _histograms(ranking: ThresholdCounts) -> tuple[Floats, Floats]:
    scores = ranking.thresholds[1:]
    limits = (0.0, 1.0) if are_probabilities(scores[-1], scores[0]) else padded(scores[[0, -1]], 0)
    edges = np.linspace(*limits, _BINS + 1)
    shares = [
        np.histogram(scores, edges, weights=np.diff(c) / c[-1])[0] for c in (ranking.tp, ranking.fp)
    ]
    return edges, np.array(shares)


def predicted_against_actual(
    cases: NumericCases, predicted: Floats, moved: Sequence[Sequence[float]]
) -> Plot:
    """`predicted` includes the `moved` points, which do not shift the axes."""
    rows = drawn_rows(cases.actual, cases.predicted)
    x, y, numbers = cases.actual[rows], predicted[rows], cases.numbers[rows]
    low, high = padded(np.concatenate([x, cases.predicted[rows]]), 0.3 if len(rows) < 100 else 0.05)
    ends = np.array([low, high])
    marks: list[Mark] = [Line("equal", ends, ends, stroke="dashed", width=1.5, label=_("Perfect"))]
    if len(rows) <= 500:
        sticks = segments(x, x, x, y)
        marks.append(Line("errors", *sticks, colour=ColourRole.TEST, width=1, label=_("Error")))
    size = point_size(len(rows)) + 1
    named = numbers if cases.are_rows else None
    marks.append(Points("rows", x, y, size=size, colour=ColourRole.FIT, rows=named))

    def grab(press: Press) -> Drag | None:
        if (nearest := press.nearest(np.column_stack([x, y]))) is None:
            return None
        number, decimals = int(numbers[nearest]), drag_decimals(high - low)
        others = [pair for pair in moved if pair[0] != number]
        return lambda to: {"moved": [*others, (number, round(to.y, decimals))]}

    return Plot(
        "predicted",
        _("Predicted against actual: {about}").format(about=cases.about),
        Axis(_("Actual y"), *padded(x)),
        Axis(_("Predicted ŷ"), min(low, padded(y)[0]), max(high, padded(y)[1])),
        marks,
        caption=sample_caption(len(rows), len(predicted)),
        hint=_("Drag a point to change its prediction."),
        grab=grab,
    )


def losses(errors: Floats) -> Plot:
    """Each row's share of the total absolute and squared loss, against its error."""
    reach = 1.1 * float(np.abs(errors).max()) or 1.0
    line, drawn = np.linspace(-reach, reach, 101), errors[drawn_rows(errors)]
    marks: list[Mark] = []
    top = 0.0
    for power, ink, label in [
        (1, ColourRole.VARIANCE, _("Absolute loss")),
        (2, ColourRole.BIAS, _("Squared loss")),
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
