import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, make_classification
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import learnscope
from learnscope import InputError

DIABETES = load_diabetes(as_frame=True).frame
X, Y = make_classification(120, 4, flip_y=0.2, random_state=0)
CLASSES = pd.DataFrame(X).assign(y=Y + 1)


class Broken(RegressorMixin, BaseEstimator):
    def __init__(self, answer):
        self.answer = answer

    def fit(self, x, y):
        return self

    def predict(self, x):
        return np.array([self.answer] * len(x))


class Sign(ClassifierMixin, BaseEstimator):
    def fit(self, x, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, x):
        return self.classes_[1 * (x[:, 0] > 0)]


def r2(model, data=DIABETES):
    return learnscope.run("regression", data, model=model).values["r2"]


def test_least_squares_has_the_bias_and_variance_of_our_own():
    theirs = learnscope.run("bias-variance", model=LinearRegression()).values
    ours = learnscope.run("bias-variance", model="linear").values
    assert theirs["variance"] == pytest.approx(ours["variance"])


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(class_weight={1: 9}),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.9),
        LinearSVC(),
        Sign(),
    ],
)
def test_a_classifier_predicts_by_its_own_rule(model):
    result = learnscope.run("regression", CLASSES, model=model)
    assert result.values["train_error"] == pytest.approx(1 - model.fit(X, Y + 1).score(X, Y + 1))


def test_margins_rank_the_rows_where_there_are_no_probabilities():
    result = learnscope.run(
        "metrics", CLASSES, data__test=CLASSES, source="knn", knn__model=LinearSVC()
    )
    margins = LinearSVC().fit(X, Y).decision_function(X)
    assert result.values["auc"] == pytest.approx(roc_auc_score(Y, margins))


def test_the_estimator_is_seeded_but_never_changed():
    model = make_pipeline(StandardScaler(copy=False), ExtraTreesRegressor(2, max_depth=2))
    assert r2(model) == r2(model)
    assert model[-1].random_state is None
    assert not hasattr(model[0], "mean_")


def test_a_changed_estimator_is_fitted_again():
    model, columns = Ridge(0.01), [0]
    assert r2(model) > r2(model.set_params(alpha=100))
    picking = make_pipeline(FunctionTransformer(lambda x: x[:, columns]), LinearRegression())
    before = r2(picking)
    columns.append(2)
    assert r2(picking) > before


def test_a_pipeline_may_pick_and_encode_columns_by_name():
    frame = DIABETES[["bmi", "bp", "target"]].assign(bp=np.where(DIABETES.bp > 0, "high", "low"))
    encoding = make_column_transformer((OneHotEncoder(), ["bp"]), remainder="passthrough")
    picking = make_column_transformer(("passthrough", ["bmi", "bp_low"]))
    for step in (encoding, picking):
        model = make_pipeline(step, LinearRegression())
        assert r2(model, frame) == pytest.approx(r2("linear", frame))


@pytest.mark.parametrize(
    ("study", "settings"),
    [
        ("regression", {"model": BayesianRidge()}),
        ("knn", {"model": Sign()}),
        ("resampling", {"model": Sign(), "data": "moons"}),
        ("ensembles", {"model__base": Sign(), "model__members": 3}),
        ("metrics", {"source": "knn", "knn__model": Sign()}),
    ],
)
def test_it_is_named_by_its_class_and_cannot_be_saved(study, settings, tmp_path):
    result = learnscope.run(study, **settings)
    (name,) = {"BayesianRidge", "Sign"} & {*map(str, result.settings.values())}
    assert "coefficients" not in result.tables
    with pytest.raises(InputError, match=f"{name} is Python code"):
        result.save(tmp_path / "work")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("study", "settings", "text"),
    [
        ("knn", {"model": Ridge()}, "predicts numbers"),
        ("bias-variance", {"model": Sign()}, "needs classes"),
        ("ensembles", {"model": Sign()}, "base model"),
        ("ensembles", {"model": "forest", "model__base": Sign()}, "base model"),
        ("regression", {"model": KMeans()}, "neither"),
        ("regression", {"model": Ridge}, "Ridge is a class"),
        ("regression", {"model": Ridge(alpha=-1)}, "Ridge failed.*alpha"),
        ("regression", {"model": Ridge(), "model__alpha": 1}, r"set_params\(alpha="),
        ("regression", {"model": Broken(np.nan)}, "predict method gave missing"),
        ("regression", {"model": Broken([1, 2])}, "predict method gave the shape"),
    ],
)
def test_what_does_not_suit_is_refused(study, settings, text):
    with pytest.raises(InputError, match=text):
        learnscope.run(study, **settings)
