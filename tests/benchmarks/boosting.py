"""Gradient boosting against LightGBM and scikit-learn. Ours is the study's whole run."""

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import KFold

from learnscope.engine.data.rows import Rows
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.ensembles.boosting import GradientBoosting
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from tests.benchmarks.measure import faster, seconds

FOLDS, REPEATS, PEER_REPEATS = 5, 500, 50


def rows():
    check_same_trees()
    yield cross_validated(100_000, 20, (), "100,000 × 20")
    yield cross_validated(30_000, 5, (300, 40), "30,000 × 7 with factors of 300 and 40 levels")
    yield bias_and_variance()


def lightgbm(**settings):
    return LGBMRegressor(max_depth=3, num_leaves=8, n_jobs=1, verbose=-1, **settings)


def check_same_trees():
    """Where every value has a bin to itself, the predictions are LightGBM's."""
    x, y = make_friedman1(20_000, 5, noise=1, random_state=0)
    x = np.floor(200 * x)
    ours = GradientBoosting().fit(Rows(x, y)).predict(x, [100]).values[0]
    np.testing.assert_allclose(ours, lightgbm(min_child_samples=1).fit(x, y).predict(x), atol=1e-5)


def whole_run(project):
    cache.clear()
    result = run_to_end(final_result(project.run()))
    return {each.key: each.value for each in result.values}


def cross_validated(size, numbers, factors, shape):
    random = np.random.default_rng(0)
    x, y = make_friedman1(size, numbers, noise=1, random_state=0)
    columns = [Variable(f"x{k}", column.copy()) for k, column in enumerate(x.T)]
    for levels in factors:
        codes = random.integers(levels, size=size)
        y += random.normal(0, 2, levels)[codes]
        names = tuple(f"{level:03}" for level in range(levels))
        columns.append(Variable(f"of{levels}", codes.astype(float), names))
    x = np.column_stack([each.values for each in columns])
    table = TableSource(id="t", title="t", table=DataTable((*columns, Variable("y", y))))
    settings = {"model": "gradient-boosting", "view": "estimate", "folds": FOLDS, "measure": "mse"}
    project = Project("resampling").opened(table).changed(settings)

    def peer():
        model, errors = lightgbm(), []
        for train, test in KFold(FOLDS, shuffle=True, random_state=1).split(x):
            model.fit(x[train], y[train], categorical_feature=[*range(numbers, x.shape[1])])
            errors.append(np.mean((model.predict(x[test]) - y[test]) ** 2))
        return np.mean(errors)

    ours, theirs = whole_run(project)["estimate"], peer()
    # Where the bins fall moves either error by about 4 %, through the greedy choice of splits.
    assert ours < 1.08 * theirs, (ours, theirs)
    work = f"Gradient boosting by {FOLDS} folds, {shape} (MSE {ours:.3f} against {theirs:.3f})"
    return faster(work, seconds(lambda: whole_run(project), 3), "LightGBM", seconds(peer, 1), 2)


def bias_and_variance():
    """The peer's time is in proportion to the repeats, so it is taken on a tenth of them."""
    project = Project("bias-variance").changed({"model": "gradient-boosting", "repeats": REPEATS})
    truth, grid = formula("0.15(x-5)^3"), np.linspace(0, 10, 160)

    def peer():
        random, fits = np.random.default_rng(0), []
        for x in random.uniform(0, 10, (PEER_REPEATS, 100)):
            fit = GradientBoostingRegressor().fit(x[:, None], random.normal(truth(x), 5))
            fits.append([*fit.staged_predict(grid[:, None])])
        return np.var(fits, axis=0, ddof=1)[-1].mean()

    np.testing.assert_allclose(whole_run(project)["variance"], peer(), rtol=0.1)
    theirs = seconds(peer, 1) * REPEATS / PEER_REPEATS
    work = f"Bias–variance of gradient boosting, {REPEATS} repeats"
    return faster(work, seconds(lambda: whole_run(project), 3), "scikit-learn", theirs, 20)
