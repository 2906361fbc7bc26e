import numpy as np
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.models.naive_bayes import NaiveBayes

PREDICTORS = (Predictor("a", ("p", "q", "r")), Predictor("b", ("s", "t")), Predictor("c"))


def shares(predictors, raw, y):
    rows = Rows(encode(predictors, raw), y, ("x", "y", "z"), predictors)
    return NaiveBayes().fit(rows).predict(rows.x, [0]).probabilities[:, 0].T


def test_categories_are_counted_and_numbers_are_normal():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 60)
    codes = np.column_stack([random.integers(0, y + 1), random.integers(0, 2, 60)])
    numbers = random.normal(y)[:, None]
    counted = CategoricalNB().fit(codes, y).predict_proba(codes)
    np.testing.assert_allclose(shares(PREDICTORS[:2], codes, y), counted)
    both = counted * GaussianNB().fit(numbers, y).predict_proba(numbers) / np.bincount(y)
    np.testing.assert_allclose(
        shares(PREDICTORS, np.hstack([codes, numbers]), y), both / both.sum(axis=1)[:, None]
    )
