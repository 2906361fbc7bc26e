"""The lasso against R's glmnet, and the SVM and logistic regression against general solvers."""

from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import lars_path
from sklearn.svm import SVR

from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.estimators import estimate_error
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.linear.glm import logistic
from learnscope.engine.models.linear.lasso import Lasso
from learnscope.engine.models.linear.models import Logistic
from learnscope.engine.models.svm import Svm
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import run_to_end
from tests.benchmarks.measure import faster, seconds
from tests.benchmarks.r_peer import has_r, skipped, time_in_r
from tests.support import project, result_of, table_of

SETS, SETS_OF_THE_PEER = 500, 25
LEFT_OUT_BY_THE_PEER = 40


def rows():
    yield from lasso_by_folds() if has_r("glmnet") else [skipped("Lasso path by 10 folds")]
    yield bias_variance(Lasso(degree=10), Lasso.path.grid, by_lars)
    yield bias_variance(Svm(), Svm.path.grid, by_libsvm)
    yield leave_one_out()
    yield many_levels()


def afresh(work):
    cache.clear()
    return work()


def lasso_by_folds():
    random = np.random.default_rng(1)
    x = random.normal(size=(300, 1_900))
    y = x[:, :10] @ random.normal(size=10) + random.normal(size=300)
    source = table_of(y=y, **{f"x{k}": column for k, column in enumerate(x.T)})
    study = project("resampling", source=source, target="y", model="lasso", view="choose")
    data, scheme = ResamplingData(Rows(x, y), np.arange(300)), ResamplingScheme("kfold", 1)
    folds = np.empty(300, int)
    for fold, split in enumerate(scheme.splits(data.rows), 1):
        folds[split.test] = fold

    def glmnet(options, runs):
        work = f'cv.glmnet(x, y, foldid = folds{options})[c("lambda", "cvm")]'
        answer, spent = time_in_r(work, "library(glmnet)", runs, x=x, y=y, folds=folds)
        return answer["lambda"][::-1], answer["cvm"][::-1], spent

    penalties, rough, usual = glmnet("", 5)
    ours = partial(estimate_error, data, Lasso(), scheme, Measure("mse", 0), penalties)
    # glmnet stops early by default, which moves its errors in the second or third digit.
    np.testing.assert_allclose(run_to_end(ours()).value, rough, rtol=0.05)
    spent, work = seconds(lambda: run_to_end(ours())), "Lasso path by 10 folds, 300 × 1,900"
    yield faster(work, spent, "`cv.glmnet`", usual, 2)
    _penalties, errors, careful = glmnet(", thresh = 1e-10", 1)
    np.testing.assert_allclose(run_to_end(ours()).value, errors, rtol=0.005)
    yield faster("The same, to three digits", spent, "`thresh = 1e-10`", careful, 2)
    whole = seconds(partial(afresh, partial(result_of, study)))
    yield faster("The same, as a whole study from its table", whole, "`cv.glmnet`", usual, 2)


def by_lars(z, y, steps):
    powers = z[:, None] ** np.arange(1, 11)
    powers = (powers - powers.mean(axis=0)) / powers.std(axis=0)
    knots, _active, slopes = lars_path(powers, y, method="lasso")
    return (powers @ [np.interp(steps, knots[::-1], each[::-1]) for each in slopes]).T


def by_libsvm(z, y, steps):
    z, unit = z[:, None] / z.std(), y.std()
    return [unit * SVR(C=cost).fit(z, y / unit).predict(z) for cost in steps]


def bias_variance(model, steps, fit):
    """The whole study, against the fits alone. The peer's time is scaled up from a few sets."""
    random = np.random.default_rng(1)
    x = random.uniform(-5, 5, (SETS_OF_THE_PEER, 100))
    x -= x.mean(axis=1, keepdims=True)
    y = 0.15 * x**3 + 5 * random.normal(size=x.shape)
    y -= y.mean(axis=1, keepdims=True)

    def peer():
        return [np.mean((fit(xs, ys, steps) - ys) ** 2, 1) for xs, ys in zip(x, y, strict=True)]

    np.testing.assert_allclose(model.fit_sets(x, y, steps).training_mse().T, peer(), rtol=0.005)
    ours = partial(afresh, partial(result_of, project("bias-variance", model=model.id)))
    work, spent = f"Bias–variance, {model.title}", seconds(peer, 3) * SETS / SETS_OF_THE_PEER
    return faster(work, seconds(ours, 3), "a loop of scikit-learn", spent, 10)


def leave_one_out():
    random, count = np.random.default_rng(1), 10_000
    x = random.normal(size=(count, 10))
    y = (random.logistic(x.sum(axis=1) / 3) > 0).astype(int)
    data = ResamplingData(Rows(x, y, ("no", "yes")), np.arange(count))
    asked = data, Logistic(), ResamplingScheme("loo", 1), Measure("log_loss", 2), [0]

    def ours():
        return run_to_end(estimate_error(*asked)).predictions.by_class[1, 0]

    def refits():
        others = (np.arange(count) != row for row in range(LEFT_OUT_BY_THE_PEER))
        return [run_to_end(logistic(x[each], y[each])).predict(x[~each])[0] for each in others]

    np.testing.assert_allclose(ours()[:LEFT_OUT_BY_THE_PEER], refits(), atol=1e-8)
    spent = seconds(refits, 3) * count / LEFT_OUT_BY_THE_PEER
    work = "Leave one out, logistic, 10,000 × 10"
    return faster(work, seconds(ours, 1), "our own refits", spent, 10)


def many_levels():
    random = np.random.default_rng(1)
    levels, x = np.arange(9_000) % 900, random.normal(size=9_000)
    y = 1.0 * (random.logistic(x) > 0)
    y[:900], y[900:1_800] = 0, 1  # no level is separated, which statsmodels could not report
    x = np.column_stack([x, np.eye(900)[levels, 1:]])

    def ours():
        table = run_to_end(logistic(x, y)).coefficients
        return table.estimates, table.std_errors

    def peer():
        result = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
        return result.params, result.bse

    np.testing.assert_allclose(ours(), peer(), rtol=0.01, atol=1e-5)  # R's rule stops sooner
    work = "Logistic regression, 9,000 rows in 900 levels"
    return faster(work, seconds(ours, 3), "statsmodels", seconds(peer, 1), 2)
