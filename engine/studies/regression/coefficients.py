"""Plots of the coefficients, each scaled to one standard deviation or one level of its term."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.protocols import HasCoefficients, HasPenalty
from learnscope.engine.results.marks import (
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    Rule,
    joined_curves,
    segments,
)
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.studies.common.path_plots import focus_rule, path_axis, picks_step
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.equations import Equations
from learnscope.engine.studies.regression.pages import pages_of

_MOST_TERMS = 14
_MOST_NAMED_PATHS = 7
_MOST_PATHS = 100


def estimates(analysis: Analysis, level: float) -> Plot:
    """The standardised coefficients, with their intervals where the fit has them."""
    equations, classes = Equations.of(analysis), analysis.problem.classes
    names, spreads = equations.design.names[1:], equations.design.spreads
    effects, ends = (
        (equations.values * spreads)[:, 1:],
        (equations.interval(level) * spreads)[..., 1:],
    )
    sizes = np.fmax.reduce(np.abs(effects))
    is_left_out = (sizes == 0) & analysis.model.has(Capability.SUBSETS)
    usable = np.flatnonzero(np.isfinite(sizes) & ~is_left_out)
    ranked = usable[np.argsort(-sizes[usable], kind="stable")]
    interval, scale = _("{level:g} % interval").format(level=100 * level), _("Per SD, or per level")

    def draw(ranks: slice) -> Plot:
        terms = np.sort(ranked[ranks])
        places = np.arange(float(len(terms)))
        marks: list[Mark] = [Rule("zero", "x", 0, colour=ColourRole.NOISE, stroke="dashed")]
        for k, (along, bounds) in enumerate(zip(effects, ends.swapaxes(0, 1), strict=True)):
            heights = places + 0.7 * ((k + 0.5) / len(effects) - 0.5)
            points = Points("estimates", along[terms], heights, size=8, colour=ColourRole.FIT)
            if equations.classes:
                label = equations.classes[k]
                points = replace(points, key=f"class {label}", colour=label, label=classes[label])
            if equations.tests:
                bars = segments(bounds[0, terms], heights, bounds[1, terms], heights)
                line = Line("intervals", *bars, colour=points.colour, label=interval)
                marks.append(
                    replace(line, key=f"bars {k}", label="") if equations.classes else line
                )
            marks.append(points)
        reach = np.concatenate([[0], effects[:, terms].ravel(), ends[..., terms].ravel()])
        ticks = tuple((place, names[term]) for place, term in zip(places, terms, strict=True))
        captions = [ranks_caption(ranks, len(ranked)) if len(terms) < len(ranked) else ""]
        if equations.classes:
            captions.append(_("Each line is a {interval}.").format(interval=interval))
        if lacking := np.count_nonzero(~np.isfinite(sizes)):
            captions.append(_("Terms with no estimate: {count:,}.").format(count=lacking))
        return Plot(
            "coefficients",
            analysis.coefficients_title,
            Axis(scale, *padded(reach, 0.08)),
            Axis("", -0.6, max(len(terms), 1) - 0.4, flipped=True, ticks=ticks or ((0, ""),)),
            marks,
            caption=" ".join(filter(None, captions)),
        )

    columns = [
        Column("term", _("Term"), names * len(effects)),
        Column("estimate", scale, effects.ravel()),
    ]
    if equations.classes:
        labels = [classes[label] for label in equations.classes for _name in names]
        columns.insert(0, Column("class", _("Class"), labels))
    if equations.tests:
        start = _("{interval} from").format(interval=interval)
        columns += [Column("low", start, ends[0].ravel()), Column("high", _("to"), ends[1].ravel())]
    is_part = len(ranked) > _MOST_TERMS
    return replace(
        draw(slice(0, _MOST_TERMS)),
        hint=_("The table lists them all.") if is_part else "",
        numbers=Table("coefficients", analysis.coefficients_title, columns),
        pages=partial(pages_of, draw, len(ranked), _MOST_TERMS) if is_part else None,
    )


def penalty_path(analysis: Analysis) -> Plot:
    """Each standardised coefficient against the penalty λ."""
    assert isinstance(analysis.fit, HasPenalty)
    low, high = analysis.fit.penalties()
    penalties = np.geomspace(min(low, analysis.step), max(high, analysis.step), 120)
    title, last = _("Coefficients as the penalty grows"), analysis.model.path.maximum
    current = partial(_current_penalty, analysis, penalties)
    return coefficient_path(analysis, penalties, last, title, current)


def coefficient_path(
    analysis: Analysis,
    steps: Floats,
    last: float,
    title: str,
    current: Callable[[Axis], list[Mark]],
) -> Plot:
    """Each standardised coefficient at these steps. A press picks a step up to the `last`.

    `current` marks the step in use, given the vertical axis.
    """
    assert isinstance(analysis.fit, HasCoefficients)
    model = analysis.model
    path = analysis.fit.coefficients(steps.tolist())
    names, effects = path.design.names[1:], path.standardised.T[1:]
    ranked = np.argsort(-np.abs(effects).max(axis=1, initial=0), kind="stable")
    x = path_axis(model, steps[0], steps[-1])
    y = Axis(_("Per SD, or per level"), *padded(np.append(effects, 0), 0.08))

    def draw(ranks: slice) -> Plot:
        rest, captions = np.delete(ranked, ranks), []
        marks = [*current(y), Rule("zero", "y", 0, colour=ColourRole.NOISE)]
        if len(rest):
            others = joined_curves(steps, effects[rest[:_MOST_PATHS]])
            label = _("{count:,} more").format(count=min(len(rest), _MOST_PATHS))
            marks.append(Line("others", *others, colour=ColourRole.NOISE, width=1, label=label))
            captions += [ranks_caption(ranks, len(ranked)), _("The rest are grey.")]
        if (left_out := len(rest) - _MOST_PATHS) > 0:
            captions.append(_("Not drawn: the {count:,} smallest.").format(count=left_out))
        marks += [
            Line(f"path {k}", steps, effects[term], colour=k, label=names[term])
            for k, term in enumerate(ranked[ranks])
        ]
        return Plot("path", title, x, y, marks, caption=" ".join(captions))

    def numbers() -> Table:
        columns = [
            Column("series", _("Term"), [name for name in names for _step in steps]),
            Column("x", x.label, np.tile(steps, len(names))),
            Column("y", y.label, effects.ravel()),
        ]
        return Table("path", title, columns)

    is_part = len(names) > _MOST_NAMED_PATHS
    return replace(
        draw(slice(0, _MOST_NAMED_PATHS)),
        hint=_("Exporting its numbers, or the tab, names every path.") if is_part else "",
        grab=picks_step(model.path, last),
        numbers=numbers,
        pages=partial(pages_of, draw, len(names), _MOST_NAMED_PATHS) if is_part else None,
    )


def _current_penalty(analysis: Analysis, penalties: Floats, y: Axis) -> list[Mark]:
    """The penalty in use, with its value on the side that has more room."""
    step = analysis.step
    anchor = -0.15 if step / penalties[0] < penalties[-1] / step else 1.15
    return [
        replace(focus_rule(step), label=_("Current λ"), screen_only=False),
        Label("penalty", step, y.high, analysis.model.name_at(step), (anchor, 0)),
    ]


def ranks_caption(ranks: slice, count: int) -> str:
    first, last = ranks.start + 1, min(ranks.stop, count)
    if first == 1:
        return _("The {last} largest of {count:,} terms.").format(last=last, count=count)
    text = _("Terms {first:,} to {last:,} of {count:,}, by size.")
    return text.format(first=first, last=last, count=count)
