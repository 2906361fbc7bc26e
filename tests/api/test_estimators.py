import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import learnscope
from learnscope import InputError
from learnscope.engine.models.base import suits
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.registry import MODELS

ESTIMATORS = [
    learnscope.estimator(name, task=task, **({"members": 5} if "members" in model.kinds() else {}))
    for name, model in MODELS.items()
    for task in ("classification", "regression")
    if suits(model, task == "classification") and not model.has(Capability.CONTINGENCY_TABLE)
]
WINE = load_wine(return_X_y=True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_the_checks_of_scikit_learn(estimator):
    failed = [
        each for each in check_estimator(estimator, on_fail=None) if each["status"] == "failed"
    ]
    assert [(each["check_name"], each["exception"]) for each in failed] == []


@pytest.mark.parametrize("name", ["linear", "ridge", "lasso"])
def test_coefficients_are_in_the_predictors_own_units(name):
    x, y = WINE[0][:, 1:], WINE[0][:, 0]
    fit = learnscope.estimator(name)
    assert not hasattr(fit, "coef_")
    fit.fit(x, y)
    assert x @ fit.coef_ + fit.intercept_ == pytest.approx(fit.predict(x))
    assert not hasattr(learnscope.estimator("knn").fit(*WINE), "coef_")


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_coefficients_agree_with_statsmodels(classes):
    frame = pd.DataFrame(WINE[0][:, :2], columns=["a", "b"]).assign(y=WINE[1] % classes)
    fit = learnscope.estimator("logistic").fit(frame[["a", "b"]], frame.y)
    others = smf.mnlogit("y ~ a + b", frame).fit(disp=0).params.to_numpy().T
    expected = others if classes == 2 else [np.zeros(3), *others]
    assert np.column_stack([fit.intercept_, fit.coef_]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("divisor", [1, 4])
def test_poisson_coefficients_agree_with_statsmodels_on_fractions_too(divisor):
    frame = pd.DataFrame({"x": range(12), "kind": list("abc") * 4})
    frame["y"] = np.array([0, 1, 3, 2, 0, 7, 4, 5, 9, 8, 6, 21]) / divisor
    fit = learnscope.estimator("poisson").fit(frame[["kind", "x"]], frame.y)
    expected = smf.poisson("y ~ kind + x", frame).fit(disp=0).params
    assert [fit.intercept_, *fit.coef_] == pytest.approx(list(expected))
    assert fit.coef_names_ == ["kind: b", "kind: c", "x"]
    assert bool(fit.notes_) == (divisor > 1)


def test_the_task_tells_classifiers_from_regressors():
    assert is_classifier(learnscope.estimator("tree"))
    assert is_regressor(learnscope.estimator("tree", task="regression"))
    assert is_regressor(learnscope.estimator("ridge"))
    with pytest.raises(InputError, match="task='regression'"):
        learnscope.estimator("tree").fit([[1], [2], [3]], [0.1, 0.2, 0.3])


def test_a_grid_search_agrees_with_scikit_learn():
    x, y = load_diabetes(return_X_y=True)
    knn = learnscope.estimator("knn", task="regression", standardize=False)
    ours = GridSearchCV(knn, {"k": np.array([1, 10])}).fit(x, y)
    theirs = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 10]}).fit(x, y)
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert ours.best_estimator_.k == 10


def test_nested_settings_follow_the_base_model():
    bagging = learnscope.estimator("bagging", members=3)
    assert bagging.get_params()["base__depth"] is None
    changed = clone(bagging).set_params(base="knn", base__k=1)
    changed.members = 4
    assert repr(changed) == "Classifier('bagging', members=4, base='knn', base__k=1)"
    assert "base__depth" not in changed.get_params()
    assert changed.fit(*WINE).score(*WINE) > 0.95


def test_categorical_columns_are_matched_by_level():
    frame = pd.DataFrame({"x": np.arange(12.0) ** 0.5, "kind": list("abc") * 4, "y": range(12)})
    fit = learnscope.estimator("linear").fit(frame[["x", "kind"]], frame.y)
    new = pd.DataFrame({"x": [1.0, 2.0], "kind": pd.Categorical(["c", "b"], ["c", "b", "z"])})
    expected = smf.ols("y ~ x + kind", frame).fit().predict(new.astype({"kind": str}))
    assert fit.predict(new) == pytest.approx(expected)
    with pytest.raises(InputError, match="lack: z"):
        fit.predict(new.assign(kind="z"))


def test_an_ensemble_of_foreign_members_pickles():
    fit = learnscope.estimator("bagging", members=3, base=LinearSVC()).fit(*WINE)
    assert (pickle.loads(pickle.dumps(fit)).predict(WINE[0]) == fit.predict(WINE[0])).all()


def test_scores_are_not_offered_as_probabilities_and_filters_stay():
    learnscope.estimator("svm").fit(*WINE)
    warnings.resetwarnings()
    fit = learnscope.estimator("svm").fit(*WINE)
    assert fit.decision_function(WINE[0]).shape == (178, 3)
    assert not hasattr(fit, "predict_proba")
    assert warnings.filters == []


@pytest.mark.parametrize(
    "arguments",
    [{"model": "forrest"}, {"model": "knn", "k": 0}, {"model": "lda", "task": "regression"}],
)
def test_bad_arguments_are_refused_at_once(arguments):
    with pytest.raises(InputError):
        learnscope.estimator(**arguments)


def test_a_date_is_a_trend_in_days():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=12)})
    fitted = learnscope.estimator("linear").fit(days[:10], 2.0 * np.arange(10))
    assert fitted.predict(days[10:]) == pytest.approx([20, 22])


def test_the_log_linear_model_says_why_it_is_no_estimator():
    with pytest.raises(InputError, match="predicts no rows"):
        learnscope.estimator("loglinear")
