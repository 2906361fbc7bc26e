import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.models.ensembles import boosting
from learnscope.engine.models.ensembles.boosting import GradientBoosting
from learnscope.engine.models.trees.histogram.bins import MOST_BINS, binned
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.runtime.progress import run_to_end

PREDICTORS = (
    *map(Predictor, "abc"),
    Predictor("few", tuple("pqrst")),
    Predictor("many", tuple(map(str, range(300)))),
    Predictor("constant"),
)


def mixed_rows(size, classes=0, seed=0):
    """No number has more values than there are bins."""
    random = np.random.default_rng(seed)
    raw = random.integers([200, 30, 2, 5, 300, 1], size=(size, 6)).astype(float)
    y = np.sin(raw[:, 0] / 30) * raw[:, 1] / 10 + np.cos(raw[:, 3:5] * 7).sum(axis=1)
    y += random.normal(size=size)
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    return Rows(encode(PREDICTORS, raw), y, tuple("uvwx"[:classes]), PREDICTORS)


def bins_of(values):
    return run_to_end(binned(np.array(values, float)[:, None], np.zeros(1, dtype=np.int64)))


@pytest.mark.parametrize(
    ("classes", "depth", "min_leaf"), [(0, 1, 1), (0, 3, 1), (0, 6, 25), (2, 3, 1), (3, 2, 1)]
)
def test_bins_of_single_values_give_the_exact_trees(classes, depth, min_leaf, monkeypatch):
    model = GradientBoosting(members=8, rate=0.5, base=Tree(depth=depth, min_leaf=min_leaf))
    rows, new = mixed_rows(1_500, classes), mixed_rows(300, seed=1).x
    new[:, :2] += 0.4
    exact = model.fit(rows)
    monkeypatch.setattr(boosting, "_MOST_EXACT_ROWS", 0)
    fit = pickle.loads(pickle.dumps(model.fit(rows)))
    got, expected = (each.predict(new, [1, 8]) for each in (fit, exact))
    assert_allclose(got.values, expected.values, atol=1e-9)
    if classes:
        assert_allclose(got.probabilities, expected.probabilities, atol=1e-9)
    assert_allclose([m.error for m in fit.members], [m.error for m in exact.members])


def test_a_large_table_agrees_with_scikit_learn():
    random = np.random.default_rng(2)
    x = random.integers(100, size=(10_001, 5)).astype(float)
    y = x[:, 0] * np.sin(x[:, 4] / 9) + random.normal(size=len(x))
    expected = GradientBoostingRegressor(n_estimators=5).fit(x, y).predict(x + 0.3)
    got = GradientBoosting(members=5).fit(Rows(x, y)).predict(x + 0.3, [5]).values[0]
    assert_allclose(got, expected)


@pytest.mark.parametrize(
    ("size", "depth", "is_exact"), [(10_000, 1, True), (10_001, 1, False), (10_001, None, True)]
)
def test_only_shallow_trees_on_over_ten_thousand_rows_are_binned(size, depth, is_exact):
    x = np.arange(float(size))[:, None]
    model = GradientBoosting(members=1, base=Tree(depth=depth))
    threshold = model.fit(Rows(x, 1.0 * (x[:, 0] > 5_000))).members[0].function.tree.threshold[0]
    assert (threshold == 5_000.5) == is_exact
    assert abs(threshold - 5_000.5) < size / MOST_BINS


@pytest.mark.parametrize("scale", [1e-200, 1e140])
def test_the_units_of_the_response_do_not_matter(scale, monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_EXACT_ROWS", 0)
    rows, model = mixed_rows(500), GradientBoosting(members=3)
    scaled = model.fit(Rows(rows.x, rows.y * scale, (), PREDICTORS)).predict(rows.x, [3]).values
    assert_allclose(scaled / scale, model.fit(rows).predict(rows.x, [3]).values)


def test_a_constant_response_grows_no_splits():
    fit = GradientBoosting(members=2).fit(Rows(np.arange(10_001.0)[:, None], np.full(10_001, 0.1)))
    assert [len(member.function.tree.left) for member in fit.members] == [1, 1]


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_EXACT_ROWS", 0)
    monkeypatch.setattr(boosting, "_BINNED_EFFORT", 100)  # so that classes grow side by side
    rows, by_threads = mixed_rows(1_000, classes=4), []
    for threads in "13":
        monkeypatch.setenv("LEARNSCOPE_THREADS", threads)
        by_threads.append(GradientBoosting(members=4).fit(rows).predict(rows.x, [4]).probabilities)
    assert_array_equal(*by_threads)


def test_distinct_values_fill_equal_bins():
    assert_array_equal(bins_of(np.random.default_rng(0).normal(size=2_550)).counts, [10] * 255)


@pytest.mark.parametrize("common", [-9, 0, 9])
def test_a_common_value_leaves_the_other_bins_to_the_rest(common):
    table = bins_of([*np.random.default_rng(0).normal(size=1_000), *[common] * 9_000])
    *others, largest = np.sort(table.counts)
    assert (largest, max(others)) == (9_000, 4)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 3_000), st.floats(1.05, 3), st.sampled_from([-1, 1]))
def test_bins_are_ordered_and_hold_their_rows(seed, size, skew, sign):
    values = sign * np.random.default_rng(seed).zipf(skew, size).astype(float)
    table = bins_of(values)
    codes, distinct = table.codes[0], len(np.unique(values))
    assert (
        len(table.counts) == distinct if distinct <= MOST_BINS else len(table.counts) <= MOST_BINS
    )
    assert_array_equal(np.bincount(codes), table.counts)
    assert ((table.lowest[codes] <= values) & (values <= table.highest[codes])).all()
    assert (table.highest[:-1] < table.lowest[1:]).all()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(value):
    with pytest.raises(InputError, match="missing or infinite"):
        bins_of([1, value])


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_long_tail_is_fitted_as_well_in_bins_as_without(sign):
    """With equal bins the error rises by half at the row that brings them in."""
    random = np.random.default_rng(0)
    x = sign * random.lognormal(size=(20_000, 1))
    y = 2 * x[:, 0] + random.normal(size=len(x))
    fits = (GradientBoosting().fit(Rows(x[:rows], y[:rows])) for rows in (10_000, 10_001))
    exact, in_bins = (
        np.mean((fit.predict(x[10_001:], [100]).values[0] - y[10_001:]) ** 2) for fit in fits
    )
    assert in_bins == pytest.approx(exact, rel=0.05)
