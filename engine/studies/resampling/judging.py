"""Repeat the whole experiment on a known population, and hold each estimator against the truth."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.estimate import estimating
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.scores import Score
from learnscope.engine.evaluation.splits import BOOTSTRAPS, METHODS, ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.predicting import outputs, voter_of
from learnscope.engine.results.marks import Bars, Ink, Line, Points, Rule, hinges, jitter, strands
from learnscope.engine.results.result import Axis, Column, Plot, Result, Table, Value, padded
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, shown_by
from learnscope.engine.studies.scenes.base import Scene

_SPLITTING = ("holdout", "subsampling", "kfold", "loo")
_METHODS = (*_SPLITTING, *BOOTSTRAPS)
_SHORT_NAMES = METHODS | BOOTSTRAPS | {"subsampling": N_("Subsampling"), "oob": N_("Out of bag")}
_NODES = 70


@cached_task
def experiment(scene: Scene, model: Model, scheme: ResamplingScheme, number: int) -> Task[Floats]:
    """On one fresh sample: the true error of the fit to all of it, then each estimate of that."""
    rows, test = scene.fresh(number), scene.test_set(_NODES)
    assert test is not None
    voter = yield from voter_of(model, rows)
    truth = test.error((yield from outputs(voter, test.points, rows)))
    pool = ResamplingData(rows, np.arange(len(rows)))
    score = Score("error_rate" if rows.classes else "mse", len(rows.classes))
    values, seed = [], (scheme.seed + 1 + number) % 2**31
    for method in (*_SPLITTING, "oob"):
        run = estimating(
            pool, model, replace(scheme, method=method, seed=seed), score, [model.complexity]
        )
        found = yield from shown_by(run, None)
        values += (
            [found.bootstrap[name][0] for name in BOOTSTRAPS]
            if found.bootstrap
            else [found.value[0]]
        )
    return np.array([truth, found.training[0], *values])


def fits(scheme: ResamplingScheme, rows: int) -> list[int]:
    """How many fits each estimate stands on, beginning with the training error."""
    counts = (replace(scheme, method=method).count(rows) for method in _METHODS)
    return [1, *(n + (m in {".632", ".632+"}) for n, m in zip(counts, _METHODS, strict=True))]


def show(scene: Scene, scheme: ResamplingScheme, outcomes: list[Floats], count: int) -> Result:
    found = np.array(outcomes[:count]).T
    truth, estimates = found[0], found[1:]
    names = [_("Training"), *(_(_SHORT_NAMES[method]) for method in _METHODS)]
    misses = estimates - truth
    places, measure = np.arange(float(len(names))), _("Error rate") if scene.classes else _("MSE")
    dots = estimates[:, :150]
    low, first, median, third, high = hinges(estimates).T
    below, above = places - 0.33, places + 0.33
    whiskers = strands(
        np.column_stack([low, first, third, high, median, median]).reshape(-1, 2),
        np.column_stack([places, places, places, places, below, above]).reshape(-1, 2),
    )
    marks = [
        Points(
            "dots",
            dots.ravel(),
            jitter(places, dots.shape[1]).ravel(),
            size=4,
            colour=Ink.FIT,
            opacity=0.5,
            label=_("One experiment"),
        ),
        Bars("boxes", first, third, below, above, hollow=True),
        Line("whiskers", *whiskers, width=1.5),
        Rule(
            "truth",
            "x",
            truth.mean(),
            width=1.5,
            stroke="dashed",
            label=_("True error, on average"),
        ),
    ]
    # The boxes lie down, since nine names side by side would be cut short.
    x = Axis(measure, *padded([*low, *high, truth.mean()], 0.1))
    y = Axis("", -0.5, len(names) - 0.5, flipped=True, ticks=tuple(zip(places, names, strict=True)))
    columns = [
        Column("method", _("Method"), names),
        Column("mean", _("Mean estimate"), estimates.mean(axis=1)),
        Column("bias", _("Bias"), misses.mean(axis=1)),
        Column(
            "sd",
            _("SD of its miss"),
            misses.std(axis=1, ddof=1) if count > 1 else [None] * len(names),
        ),
        Column("rmse", _("RMS miss"), np.sqrt(np.mean(misses**2, axis=1))),
        Column("fits", _("Fits needed"), fits(scheme, scene.rows)),
    ]
    values = [
        Value("true_error", _("True error"), truth.mean()),
        Value("experiments", _("Experiments"), count),
        Value("rows", _("Rows in each"), scene.rows),
    ]
    plot = Plot("estimators", _("Each method’s estimates, against the truth"), x, y, marks)
    return Result(
        values, [plot], [Table("estimators", _("Against each sample’s own true error"), columns)]
    )
