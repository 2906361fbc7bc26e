"""A simulation study of the estimators of test error, on a population whose error is known."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.evaluation.estimate import Estimate
from learnscope.engine.evaluation.estimators import estimate_error
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import BOOTSTRAPS, ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.predicting import fit_function, outputs
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, shown_by
from learnscope.engine.studies.scenes.base import Scene

_CROSS_VALIDATIONS = ("holdout", "subsampling", "kfold", "loo")
ESTIMATORS = (*_CROSS_VALIDATIONS, *BOOTSTRAPS)
_NODES = 70


@cached_task
def simulate_estimators(
    scene: Scene, model: Model, scheme: ResamplingScheme, number: int
) -> Task[Floats]:
    """Draw sample `number`, fit to all of it, and estimate that fit's error by every method.

    Returns the true error, the training error, and then the estimate of each of `ESTIMATORS`.
    """
    rows, test = scene.draw_training_set(number), scene.test_set(_NODES)
    assert test is not None
    voter = yield from fit_function(model, rows)
    true_error = test.error((yield from outputs(voter, test.points, rows)))
    data = ResamplingData(rows, np.arange(len(rows)))
    measure = Measure("error_rate" if rows.classes else "mse", len(rows.classes))
    seed, steps = (scheme.seed + 1 + number) % 2**31, [model.complexity]

    def estimate_by(method: str) -> Task[Estimate]:
        reseeded = replace(scheme, method=method, seed=seed)
        return shown_by(estimate_error(data, model, reseeded, measure, steps), None)

    estimates = []
    for method in _CROSS_VALIDATIONS:
        estimates.append((yield from estimate_by(method)).value[0])
    # One set of bootstrap samples gives all of the bootstrap's estimates.
    out_of_bag = yield from estimate_by("oob")
    estimates += [out_of_bag.bootstrap[name][0] for name in BOOTSTRAPS]
    return np.array([true_error, out_of_bag.training[0], *estimates])


def fits_needed(scheme: ResamplingScheme, rows: int) -> list[int]:
    """How many fits the training error and each of `ESTIMATORS` take."""
    counts = (replace(scheme, method=method).count(rows) for method in ESTIMATORS)
    return [1, *(n + (m in {".632", ".632+"}) for n, m in zip(counts, ESTIMATORS, strict=True))]
