"""The Estimate view: one model's score on each split, and their mean."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.tables.table import level_names
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.splits import BOOTSTRAPS
from learnscope.engine.results.result import Column, Note, Plot, Result, Table
from learnscope.engine.studies.resampling import split_plots
from learnscope.engine.studies.resampling.setup import ResamplingSetup

_FORMULAS = {
    "oob": N_("E: each row’s mean loss where left out"),
    ".632": "0.368e + 0.632E",
    ".632+": ".632 + (E′ − e)·0.368·0.632R / (1 − 0.368R)",
    "han-kamber": N_("mean of 0.632·left out + 0.368·all rows"),
}


def show(
    setup: ResamplingSetup,
    class_labels: tuple[str, ...],
    chosen: int,
    fit: Plot,
    estimate: Estimate,
) -> Result:
    """The diagram of the splits, their scores, and the `fit` of the `chosen` one."""
    data, scheme = setup.data, setup.scheme
    total = scheme.count(len(data))
    plots = [
        split_plots.diagram(data, scheme, class_labels, chosen),
        split_plots.scores(estimate, setup.label, total, chosen),
        fit,
    ]
    tables = [
        *([_bootstrap(setup, estimate)] if estimate.bootstrap else []),
        _splits(setup, estimate),
        _predictions(setup, estimate),
    ]
    to_metrics = Note(
        _("The out-of-fold predictions can be judged in full."),
        {_("Open in Metrics"): "metrics"},
        screen_only=True,
    )
    return Result(setup.values(estimate), plots, tables, [*setup.notes(estimate), to_metrics])


def _bootstrap(setup: ResamplingSetup, estimate: Estimate) -> Table:
    names = [*map(_, BOOTSTRAPS.values()), _("training"), _("no information")]
    formulas = [*map(_, _FORMULAS.values()), "e", "γ; E′ = min(E, γ), R = (E′ − e)/(γ − e)"]
    values = [
        *(estimate.bootstrap[name][0] for name in BOOTSTRAPS),
        estimate.training[0],
        estimate.bootstrap["no_information"][0],
    ]
    columns = [
        Column("method", _("Estimate"), names),
        Column("formula", _("Formula, in losses"), formulas),
        Column("estimate", setup.label, values),
    ]
    return Table("bootstrap", _("The bootstrap’s four estimates"), columns, _("Estimates"))


def _splits(setup: ResamplingSetup, estimate: Estimate) -> Table:
    count = len(estimate.scores)
    columns = [
        Column("split", _("Split"), np.arange(1, count + 1)),
        Column("score", setup.label, estimate.scores[:, 0]),
    ]
    if not setup.scheme.is_bootstrap:
        columns.append(
            Column("test_rows", _("Test rows"), np.bincount(estimate.splits, minlength=count))
        )
    return Table("splits", _("Splits"), columns, _("Splits"))


def _predictions(setup: ResamplingSetup, estimate: Estimate) -> Table:
    data, positives = setup.data, setup.measure.positive_classes

    def named(values: Floats) -> Sequence[Cell] | Floats:
        return level_names(data.rows.classes, values).tolist() if data.rows.classes else values

    columns = [
        Column("row", _("Row"), data.numbers[estimate.rows]),
        Column("split", _("Split"), estimate.splits + 1),
        Column("actual", _("Actual"), named(data.y[estimate.rows])),
        Column("predicted", _("Predicted"), named(estimate.predictions.values[0])),
    ]
    if (scores := estimate.predictions.probabilities) is not None:
        for k in positives:
            name = data.rows.classes[k]
            key = "score" if len(positives) == 1 else f"score_{name}"
            columns.append(Column(key, _("Score of {name}").format(name=name), scores[k, 0]))
    title = _("Out-of-fold predictions")
    if setup.scheme.is_bootstrap:
        title = _("Out-of-bag predictions of the first {count:,} samples")
        title = title.format(count=estimate.splits.max(initial=-1) + 1)
    return Table("predictions", title, columns, _("Predictions"))
