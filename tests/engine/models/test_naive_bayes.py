import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.models.naive_bayes import NaiveBayes

PREDICTORS = (Predictor("a", ("p", "q", "r")), Predictor("b", ("s", "t")), Predictor("c"))


def shares(predictors, raw, y, at=None, **changes):
    rows = Rows(encode(predictors, raw), y, ("x", "y", "z"), predictors)
    x = rows.x if at is None else encode(predictors, at)
    return NaiveBayes(**changes).fit(rows).predict(x, [0]).probabilities[:, 0].T


def test_categories_are_counted_and_numbers_are_normal():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 60)
    codes = np.column_stack([random.integers(0, y + 1), random.integers(0, 2, 60)])
    numbers = random.normal(y)[:, None]
    counted = CategoricalNB().fit(codes, y).predict_proba(codes)
    np.testing.assert_allclose(shares(PREDICTORS[:2], codes, y), counted)
    both = counted * GaussianNB().fit(numbers, y).predict_proba(numbers) / np.bincount(y)
    np.testing.assert_allclose(
        shares(PREDICTORS, np.hstack([codes, numbers]), y, variance="ml"),
        both / both.sum(axis=1)[:, None],
    )


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 10**6), st.floats(0.01, 20))
def test_any_smoothing_agrees_with_scikit_learn(seed, smoothing):
    random = np.random.default_rng(seed)
    y, codes = np.arange(12) % 3, random.integers(0, [3, 2], (12, 2))
    peer = CategoricalNB(alpha=smoothing, min_categories=[3, 2]).fit(codes, y)
    got = shares(PREDICTORS[:2], codes, y, smoothing=smoothing)
    np.testing.assert_allclose(got, peer.predict_proba(codes))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6))
def test_no_smoothing_is_the_limit_of_a_little_even_where_every_class_has_a_zero(seed):
    random = np.random.default_rng(seed)
    y, codes = np.array([0, 0, 0, 1, 1, 2]), random.integers(0, [3, 2], (6, 2))
    codes[:2, 1] = 0, 1
    every = np.indices((3, 2)).reshape(2, -1).T
    none, little = (shares(PREDICTORS[:2], codes, y, every, smoothing=a) for a in (0, 1e-12))
    np.testing.assert_allclose(none, little, atol=1e-9)


def test_variances_divide_by_one_less_as_in_r():
    numbers, y = np.array([[1.0], [2], [6], [4], [8]]), np.array([0, 0, 0, 1, 1])
    joint = [3, 2] * norm.pdf(numbers, [3, 6], np.sqrt([7, 8]))
    got = shares(PREDICTORS[2:], numbers, y)
    np.testing.assert_allclose(got[:, :2], joint / joint.sum(axis=1, keepdims=True))
