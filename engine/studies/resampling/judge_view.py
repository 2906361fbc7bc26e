"""The view that sets each estimator of test error against the true error."""

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.splits import BOOTSTRAPS, METHODS, ResamplingScheme
from learnscope.engine.results.marks import (
    Bars,
    ColourRole,
    Line,
    Points,
    Rule,
    hinges,
    jitter,
    joined_curves,
)
from learnscope.engine.results.result import Axis, Column, Plot, Result, Table, Value, padded
from learnscope.engine.studies.resampling.estimator_simulation import ESTIMATORS, fits_needed
from learnscope.engine.studies.scenes.base import Scene

_SHORT_NAMES = METHODS | BOOTSTRAPS | {"subsampling": N_("Subsampling"), "oob": N_("Out of bag")}


def show(scene: Scene, scheme: ResamplingScheme, experiments: list[Floats], count: int) -> Result:
    """From the first `count` experiments, each as `simulate_estimators` gives it."""
    by_method = np.array(experiments[:count]).T
    truth, estimates = by_method[0], by_method[1:]
    names = [_("Training"), *(_(_SHORT_NAMES[method]) for method in ESTIMATORS)]
    errors = estimates - truth
    places, measure = np.arange(float(len(names))), _("Error rate") if scene.classes else _("MSE")
    dots = estimates[:, :150]
    low, first, median, third, high = hinges(estimates).T
    below, above = places - 0.33, places + 0.33
    whiskers = joined_curves(
        np.column_stack([low, first, third, high, median, median]).reshape(-1, 2),
        np.column_stack([places, places, places, places, below, above]).reshape(-1, 2),
    )
    marks = [
        Points(
            "dots",
            dots.ravel(),
            jitter(places, dots.shape[1]).ravel(),
            size=4,
            colour=ColourRole.FIT,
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
        Column("bias", _("Bias"), errors.mean(axis=1)),
        Column(
            "sd",
            _("SD of error"),
            errors.std(axis=1, ddof=1) if count > 1 else [None] * len(names),
        ),
        Column("rmse", _("RMS error"), np.sqrt(np.mean(errors**2, axis=1))),
        Column("fits", _("Fits needed"), fits_needed(scheme, scene.rows)),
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
