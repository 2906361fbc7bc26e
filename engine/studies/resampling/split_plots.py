"""Plots of the splits: which rows train and which test, and each split's score."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.holdout import group_codes
from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.results.marks import (
    Band,
    Bars,
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    Rule,
    Stroke,
)
from learnscope.engine.results.result import Axis, Grab, Plot, Press, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.path_plots import focus_rule
from learnscope.engine.studies.common.scatter import drawn_rows

MOST_SPLITS = 12
_MOST_ROWS = 200
_MOST_GROUPS = 40
_UNUSED = -1


@cached
def first_splits(data: ResamplingData, scheme: ResamplingScheme) -> list[Split]:
    """The splits that the diagram shows."""
    return list(islice(scheme.splits(data.rows), MOST_SPLITS))


@cached
def _diagram(data: ResamplingData, scheme: ResamplingScheme, classes: tuple[str, ...]) -> Plot:
    splits = first_splits(data, scheme)
    rows, name = _shown_rows(data.rows, scheme)
    width = len(rows)
    shown = np.array(
        [np.where(s.is_test, 0, np.where(s.draws, s.draws, _UNUSED))[rows] for s in splits]
    )
    marks: list[Mark] = [
        _runs(
            "train",
            shown,
            1,
            ColourRole.TRAIN,
            0.3,
            _("Drawn once") if scheme.is_bootstrap else _("Training"),
        )
    ]
    if scheme.is_bootstrap:
        marks += [
            _runs("twice", shown, 2, ColourRole.TRAIN, 0.6, _("Twice")),
            _runs("more", np.minimum(shown, 3), 3, ColourRole.TRAIN, 1, _("Three or more")),
        ]
    marks.append(
        _runs(
            "test",
            shown,
            0,
            ColourRole.TEST,
            0.9,
            _("Left out") if scheme.is_bootstrap else _("Test"),
        )
    )
    if (shown == _UNUSED).any():
        marks.append(_runs("unused", shown, _UNUSED, ColourRole.DATA, 0.12, _("Unused")))
    if data.rows.groups is not None and not scheme.follows_time(data.rows):
        marks.append(_group_edges(data.rows.groups[rows], len(splits)))
    caption, left, right = "", 1.03 * width, 1.18 * width
    if scheme.is_bootstrap:
        marks += [
            Label(f"out {k}", left, k, f"{split.is_test.mean():.1%}", (0, 0.5))
            for k, split in enumerate(splits, 1)
        ]
        caption = _("On the right, the share left out, which tends to 36.8%.")
    elif classes:
        counts = np.array(
            [np.bincount(data.rows.y[split.test], minlength=len(classes)) for split in splits]
        )
        running = np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0)))
        edges = left + (right - left) * running.T / counts.sum(axis=1)
        y = np.arange(1.0, len(splits) + 1)
        marks += [
            Bars(f"class {k}", edges[k], edges[k + 1], y - 0.3, y + 0.3, colour=k, label=name)
            for k, name in enumerate(classes)
        ]
        caption = _("On the right, the classes among each split’s test rows.")
    total = scheme.count(len(data))
    title = (
        _("The rows of each split")
        if total == len(splits)
        else _("The first {count} of {total:,} splits")
    )
    spare = max(5 - len(splits), 0) / 2
    x = Axis(
        name,
        -0.01 * width,
        (1.19 if classes or scheme.is_bootstrap else 1.01) * width,
        ticks=((0, ""),),
    )
    y_axis = Axis(
        _("Split"),
        0.4 - spare,
        len(splits) + 0.6 + spare,
        flipped=True,
        ticks=tuple((k, str(k)) for k in range(1, len(splits) + 1)),
    )
    grab = _picks_split(len(splits), lambda press: press.y)
    return Plot(
        "splits",
        title.format(count=len(splits), total=total),
        x,
        y_axis,
        marks,
        caption=caption,
        hint=_("Click a split to see its fit."),
        grab=grab,
    )


def _shown_rows(rows: Rows, scheme: ResamplingScheme) -> tuple[Ints, str]:
    """The rows along the diagram, and the name of that axis."""
    order, name = np.arange(len(rows)), _("Rows, in the order of the data")
    if scheme.follows_time(rows):
        if rows.times is not None:
            order, name = np.argsort(rows.times, kind="stable"), _("Rows, in the order of time")
    elif rows.groups is not None:
        groups = group_codes(rows.groups)
        order = np.flatnonzero(groups < _MOST_GROUPS)
        order, name = order[np.argsort(groups[order], kind="stable")], _("Rows, group by group")
        if len(order) < len(rows):
            name = _("The first {count} of the {groups:,} groups")
            name = name.format(count=_MOST_GROUPS, groups=groups.max() + 1)
    elif len(rows) > _MOST_ROWS:
        name = _("The first {count} of the {rows:,} rows").format(count=_MOST_ROWS, rows=len(rows))
        order = order[:_MOST_ROWS]
    return order[
        np.linspace(0, len(order) - 1, min(len(order), _MOST_ROWS)).round().astype(int)
    ], name


def _group_edges(groups: Ints, splits: int) -> Line:
    """A line down the diagram wherever one group ends and the next begins."""
    edges = np.flatnonzero(np.diff(groups)) + 1.0
    x, y = np.repeat(edges, 3), np.tile([0.5, splits + 0.5, np.nan], len(edges))
    return Line("groups", x, y, colour=ColourRole.DATA, width=1, opacity=0.5)


def diagram(
    data: ResamplingData, scheme: ResamplingScheme, class_labels: tuple[str, ...], chosen: int
) -> Plot:
    """A band of training and test rows for each split, with the `chosen` one outlined."""
    plot = _diagram(data, scheme, class_labels)
    edges = np.array([[plot.x.low * 0.6], [plot.x.high * 0.997], [chosen - 0.48], [chosen + 0.48]])
    cursor = Bars("chosen", *edges, colour=ColourRole.ACCENT, hollow=True, screen_only=True)
    return replace(plot, marks=[*plot.marks, cursor])


def _runs(key: str, draws: Ints, wanted: int, ink: ColourRole, opacity: float, label: str) -> Bars:
    """One bar for each run of rows that are drawn this often."""
    changes = np.diff(np.pad(1 * (draws == wanted), ((0, 0), (1, 1))), axis=1)
    (split, start), (_same, stop) = np.nonzero(changes == 1), np.nonzero(changes == -1)
    return Bars(
        key,
        1.0 * start,
        1.0 * stop,
        split + 0.62,
        split + 1.38,
        colour=ink,
        opacity=opacity,
        label=label,
    )


def _picks_split(count: int, where: Callable[[Press], float]) -> Grab:
    return lambda press: lambda to: {"split": round(min(max(where(to), 1), count))}


def scores(estimate: Estimate, measure: str, total: int, chosen: int) -> Plot:
    """The score of each of `total` splits, with the estimate and the training score."""
    values, value, sd = estimate.scores[:, 0], estimate.value[0], estimate.sd[0]
    defined = np.flatnonzero(~np.isnan(values))
    shown, ends = defined[drawn_rows(values[defined])], np.array([0.5, total + 0.5])
    marks: list[Mark] = [focus_rule(chosen)]
    if not np.isnan(sd):
        mean = values[defined].mean()
        marks.append(
            Band(
                "spread",
                ends,
                np.full(2, mean - sd),
                np.full(2, mean + sd),
                colour=ColourRole.TEST,
                opacity=0.12,
                label=_("± 1 SD"),
            )
        )
    marks.append(
        Points(
            "scores",
            shown + 1.0,
            values[shown],
            size=7 if total <= 50 else 4,
            colour=ColourRole.TEST,
        )
    )
    rules: list[tuple[float, ColourRole, Stroke, str]] = [
        (value, ColourRole.TEST, "solid", N_("Estimate")),
        (estimate.training[0], ColourRole.TRAIN, "dashed", N_("Training")),
    ]
    marks += [
        Rule(label, "y", at, colour=ink, width=2, stroke=stroke, label=_(label))
        for at, ink, stroke, label in rules
        if not np.isnan(at)
    ]
    heights = np.append(values[shown], [value, estimate.training[0]])
    y = Axis(measure, *padded(heights, 0.12))
    grab = _picks_split(min(total, MOST_SPLITS), lambda press: press.x)
    return Plot(
        "scores",
        _("The score of each split"),
        Axis(_("Split"), *ends, whole=True),
        y,
        marks,
        grab=grab,
    )
