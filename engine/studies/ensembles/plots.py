"""Errors and votes against the number of members."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import (
    Colour,
    ColourRole,
    Line,
    Mark,
    Points,
    Rule,
    joined_curves,
    segments,
)
from learnscope.engine.results.result import Axis, Column, Plot, Press, Table, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.path_plots import along_path, focus_rule
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment, TrainingHistory
from learnscope.engine.studies.ensembles.staged import ProbePredictions

# Beyond this many, the colours of classes repeat.
_MOST_CLASSES = 7


def at_step(plot: Plot, number: int) -> Plot:
    """The plot with a rule at this number of members."""
    return replace(plot, marks=[focus_rule(number), *plot.marks])


def base_model_name(experiment: EnsembleExperiment) -> str:
    """What to call the base model fitted by itself, which is none of the members."""
    base = experiment.model.base_model
    return _("{model}, no ensemble").format(model=_(base.title)) if base else _("No ensemble")


@cached
def errors(experiment: EnsembleExperiment, history: TrainingHistory, base_error: float) -> Plot:
    """Training, test and out-of-bag error against the number of members."""
    x, test = np.arange(1.0, history.count + 1), experiment.test_set
    curves = [
        (ColourRole.TRAIN, _("Training")),
        (ColourRole.TEST, _("Test")),
        (ColourRole.VARIANCE, _("Out of bag")),
    ]
    marks: list[Mark] = [
        Line(ink.name, x, y, colour=ink, width=1.6, label=label)
        for (ink, label), y in zip(curves, history.errors.T, strict=True)
        if not np.isnan(y).all()
    ]
    if not np.isnan(base_error):
        marks.append(
            Rule(
                "single",
                "y",
                base_error,
                colour=ColourRole.TEST,
                width=1.5,
                stroke="dotted",
                label=base_model_name(experiment),
            )
        )
    marks += _irreducible_error(experiment)
    heights = np.append(history.errors, [base_error, (test and test.bayes_error) or 0])
    return _along_members(
        "errors",
        _("Error as members are added"),
        history.count,
        _error_axis(experiment, heights),
        marks,
    )


def contest(experiment: EnsembleExperiment, histories: Mapping[str, TrainingHistory]) -> Plot:
    """The training and test errors of several methods, given by name."""
    marks: list[Mark] = []
    for colour, (name, history) in enumerate(histories.items()):
        x, train, test = (
            np.arange(1.0, history.count + 1),
            history.train_errors,
            history.test_errors,
        )
        marks.append(Line(f"train {colour}", x, train, colour=colour, width=1.3, stroke="dotted"))
        marks.append(Line(f"test {colour}", x, test, colour=colour, label=name))
    heights = np.vstack([history.errors[:, :2] for history in histories.values()])
    counts = [history.count for history in histories.values()]
    plot = _along_members(
        "contest",
        _("The methods, with the same base model"),
        max(counts),
        _error_axis(experiment, heights),
        [*marks, *_irreducible_error(experiment)],
    )
    columns = [
        Column("model", _("Method"), np.repeat(list(histories), counts).tolist()),
        Column("members", _("Members"), np.concatenate([np.arange(1, n + 1) for n in counts])),
        *map(Column, ("train_error", "test_error"), experiment.error_names, heights.T),
    ]
    caption = _("Solid lines are test errors, and dotted ones training errors.")
    return replace(plot, caption=caption, grab=None, numbers=Table("contest", plot.title, columns))


@cached
def probe_path(experiment: EnsembleExperiment, at_probe: ProbePredictions) -> Plot:
    """The ensemble's prediction at the probe, as members are added."""
    if experiment.scene.classes:
        return _class_scores(experiment, at_probe)
    x = np.arange(1.0, len(at_probe.of_member) + 1)
    marks: list[Mark] = [
        Line("so far", x, at_probe.of_ensemble, colour=ColourRole.FIT, label=_("So far"))
    ]
    own = np.empty(0) if experiment.is_additive else at_probe.of_member
    if len(own):
        marks.insert(
            0, Points("own", x, own, size=4, colour=ColourRole.DATA, label=_("Each member"))
        )
    y = Axis(_("Prediction"), *padded(np.append(at_probe.of_ensemble, own)))
    return _along_members("votes", _("The prediction at the probe"), len(x), y, marks)


def _class_scores(experiment: EnsembleExperiment, at_probe: ProbePredictions) -> Plot:
    """Each class's score so far. Above them, a tick for the class that each member predicts."""
    x, scene, model = (
        np.arange(1.0, len(at_probe.of_member) + 1),
        experiment.scene,
        experiment.model,
    )
    scored = np.flatnonzero(at_probe.scores.max(axis=0) > 0)
    ranked = scored[np.argsort(-at_probe.scores[-1, scored], kind="stable")]
    groups: list[tuple[Colour, str, Ints]] = [
        (label, scene.class_labels[label], np.array([label]))
        for label in sorted(ranked[:_MOST_CLASSES].tolist())
    ]
    if len(ranked) > _MOST_CLASSES:
        groups.insert(0, (ColourRole.NOISE, _("Other classes"), ranked[_MOST_CLASSES:]))
    marks: list[Mark] = []
    for ink, name, labels in groups:
        shares, is_one = at_probe.scores[:, labels].T, len(labels) == 1
        curves = (x, shares[0]) if is_one else joined_curves(x, shares)
        marks.append(Line(f"share {ink}", *curves, colour=ink, width=1 + 0.6 * is_one, label=name))
        if not experiment.is_additive and len(numbers := x[np.isin(at_probe.of_member, labels)]):
            low, high = np.full((len(numbers), 2), (1.06, 1.15)).T
            ticks = segments(numbers, low, numbers, high)
            marks.append(Line(f"votes {ink}", *ticks, colour=ink, width=1.5))
    title, measure = _("The prediction at the probe"), model.score_name.format(_("class"))
    if model.counts_votes:
        title, measure = _("How the votes add up at the probe"), _("Share so far")
    y = Axis(measure, -0.04, 1.04 if experiment.is_additive else 1.18)
    columns = [
        Column("members", _("Members"), x.astype(int)),
        *(
            Column(f"share_{name}", model.score_name.format(name), shares)
            for name, shares in zip(scene.classes, at_probe.scores.T, strict=True)
        ),
    ]
    if not experiment.is_additive:
        own = [scene.classes[label] for label in at_probe.of_member]
        columns.append(Column("vote", _("Each member"), own))
    plot = _along_members("votes", title, len(x), y, marks)
    return replace(plot, numbers=Table("votes", title, columns))


def _irreducible_error(experiment: EnsembleExperiment) -> list[Mark]:
    if (test := experiment.test_set) is None or test.bayes_error is None:
        return []
    ink, label = (
        (ColourRole.BAYES, _("Bayes")) if experiment.scene.classes else (ColourRole.NOISE, "σ²")
    )
    return [
        Rule("floor", "y", test.bayes_error, colour=ink, width=1.5, stroke="dashed", label=label)
    ]


def _error_axis(experiment: EnsembleExperiment, heights: Floats) -> Axis:
    top = 1.08 * float(np.nanmax(heights)) or 1.0
    return Axis(_("Error rate") if experiment.scene.classes else _("MSE"), -0.03 * top, top)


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
