"""The Compare view: several models on the same splits, each tested against the best."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.comparison import paired_t_test
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.roc import ThresholdCounts, macro_roc
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Rule, segments
from learnscope.engine.results.result import (
    Axis,
    Column,
    Layout,
    Plot,
    Result,
    Table,
    Value,
    padded,
)
from learnscope.engine.studies.resampling.setup import ResamplingSetup


def show(setup: ResamplingSetup, models: Mapping[str, Estimate]) -> Result:
    """From each model's estimate, by the model's name."""
    names = sorted(
        models,
        key=lambda name: np.nan_to_num(setup.measure.sign * models[name].value[0], nan=np.inf),
    )
    best, places = models[names[0]], np.arange(float(len(names) - 1))
    tests = [paired_t_test(models[name], best, setup.scheme, len(setup.data)) for name in names[1:]]
    mean, low, high, p = np.reshape([astuple(test) for test in tests], (-1, 4)).T
    marks = [
        Rule("zero", "x", 0, colour=ColourRole.NOISE, stroke="dashed"),
        Line(
            "intervals",
            *segments(low, places, high, places),
            colour=ColourRole.FIT,
            label="" if np.isnan(low).all() else _("95 % interval, corrected"),
        ),
        Points("means", mean, places, size=9, colour=ColourRole.FIT),
    ]
    x = Axis(
        _("Difference in {measure}").format(measure=setup.label),
        *padded([*mean, *low, *high, 0], 0.12),
    )
    y = Axis(
        "",
        -0.7,
        max(len(places), 1) - 0.3,
        flipped=True,
        ticks=tuple(zip(places, names[1:], strict=True)) or ((0, ""),),
    )
    plots = [
        Plot("differences", _("Against the best, {model}").format(model=names[0]), x, y, marks),
        *_roc(setup, models),
    ]

    def after_best(values: Floats) -> list[Cell]:
        return ["", *values.tolist()]

    columns = [
        Column("model", _("Model"), names),
        Column("estimate", setup.label, [models[name].value[0] for name in names]),
        Column("sd", _("SD"), [models[name].sd[0] for name in names]),
        Column("difference", _("Difference"), after_best(mean)),
        Column("low", _("95 % from"), after_best(low)),
        Column("high", _("to"), after_best(high)),
        Column("p_value", "p", after_best(p)),
    ]
    values = [
        setup.measure_value,
        Value("estimate", _("Estimate"), best.value[0]),
        Value("best", _("Best model"), None if np.isnan(best.value[0]) else names[0]),
    ]
    table = Table("ranking", _("Ranked, on the same splits"), columns)
    return Result(values, plots, [table], setup.notes(*models.values()), Layout.TABLES_ACROSS)


def _roc(setup: ResamplingSetup, models: Mapping[str, Estimate]) -> list[Plot]:
    data, positive, marks = setup.data, setup.measure.positive, list[Mark]()
    for colour, (name, estimate) in enumerate(models.items()):
        if (scores := estimate.predictions.probabilities) is None:
            continue
        rankings = [
            ThresholdCounts.of(scores[k, 0], data.y[estimate.rows] == k)
            for k in setup.measure.positive_classes
        ]
        if drawn := [each for each in rankings if each.has_both_classes]:
            x, y = macro_roc(drawn) if positive is None else drawn[0].roc_at(drawn[0].vertices)
            marks.append(Line(f"roc {colour}", x, y, colour=colour, width=1.6, label=name))
    if not marks:
        return []
    title = _("Macro-averaged ROC curves, out of fold")
    if positive is not None:
        title = _("ROC curves for “{name}”, out of fold").format(name=data.rows.classes[positive])
    return [
        Plot(
            "roc",
            title,
            Axis(_("1 − specificity"), -0.03, 1.03),
            Axis(_("Sensitivity"), -0.03, 1.03),
            marks,
        )
    ]
