"""The CART core against scikit-learn, and against exact arithmetic where splits tie."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.trees.cart import FULL_DEPTH, grow, load_kernels, presort
from learnscope.engine.models.trees.cart.splitting import grow_tree
from learnscope.engine.models.trees.cart.tree import descend

seeds = st.integers(0, 2**32)


def fit(x, y, classes=0, weights=None, **options):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights)
    return grow(presort(np.asarray(x)), np.asarray(y), classes, weights, **options)


def predict(tree, x, depth=FULL_DEPTH):
    return tree.value[tree.leaves(x, [depth])[0]]


def sample(classes, rows=600, columns=5, seed=0):
    """Predictors that float32 holds exactly, since scikit-learn rounds to it."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)).astype(np.float32).astype(float)
    y = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] + random.normal(size=rows)
    return x, y.argsort().argsort() * classes // rows if classes else y


def splits(tree, node=0):
    """The tree as nested (column, threshold, left, right), with None for a leaf."""
    left = tree.left[node]
    if left < 0:
        return None
    return tree.column[node], tree.threshold[node], splits(tree, left), splits(tree, left + 1)


def exact_loss(y, weights, classes):
    weights = [Fraction(weight) for weight in weights]
    loss = 0
    for target in [y == label for label in range(classes)] or [y]:
        pairs = [(w, Fraction(float(value))) for w, value in zip(weights, target, strict=True)]
        mean = sum(w * value for w, value in pairs) / sum(weights)
        loss += sum(w * (value - mean) ** 2 for w, value in pairs)
    return loss


def exact_losses(x, y, weights, classes, min_leaf=1):
    """The loss after each allowed (column, threshold), in the order that breaks ties."""
    losses = {}
    for column, values in enumerate(x.T):
        for below, above in pairwise(np.unique(values)):
            sides = values <= below, values > below
            if min(side.sum() for side in sides) >= min_leaf:
                loss = sum(exact_loss(y[side], weights[side], classes) for side in sides)
                losses[column, (below + above) / 2] = loss
    return losses


def exact_splits(x, y, weights, classes, min_leaf):
    losses = exact_losses(x, y, weights, classes, min_leaf)
    if len(set(y)) == 1 or not losses:
        return None
    column, threshold = min(losses, key=losses.get)
    sides = x[:, column] <= threshold, x[:, column] > threshold
    children = (exact_splits(x[side], y[side], weights[side], classes, min_leaf) for side in sides)
    return column, threshold, *children


def test_diabetes_rss():
    x, y = load_diabetes(return_X_y=True, scaled=False)
    tree = fit(x, y, depth=3)
    assert np.sum((y - predict(tree, x)) ** 2) == pytest.approx(1308743.20354, abs=1e-5)
    assert (tree.weight @ (tree.impurity * (tree.left < 0))) == pytest.approx(1308743.20354)


@pytest.mark.parametrize("classes", [0, 2, 3, 7, 200])
@pytest.mark.parametrize("weighting", ["equal", "bootstrap", "uneven"])
@pytest.mark.parametrize("min_leaf", [1, 40])
def test_shallow_trees_equal_scikit_learn(classes, weighting, min_leaf):
    x, y = sample(classes, rows=2000)
    random = np.random.default_rng(1)
    weights = {
        "equal": np.ones(len(y)),
        "bootstrap": random.poisson(1, len(y)),
        "uneven": random.lognormal(0, 1, len(y)),
    }[weighting]
    tree = fit(x, y, classes, weights, depth=3, min_leaf=min_leaf)
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    peer = kind(max_depth=3, min_samples_leaf=min_leaf, random_state=0).fit(x, y, weights)

    # Rows that were left out could tell apart two columns that split the others alike.
    x = x[weights > 0]
    ours, theirs = tree.leaves(x, range(4)), peer.decision_path(x).tolil().rows
    theirs = np.array([path + path[-1:] * (4 - len(path)) for path in theirs]).T
    assert len(tree.left) == peer.tree_.node_count
    assert_array_equal(tree.depth[ours], peer.tree_.compute_node_depths()[theirs] - 1)
    assert_array_equal(tree.rows[ours], peer.tree_.n_node_samples[theirs])
    assert_allclose(tree.weight[ours], peer.tree_.weighted_n_node_samples[theirs])
    assert_allclose(tree.impurity[ours], peer.tree_.impurity[theirs], atol=1e-10)
    values = tree.shares() if classes else tree.value[:, None]
    assert_allclose(values[ours[-1]], peer.tree_.value[theirs[-1], 0], atol=1e-12)
    assert_allclose(predict(tree, x), peer.predict(x))
    assert tree.threshold[0] == peer.tree_.threshold[0]


@pytest.mark.parametrize("columns_per_split", [None, 8])
def test_forests_are_as_accurate_as_scikit_learn(columns_per_split):
    x, y = load_digits(return_X_y=True)
    table, random, votes = presort(x[::2]), np.random.default_rng(0), 0
    for seed in range(60):
        counts = random.multinomial(899, np.full(899, 1 / 899))
        tree = grow(table, y[::2], 10, counts, columns_per_split=columns_per_split, seed=seed)
        votes += np.eye(10)[predict(tree.bare(), x[1::2])]
    peer = RandomForestClassifier(60, max_features=columns_per_split, random_state=0)
    expected = peer.fit(x[::2], y[::2]).score(x[1::2], y[1::2])
    assert np.mean(votes.argmax(axis=1) == y[1::2]) == pytest.approx(expected, abs=0.015)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(seeds, st.sampled_from([0, 2, 3, 5]), st.integers(1, 3), st.sampled_from([1, 0.1, 1e-200]))
def test_ties_follow_the_rules_in_any_row_order(seed, classes, min_leaf, unit):
    random = np.random.default_rng(seed)
    rows = random.integers(1, 25)
    x, y = random.integers(6, size=(rows, 3)), random.integers(classes or 4, size=rows)
    counts = random.integers(4, size=rows)
    counts[0] = 1
    kept = counts > 0
    expected = exact_splits(x[kept], y[kept], counts[kept].astype(float), classes, min_leaf)
    y = y if classes else y * unit
    for order in (np.arange(rows), random.permutation(rows)):
        tree = fit(x[order], y[order], classes, counts[order] * unit, min_leaf=min_leaf)
        assert splits(tree) == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seeds, st.sampled_from([0, 2, 4]), st.sampled_from([3, 20, 100]))
def test_every_split_is_best_however_uneven_the_weights(seed, classes, orders):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(14, 2)), random.integers(classes or 100, size=14)
    weights = 10 ** random.uniform(-orders, 0, 14)
    tree = fit(x, y, classes, weights)
    paths = tree.leaves(x, range(14))
    for node in np.flatnonzero(tree.left >= 0):
        here = paths[tree.depth[node]] == node
        loss = exact_loss(y[here], weights[here], classes)
        losses = exact_losses(x[here], y[here], weights[here], classes)
        assert losses[tree.column[node], tree.threshold[node]] - min(losses.values()) < 2e-12 * loss
        assert_allclose(tree.impurity[node] * tree.weight[node], float(loss), rtol=1e-12)
    assert_array_equal(predict(tree, x), y)


def test_a_mirrored_column_never_wins_over_many_rows():
    x, y = sample(3, rows=30_000)
    tree = fit(np.hstack([x, -x]), y, 3, np.full(len(y), 1 / len(y)))
    assert tree.column.max() < x.shape[1]


def test_a_response_far_from_zero_gives_the_same_tree():
    x, y = sample(0)
    y = np.round(y * 8)
    near, far = fit(x, y), fit(x, y + 1e15)
    assert splits(far) == splits(near)
    assert_allclose(far.impurity, near.impurity, rtol=1e-12)
    assert_allclose(far.value - 1e15, near.value, atol=0.125)


@pytest.mark.parametrize(
    ("below", "above", "threshold"),
    [
        (1, 1 + 2**-52, 1),
        (1 + 2**-52, 1 + 2**-51, 1 + 2**-52),
        (2.0**1023, 1.5 * 2.0**1023, 1.25 * 2.0**1023),
        (-1.7e308, 1.7e308, 0),
        (0, 5e-324, 0),
        (-5e-324, 0, -5e-324),
    ],
)
def test_thresholds_separate_extreme_neighbours(below, above, threshold):
    x = np.array([[above], [below]])
    tree = fit(x, [1, 0], 2)
    assert tree.threshold[0] == threshold
    assert predict(tree, x).tolist() == [1, 0]


def test_equal_rows_make_one_leaf_and_a_tied_vote_goes_to_the_first_class():
    tree = fit([[0.0], [-0.0], [0.0]], [1, 2, 2], 4, [0.3, 0.1, 0.2])
    assert tree.value.tolist() == [1]
    assert_allclose(tree.shares(), [[0, 0.5, 0.5, 0]])


@pytest.mark.parametrize("columns_per_split", [None, 2])
def test_a_cut_tree_equals_one_grown_to_that_depth(columns_per_split):
    (x, y), (queries, _) = sample(0), sample(0, seed=1)
    options, depths = {"columns_per_split": columns_per_split, "seed": 5}, [0, 1, 5, 2, 2, 99]
    tree = fit(x, y, **options)
    for depth, ends in zip(depths, tree.leaves(queries, depths), strict=True):
        assert_allclose(tree.value[ends], predict(fit(x, y, depth=depth, **options), queries))


def test_leaf_values_can_be_replaced():
    x, y = sample(0)
    tree = fit(x, y, depth=3)
    sums = np.bincount(tree.leaves(x)[0], y, len(tree.left))
    assert_allclose(predict(replace(tree, value=2 * sums / tree.rows), x), 2 * predict(tree, x))


def test_columns_are_drawn_evenly_and_past_constant_ones():
    x, y = sample(0, rows=50, columns=8)
    x[:, 4:] = 1
    roots = [fit(x, y, depth=1, columns_per_split=1, seed=seed).column[0] for seed in range(2000)]
    assert_allclose(np.bincount(roots) / 2000, [0.25] * 4, atol=0.03)
    assert_array_equal(predict(fit(x, y, columns_per_split=1), x), y)


def test_constant_columns_use_up_draws():
    # The worse column wins when it is drawn with a constant, or first after both: 2/6 + 1/12.
    x, y = [[0, 0, 7, 7], [0, 1, 7, 7], [1, 1, 7, 7]], [0, 0, 1]
    roots = [fit(x, y, 2, columns_per_split=2, seed=seed).column[0] for seed in range(2000)]
    assert np.mean(roots) == pytest.approx(5 / 12, abs=0.03)


def test_threads_share_a_table():
    x, y = sample(3, rows=3000)
    table = presort(x)

    def member(seed):
        weights = np.random.default_rng(seed).poisson(1, len(y)) + seed % 2
        return splits(grow(table, y, 3, weights, [1, 1, 9, 9][seed % 4], 1, 2, seed))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(member, range(24))) == [member(seed) for seed in range(24)]
    assert_array_equal(table.order, presort(x).order)


def test_memory_does_not_grow_with_classes():
    tree = fit(*sample(200, rows=2000), 200)

    def bytes_per_node(tree):
        return sum(getattr(part, "nbytes", 0) for part in vars(tree).values()) / len(tree.left)

    assert bytes_per_node(tree) < 50
    assert bytes_per_node(tree.bare()) == 17


def test_any_kind_of_array_uses_one_compiled_kernel():
    load_kernels()
    assert grow_tree.signatures
    # Another test may have used entropy, or loaded a pickled tree, whose arrays are read-only.
    compiled = len(grow_tree.signatures), len(descend.signatures)
    x, y = sample(2)
    frozen = x.copy()
    frozen.setflags(write=False)
    expected = predict(fit(x, y, 2, depth=4), x)
    for table in (frozen, np.asfortranarray(x), x.astype(np.float32), x.repeat(2, axis=0)[::2]):
        tree = fit(table, y > 0, np.uint8(2), np.ones(len(y), int), depth=np.int32(4), seed=2**63)
        assert_array_equal(predict(tree, table), expected)
    assert (len(grow_tree.signatures), len(descend.signatures)) == compiled


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": np.empty((2, 0))}, "one predictor"),
        ({"x": [[0], [np.nan]]}, "missing or infinite"),
        ({"y": [0, 1, 1]}, "for each row"),
        ({"y": [0, np.nan]}, "finite response"),
        ({"y": [0, 1e200]}, "finite response"),
        ({"y": [0, 2], "classes": 2}, "from 0 to 1"),
        ({"y": [0, -1], "classes": 2}, "from 0 to 1"),
        ({"classes": 201}, "at most 200"),
        ({"weights": [0, 0]}, "weights"),
        ({"weights": [1, -1]}, "weights"),
        ({"weights": [1, np.nan]}, "weights"),
        ({"weights": [1e308, 1e308]}, "weights"),
        ({"depth": -1}, "depth"),
        ({"min_leaf": 0}, "each leaf"),
        ({"columns_per_split": 0}, "each split"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        fit(**{"x": [[0], [1]], "y": [0, 1]} | change)


@pytest.mark.parametrize(("x", "message"), [([[0, 1]], "columns"), ([[np.nan]], "missing")])
def test_bad_queries_are_refused(x, message):
    with pytest.raises(InputError, match=message):
        fit([[0], [1]], [0, 1]).leaves(np.array(x))
