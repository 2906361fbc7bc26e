"""One model's estimate, split by split."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.tables.table import level_names
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.splits import BOOTSTRAPS
from learnscope.engine.results.result import Column, Note, Plot, Result, Table
from learnscope.engine.studies.resampling import splitting
from learnscope.engine.studies.resampling.setup import Setup

_FORMULAS = {
    "oob": N_("E: each row’s mean loss where left out"),
    ".632": "0.368e + 0.632E",
    ".632+": ".632 + (E′ − e)·0.368·0.632R / (1 − 0.368R)",
    "han-kamber": N_("mean of 0.632·left out + 0.368·all rows"),
}


def show(
    setup: Setup, class_labels: tuple[str, ...], chosen: int, fit: Plot, found: Estimate
) -> Result:
    pool, scheme = setup.pool, setup.scheme
    total = scheme.count(len(pool))
    plots = [
        splitting.diagram(pool, scheme, class_labels, chosen),
        splitting.scores(found, setup.label, total, chosen),
        fit,
    ]
    tables = [
        *([_bootstrap(setup, found)] if found.bootstrap else []),
        _splits(setup, found),
        _predictions(setup, found),
    ]
    onward = Note(
        _("The out-of-fold predictions can be judged in full."), {_("Open in Metrics"): "metrics"}
    )
    return Result(setup.values(found), plots, tables, [*setup.notes(found), onward])


def _bootstrap(setup: Setup, found: Estimate) -> Table:
    names = [*map(_, BOOTSTRAPS.values()), _("training"), _("no information")]
    formulas = [*map(_, _FORMULAS.values()), "e", "γ; E′ = min(E, γ), R = (E′ − e)/(γ − e)"]
    values = [
        *(found.bootstrap[name][0] for name in BOOTSTRAPS),
        found.training[0],
        found.bootstrap["no_information"][0],
    ]
    columns = [
        Column("method", _("Estimate"), names),
        Column("formula", _("Formula, in losses"), formulas),
        Column("estimate", setup.label, values),
    ]
    return Table("bootstrap", _("The bootstrap’s four estimates"), columns, _("Estimates"))


def _splits(setup: Setup, found: Estimate) -> Table:
    count = len(found.scores)
    columns = [
        Column("split", _("Split"), np.arange(1, count + 1)),
        Column("score", setup.label, found.scores[:, 0]),
    ]
    if not setup.scheme.is_bootstrap:
        columns.append(
            Column("test_rows", _("Test rows"), np.bincount(found.splits, minlength=count))
        )
    return Table("splits", _("Splits"), columns, _("Splits"))


def _predictions(setup: Setup, found: Estimate) -> Table:
    pool, judged = setup.pool, setup.score.judged

    def named(values: Floats) -> Sequence[Cell] | Floats:
        return level_names(pool.rows.classes, values).tolist() if pool.rows.classes else values

    columns = [
        Column("row", _("Row"), pool.numbers[found.rows]),
        Column("split", _("Split"), found.splits + 1),
        Column("actual", _("Actual"), named(pool.y[found.rows])),
        Column("predicted", _("Predicted"), named(found.guess.values[0])),
    ]
    if (scores := found.guess.probabilities) is not None:
        for k in judged:
            name = pool.rows.classes[k]
            key = "score" if len(judged) == 1 else f"score_{name}"
            columns.append(Column(key, _("Score of {name}").format(name=name), scores[k, 0]))
    title = _("Out-of-fold predictions")
    if setup.scheme.is_bootstrap:
        title = _("Out-of-bag predictions of the first {count:,} samples")
        title = title.format(count=found.splits.max(initial=-1) + 1)
    return Table("predictions", title, columns, _("Predictions"))
