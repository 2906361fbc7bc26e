"""KNN on every algorithm, against a plain reference and against scikit-learn."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import Model
from learnscope.engine.models.neighbours import algorithms, search
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.neighbours.space import NORMS
from tests.support import ROOT

WAYS = [
    *((algorithm, metric) for algorithm in ("BruteForce", "KdTree") for metric in NORMS),
    *((algorithm, "euclidean") for algorithm in ("MatrixProduct", "Shortlist")),
    *(("CompiledScan", metric) for metric in ("manhattan", "chebyshev")),
]
WEIGHTS = ["uniform", "distance"]
ANY_WEIGHTS = st.sampled_from([*WEIGHTS, "distance-squared"])


def plain_places(model, x, query, k):
    """Every row's distance, and its place among the K nearest."""
    units = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0, ddof=1), 1) if model.standardize else 1
    distances = np.linalg.norm((x - query) / units, NORMS[model.metric], axis=1)
    level = np.isclose(distances, np.sort(distances)[k - 1], rtol=1e-9, atol=0)
    inside = (distances < distances[level].min()).astype(float)
    return distances, inside + level * (k - inside.sum()) / level.sum()


def plain_weights(model, x, query, k):
    distances, places = plain_places(model, x, query, k)
    if model.weights == "uniform":
        return places
    power = 2 if model.weights == "distance-squared" else 1
    return places * (distances == 0) if distances.min() == 0 else places / distances**power


def plain_winner(model, x, labels, classes, query, k):
    """Of the classes that lead at K, the one that led at K − 1, or else at K − 2, and so on."""
    leaders = np.arange(classes)
    for fewer in range(k, 0, -1):
        totals = np.bincount(labels, plain_weights(model, x, query, fewer), classes)
        leaders = leaders[totals[leaders] >= totals[leaders].max() - 1e-9 * totals.sum()]
        if len(leaders) == 1:
            break
    return leaders[0]


def plain_vote(model, x, labels, classes, y, query, k):
    weights = plain_weights(model, x, query, k)
    shares = np.bincount(labels, weights, classes) / weights.sum()
    return shares, plain_winner(model, x, labels, classes, query, k), np.average(y, weights=weights)


def labelled(x, labels, classes):
    return Rows(x, labels, tuple(map(str, range(classes))))


def check(model, x, labels, queries, steps):
    classes, y = labels.max() + 2, np.sin(np.arange(len(x)))
    fit = model.fit(labelled(x, labels, classes))
    votes, means = fit.predict(queries, steps), model.fit(Rows(x, y)).predict(queries, steps).values
    winners, winning_shares = fit.winners(queries, steps)
    assert_array_equal(winners, votes.values)
    assert_allclose(winning_shares, votes.probabilities.max(axis=0), atol=1e-9)
    for step, k in enumerate(steps):
        plain = [plain_vote(model, x, labels, classes, y, query, k) for query in queries]
        shares, winner, mean = zip(*plain, strict=True)
        assert_allclose(votes.probabilities[:, step].T, shares, atol=1e-9)
        assert_array_equal(votes.values[step], winner)
        assert_allclose(means[step], mean, atol=1e-9)
    distances, places = plain_places(model, x, queries[0], steps[-1])
    near = fit.neighbours(queries[0], steps[-1])
    assert_allclose(np.bincount(near.rows, near.places, len(x)), places)
    assert_allclose(near.distances, distances[near.rows], rtol=1e-9)


def force(patch, algorithm, merging):
    patch.setattr(search, "choose_algorithm", lambda *_shape: getattr(algorithms, algorithm))
    patch.setattr(search, "SMALL", 0 if merging else 10**9)


def tables():
    rng = np.random.default_rng(1)
    lattice = rng.integers(0, 4, (600, 3)).astype(float)
    iris = load_iris()
    yield iris.data, iris.target
    for x in (
        rng.normal(size=(600, 5)),
        lattice / 10,
        lattice + 1e12,
        lattice + 1e9 * rng.integers(0, 2, (600, 1)),
        np.ones((40, 2)),
    ):
        yield x, rng.integers(0, 3, len(x))


@pytest.mark.parametrize("merging", [False, True])
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("algorithm", "metric"), WAYS)
def test_every_algorithm_follows_the_rules(monkeypatch, algorithm, metric, weights, merging):
    force(monkeypatch, algorithm, merging)
    for x, labels in tables():
        queries = np.vstack([x[:4] + 0.5, x[::37][:6]])
        model = Knn(weights=weights, metric=metric, standardize=False)
        check(model, x, labels, queries, [1, 2, 6, 25])
        check(model.changed({"standardize": True}), x, labels, queries, [4])
        check(model, x, labels, queries[3:5], [len(x)])


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("algorithm", "metric"), WAYS)
def test_ties_too_large_to_list_follow_the_rules(monkeypatch, algorithm, metric, weights):
    force(monkeypatch, algorithm, merging=True)
    monkeypatch.setattr(search, "_MOST_LISTED_TIES", 1)
    rng = np.random.default_rng(2)
    bits = 1.0 * rng.integers(0, 2, (700, 9)), rng.integers(0, 4, 700)
    for x, labels in [*tables(), bits]:
        queries = np.vstack([x[:4] + 0.5, x[::37][:6]])
        model = Knn(weights=weights, metric=metric, standardize=False)
        check(model, x, labels, queries, [1, 3])
        check(model, x, labels, queries, [1])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from(WAYS), ANY_WEIGHTS, st.booleans())
def test_tiny_tables_full_of_ties(seed, way, weights, merging):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 25), rng.integers(1, 5)
    x, queries = (rng.integers(0, 3, (n, columns)) * 0.1 for n in (rows, 4))
    model = Knn(weights=weights, metric=way[1], standardize=bool(rows > 1 and seed % 2))
    with pytest.MonkeyPatch.context() as patch:
        force(patch, way[0], merging)
        check(model, x, rng.integers(0, 4, rows), queries, range(1, rng.integers(1, rows + 1) + 1))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=40), st.integers(2, 6))
def test_a_tied_vote_goes_to_the_class_that_reached_that_count_first(outwards, classes):
    labels, counts, leaders = np.array(outwards) % classes, np.zeros(classes), []
    for label in labels:
        record = counts.max()
        counts[label] += 1
        leaders.append(label if counts[label] > record else leaders[-1])
    x, steps = np.arange(1.0, len(labels) + 1)[:, None], range(1, len(labels) + 1)
    fit = Knn().fit(labelled(x[::-1], labels[::-1], classes))
    assert fit.predict(np.zeros((1, 1)), steps).values[:, 0].tolist() == leaders
    assert fit.predict(np.zeros((1, 1)), steps[-1:]).values[0, 0] == leaders[-1]


@pytest.mark.parametrize("names", [(0, 1), (1, 0)])
@pytest.mark.parametrize(
    ("first", "second", "k", "weights"),
    [
        ([2, 3], [1, 4], 4, "uniform"),
        ([1, 2], [2, 2, 2], 3, "uniform"),  # 1 + 2/4 against 2 × 3/4
        ([1, 3], [2, 3], 4, "uniform"),
        ([2, 2], [1.5, 3], 4, "distance"),
        ([1], [2, 2, 2, 2], 5, "distance-squared"),
    ],
)
def test_tied_votes_worked_by_hand(first, second, k, weights, names):
    x = np.array([*first, *np.negative(second)], dtype=float)[:, None]
    labels = np.repeat(names, [len(first), len(second)])
    fit = Knn(weights=weights, standardize=False).fit(labelled(x, labels, 2))
    votes = fit.predict(np.zeros((1, 1)), [k])
    assert_allclose(votes.probabilities.ravel(), 0.5)
    assert votes.values[0, 0] == fit.winners(np.zeros((1, 1)), [k])[0][0, 0] == names[0]


@pytest.mark.parametrize("scale", [1e-60, 1e-21, 1, 1e15, 1e19, 1e60])
def test_the_shortlist_misses_no_point_that_float32_cannot_tell_apart(monkeypatch, scale):
    force(monkeypatch, "Shortlist", merging=False)
    rng = np.random.default_rng(10)
    x = rng.normal(size=(700, 6)) * 10.0 ** rng.integers(-7, 0, (700, 1))
    x = scale * (x + rng.normal(size=(3, 6))[np.arange(700) % 3])
    model = Knn(weights="distance-squared", standardize=False)
    check(model, x, rng.integers(0, 3, 700), x[:8] * (1 + 1e-7), [1, 6])


def test_with_two_classes_an_even_k_predicts_as_the_one_before():
    x, labels = np.random.default_rng(9).normal(size=(60, 2)), np.arange(60) % 2
    winner = Knn().fit(labelled(x, labels, 2)).predict(x, range(1, 61)).values
    assert_array_equal(winner[1::2], winner[::2])
    assert np.mean(winner[-1] != labels) > 0.3


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(2, 5), ANY_WEIGHTS, st.sampled_from([1, 6]))
def test_resamples_vote_as_their_rows_would(seed, classes, weights, decimals):
    rng = np.random.default_rng(seed)
    x, labels = rng.normal(size=(30, 2)).round(decimals), rng.integers(0, classes, 30)
    model, steps, drawn = Knn(weights=weights, standardize=False), [2, 4], rng.integers(0, 30, 30)
    predict = model.on_resamples(labelled(x, labels, classes), steps)
    found = predict(np.bincount(drawn, minlength=30))
    assume(found is not None)
    plain = [
        [plain_winner(model, x[drawn], labels[drawn], classes, q, k) for q in x] for k in steps
    ]
    assert_array_equal(found, plain)


@pytest.mark.parametrize(("algorithm", "metric"), WAYS)
def test_order_of_rows_and_names_of_classes_do_not_matter(monkeypatch, algorithm, metric):
    force(monkeypatch, algorithm, merging=True)
    x, labels = load_iris(return_X_y=True)
    order, renamed = np.random.default_rng(2).permutation(150), np.array([2, 0, 1])
    model, steps = Knn(metric=metric, standardize=False), range(1, 31)
    votes = model.fit(labelled(x, labels, 3)).predict(x, steps)
    other = model.fit(labelled(x[order], renamed[labels[order]], 3)).predict(x, steps)
    assert_allclose(other.probabilities[renamed], votes.probabilities, atol=1e-12)
    assert_array_equal(other.values, renamed[votes.values])


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize("shape", [(200, 2), (569, 30), (5_000, 2), (5_000, 20)])
def test_agrees_with_scikit_learn_without_ties(shape, metric, weights):
    rng = np.random.default_rng(3)
    x, queries = rng.normal(size=shape), rng.normal(size=(150, shape[1]))
    y, labels = rng.normal(size=len(x)), rng.integers(0, 3, len(x))
    model = Knn(k=9, weights=weights, metric=metric, standardize=False)
    peer = {"n_neighbors": 9, "weights": weights, "metric": metric}
    shares = model.fit(labelled(x, labels, 3)).predict(queries, [9]).probabilities[:, 0]
    assert_allclose(shares.T, KNeighborsClassifier(**peer).fit(x, labels).predict_proba(queries))
    means = model.fit(Rows(x, y)).predict(queries, [9]).values[0]
    assert_allclose(means, KNeighborsRegressor(**peer).fit(x, y).predict(queries), atol=1e-9)


def test_fit_sets_agrees_with_the_general_algorithm():
    rng = np.random.default_rng(4)
    (x, y), points, steps = rng.normal(size=(2, 6, 40)), np.linspace(-3, 3, 25), [1, 2, 7, 40]
    fast, general = Knn().fit_sets(x, y, steps), Model.fit_sets(Knn(), x, y, steps)
    assert_allclose(fast.predict(points), general.predict(points), atol=1e-12)
    assert_allclose(fast.training_mse(), general.training_mse(), atol=1e-12)


def test_a_shortened_list_of_equal_rows_keeps_each_class_count():
    rng = np.random.default_rng(5)
    x, labels = rng.integers(0, 2, (40_000, 2)).astype(float), rng.integers(0, 3, 40_000)
    fit = Knn(k=7).fit(labelled(x, labels, 3))
    near, equal = fit.neighbours(x[0], 7), (x == x[0]).all(axis=1)
    assert len(set(near.rows)) == len(near.rows) <= 2_000
    assert equal[near.rows].all()
    counts = np.bincount(labels[near.rows], near.places)
    assert_allclose(counts, 7 * np.bincount(labels[equal]) / equal.sum())
    assert fit.distances_computed(10) == 10 * 4 * 3


def test_many_classes_take_little_memory():
    rng = np.random.default_rng(6)
    x, labels = rng.normal(size=(20_000, 2)), rng.integers(0, 200, 20_000)
    fit = Knn(k=20_000).fit(labelled(x, labels, 200))
    tracemalloc.start()
    shares = fit.predict(x[:20], [1, 20_000]).probabilities
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 20_000
    assert_allclose(shares[:, 1, 0], np.bincount(labels) / 20_000)
    check(Knn(), x[:1_000], labels[:1_000], x[-10:], [1, 5, 300])


def test_threads_share_one_tree(monkeypatch):
    built, build = [], algorithms.KdTree.__init__
    monkeypatch.setattr(algorithms.KdTree, "__init__", lambda *args: built.append(build(*args)))
    x = np.random.default_rng(7).normal(size=(20_000, 2))
    fit = Knn().fit(Rows(x, x[:, 0]))
    assert not built
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda part: fit.predict(part, [1]).values[0], np.split(x[:800], 8)))
    assert len(built) == 1
    assert_array_equal(np.concatenate(parts), x[:800, 0])


def test_work_and_distances_follow_the_algorithm():
    rng = np.random.default_rng(8)
    small, narrow, wide = (
        Knn().fit(Rows(rng.normal(size=shape), np.zeros(shape[0])))
        for shape in [(200, 2), (50_000, 2), (50_000, 20)]
    )
    assert [fit.distances_computed(3) for fit in (small, narrow, wide)] == [600, None, 150_000]
    assert 10_000 < small.work(100) < 40_000
    assert 0 < 10 * narrow.work(100) < wide.work(100)


def test_small_tables_load_neither_numba_nor_scipy():
    script = """
import sys
import numpy as np
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.neighbours.model import METRICS, Knn
for metric in METRICS:
    for columns in (2, 30):
        x = np.random.default_rng(0).normal(size=(600, columns))
        Knn(metric=metric).fit(Rows(x, x[:, 0])).predict(x, [1])
assert not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)
