"""Errors and votes against the number of members."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Ink, Line, Mark, Points, Rule, segments
from learnscope.engine.results.result import Axis, Column, Plot, Press, Table, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.path_plots import along_path, focus_rule
from learnscope.engine.studies.ensembles.growth import Growth, Trial
from learnscope.engine.studies.ensembles.staged import Ballot


def at_step(plot: Plot, number: int) -> Plot:
    return replace(plot, marks=[focus_rule(number), *plot.marks])


@cached
def errors(trial: Trial, growth: Growth, single: float) -> Plot:
    x, test = np.arange(1.0, growth.count + 1), trial.test_set
    curves = [(Ink.TRAIN, _("Training")), (Ink.TEST, _("Test")), (Ink.VARIANCE, _("Out of bag"))]
    marks: list[Mark] = [
        Line(ink.name, x, y, colour=ink, width=1.6, label=label)
        for (ink, label), y in zip(curves, growth.errors.T, strict=True)
        if not np.isnan(y).all()
    ]
    if not np.isnan(single):
        marks.append(
            Rule(
                "single",
                "y",
                single,
                colour=Ink.TEST,
                width=1.5,
                stroke="dotted",
                label=_("One alone"),
            )
        )
    marks += _floor(trial)
    heights = np.append(growth.errors, [single, (test and test.bayes_error) or 0])
    return _along_members(
        "errors", _("Error as members are added"), growth.count, _error_axis(trial, heights), marks
    )


def contest(trial: Trial, rivals: Mapping[str, Growth]) -> Plot:
    marks: list[Mark] = []
    for colour, (name, growth) in enumerate(rivals.items()):
        x, (train, test, _out_of_bag) = np.arange(1.0, growth.count + 1), growth.errors.T
        marks.append(Line(f"train {colour}", x, train, colour=colour, width=1.3, stroke="dotted"))
        marks.append(Line(f"test {colour}", x, test, colour=colour, label=name))
    heights = np.vstack([growth.errors[:, :2] for growth in rivals.values()])
    counts = [growth.count for growth in rivals.values()]
    plot = _along_members(
        "contest",
        _("The methods, with the same base model"),
        max(counts),
        _error_axis(trial, heights),
        [*marks, *_floor(trial)],
    )
    columns = [
        Column("model", _("Method"), np.repeat(list(rivals), counts).tolist()),
        Column("members", _("Members"), np.concatenate([np.arange(1, n + 1) for n in counts])),
        *map(Column, ("train_error", "test_error"), trial.error_names, heights.T),
    ]
    caption = _("Solid lines are test errors, and dotted ones training errors.")
    return replace(plot, caption=caption, grab=None, numbers=Table("contest", plot.title, columns))


@cached
def votes(trial: Trial, ballot: Ballot) -> Plot:
    if trial.scene.classes:
        return _class_scores(trial, ballot)
    x = np.arange(1.0, len(ballot.own) + 1)
    marks: list[Mark] = [Line("so far", x, ballot.so_far, colour=Ink.FIT, label=_("So far"))]
    own = np.empty(0) if trial.corrects else ballot.own
    if len(own):
        marks.insert(0, Points("own", x, own, size=4, colour=Ink.DATA, label=_("Each member")))
    y = Axis(_("Prediction"), *padded(np.append(ballot.so_far, own)))
    return _along_members("votes", _("The prediction at the probe"), len(x), y, marks)


def _class_scores(trial: Trial, ballot: Ballot) -> Plot:
    """Each class's score so far. Above them, a tick for the class that each member predicts."""
    x, scene, model = np.arange(1.0, len(ballot.own) + 1), trial.scene, trial.model
    marks: list[Mark] = []
    for label in np.flatnonzero(ballot.shares.max(axis=0) > 0).tolist():
        shares, name = ballot.shares[:, label], scene.class_labels[label]
        marks.append(Line(f"share {label}", x, shares, colour=label, width=1.6, label=name))
        if not trial.corrects and len(voters := x[ballot.own == label]):
            low, high = np.full((len(voters), 2), (1.06, 1.15)).T
            ticks = segments(voters, low, voters, high)
            marks.append(Line(f"votes {label}", *ticks, colour=label, width=1.5))
    title, measure = _("The prediction at the probe"), model.score_name.format(_("class"))
    if model.counts_votes:
        title, measure = _("How the votes add up at the probe"), _("Share so far")
    y = Axis(measure, -0.04, 1.04 if trial.corrects else 1.18)
    columns = [
        Column("members", _("Members"), x.astype(int)),
        *(
            Column(f"share_{name}", model.score_name.format(name), shares)
            for name, shares in zip(scene.classes, ballot.shares.T, strict=True)
        ),
    ]
    if not trial.corrects:
        own = [scene.classes[label] for label in ballot.own]
        columns.append(Column("vote", _("Each member"), own))
    plot = _along_members("votes", title, len(x), y, marks)
    return replace(plot, numbers=Table("votes", title, columns))


def _floor(trial: Trial) -> list[Mark]:
    if (test := trial.test_set) is None or test.bayes_error is None:
        return []
    ink, label = (Ink.BAYES, _("Bayes")) if trial.scene.classes else (Ink.NOISE, "σ²")
    return [
        Rule("floor", "y", test.bayes_error, colour=ink, width=1.5, stroke="dashed", label=label)
    ]


def _error_axis(trial: Trial, heights: Floats) -> Axis:
    top = 1.08 * float(np.nanmax(heights)) or 1.0
    return Axis(_("Error rate") if trial.scene.classes else _("MSE"), -0.03 * top, top)


def _along_members(key: str, title: str, count: int, y: Axis, marks: list[Mark]) -> Plot:
    def drag(press: Press) -> dict[str, int]:
        return {"shown": round(min(max(press.x, 1), count))}

    is_long = count > 12
    x = Axis(
        _("Members"),
        1 / 1.15 if is_long else 0.6,
        count * 1.15 if is_long else count + 0.4,
        log=is_long,
        whole=True,
    )
    return Plot(key, title, x, y, along_path(marks), grab=lambda press: drag)
