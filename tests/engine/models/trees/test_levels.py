"""Splits on factors and by entropy, against rpart, scikit-learn and a search of every set."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier

from learnscope.engine.data.rows import Predictor
from learnscope.engine.models.trees import cart
from learnscope.engine.models.trees.model import Tree
from tests.engine.models.trees.tables import factor, factor_table, rows_of

seeds = st.integers(0, 2**32)
quick = settings(derandomize=True, deadline=None, max_examples=60)

# rpart(y ~ ., maxdepth = 3, minbucket = 15, minsplit = 30, cp = -1) on `factor_table`:
# the leaves' sizes, and from its cptable the number of leaves and the loss of each pruned tree.
RPART = [
    (
        (1, 0, (30, 5), "gini"),
        [45, 52, 52, 64, 74, 77, 105, 131],
        [1, 2, 3, 4, 5, 6, 7, 8],
        [2277.825502272, 1589.121134861, 1302.341212527, 1106.299461540, 1011.350827220,
         924.385874575, 863.740104697, 822.136512908],
    ),
    ((2, 2, (30, 5), "gini"), [18, 28, 40, 47, 64, 134, 134, 135],
     [1, 2, 3, 4, 6, 8], [262, 173, 118, 100, 95, 95]),
    ((3, 4, (9, 5), "gini"), [37, 38, 44, 47, 58, 62, 117, 197],
     [1, 2, 3, 4, 6, 8], [379, 334, 295, 282, 262, 262]),
    ((4, 2, (30, 5), "gain"), [23, 45, 48, 55, 60, 79, 110, 180],
     [1, 2, 4, 5, 6, 8], [238, 169, 142, 129, 120, 120]),
    ((5, 3, (7, 4), "gain"), [20, 31, 46, 54, 54, 75, 145, 175],
     [1, 2, 3, 4, 5, 7, 8], [333, 242, 211, 187, 179, 177, 177]),
]  # fmt: skip


def loss(y, weights, classes, criterion):
    if not classes:
        return weights @ (y - np.average(y, weights=weights)) ** 2
    shares = np.bincount(y, weights) / weights.sum()
    return weights.sum() * (1 - shares @ shares if criterion == "gini" else entropy(shares, base=2))


@pytest.mark.parametrize(("table", "sizes", "leaves", "losses"), RPART)
def test_trees_and_their_pruning_equal_rpart(table, sizes, leaves, losses):
    seed, classes, levels, criterion = table
    rows = factor_table(classes, levels, seed=seed)
    fit = Tree(min_leaf=15, criterion=criterion, leaves=8).fit(rows)
    assert sorted(np.unique(fit.tree.leaves(rows.x), return_counts=True)[1]) == sizes
    assert fit.pruning.leaves.tolist() == leaves
    assert_allclose(fit.pruning.losses, losses)
    errors = fit.predict(rows.x, leaves).values - rows.y
    assert_allclose(((errors != 0) if classes else errors**2).sum(axis=1), losses)


@quick
@given(seeds, st.sampled_from([0, 2, 4]), st.sampled_from(["gini", "gain"]))
def test_no_set_of_levels_is_better(seed, classes, criterion):
    random = np.random.default_rng(seed)
    codes, y = random.integers(6, size=30), random.integers(classes or 50, size=30)
    weights = random.lognormal(size=30)
    table = cart.presort(codes[:, None], (factor("f", 6),))
    tree = cart.grow(table, y, classes, weights, depth=1, criterion=criterion)

    def loss_of(goes_right):
        sides = goes_right[codes] == 0, goes_right[codes] == 1
        return sum(loss(y[s], weights[s], classes, criterion) for s in sides if s.any())

    best = min(loss_of(np.array([0, *others])) for others in product((0, 1), repeat=5))
    assert loss_of(tree.level_branches(0)) == pytest.approx(best)
    assert tree.weight[1:] @ tree.impurity[1:] == pytest.approx(best)


@pytest.mark.parametrize("criterion", ["gini", "gain"])
def test_many_levels_of_many_classes_are_ordered_by_each_class(criterion):
    codes = np.arange(400) % 40
    labels = np.random.default_rng(0).permutation([0] * 9 + [1] * 6 + [2] * 8 + [3] * 17)
    rows = rows_of(codes[:, None], labels[codes], [factor("f", 40)], 4)
    tree = Tree(depth=None, criterion=criterion).fit(rows).tree
    assert_array_equal(tree.level_branches(0), labels == 3)
    assert len(tree.left) == 7


@pytest.mark.parametrize("splits", ["binary", "multiway"])
@pytest.mark.parametrize("commoner", [3, 33])
def test_a_level_that_a_node_never_saw_goes_with_most_rows(splits, commoner):
    codes = np.array([3, 3, 33, 33, commoner])
    fit = Tree(splits=splits).fit(rows_of(codes[:, None], codes, [factor("f", 40)]))
    expected = np.full(40, commoner)
    expected[[3, 33]] = 3, 33
    assert_array_equal(fit.predict(np.eye(40), [3]).values[0], expected)


@quick
@given(seeds, st.sampled_from([0, 2, 3]), st.sampled_from(["gini", "gain", "gain-ratio"]),
       st.sampled_from(["binary", "multiway"]), st.integers(1, 4))  # fmt: skip
def test_each_node_takes_its_best_candidate(seed, classes, criterion, splits, min_leaf):
    rows = factor_table(classes, (15, 3, 4), rows=60, seed=seed)
    model = Tree(depth=4, min_leaf=min_leaf, criterion=criterion, splits=splits)
    tree = model.fit(rows).tree
    paths = tree.leaves(rows.x, range(5))
    assert [(paths[d] == node).sum() for node, d in enumerate(tree.depth)] == tree.rows.tolist()
    assert tree.rows.min() >= min_leaf
    for node in np.flatnonzero(tree.left >= 0)[-3:]:
        found = list(model.candidates(rows, tree, node))
        name = {"gini": "gini", "gain": "entropy", "gain-ratio": "gain_ratio"}[criterion]
        costs = [getattr(each, name if classes else "rss") for each in found]
        best = np.nanmin(costs)
        if classes and criterion == "gain-ratio":
            gains = np.array([each.gain for each in found])
            best = max(np.array(costs)[gains >= np.nanmean(gains) - 1e-9])
        assert costs[tree.column[node]] == pytest.approx(best, abs=1e-9)
        assert sorted(found[tree.column[node]].rows) == sorted(tree.rows[tree.parent == node])


@pytest.mark.parametrize("classes", [2, 5])
def test_entropy_equals_scikit_learn(classes):
    rows, weights = factor_table(classes, ()), np.random.default_rng(1).lognormal(size=600)
    tree = cart.grow(cart.presort(rows.x), rows.y, classes, weights, 3, 20, criterion="gain")
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=3, min_samples_leaf=20)
    peer.fit(rows.x, rows.y, weights)
    assert_allclose(tree.impurity[tree.leaves(rows.x)[0]], peer.tree_.impurity[peer.apply(rows.x)])


def test_the_textbook_tree_and_its_working():
    """buys_computer, with the levels in the order in which they appear."""
    columns = ["00122210020112", "00012221211101", "00001110111010", "01000110001101"]
    raw = np.array([[*map(int, column)] for column in columns]).T
    rows = rows_of(raw, [*map(int, "00111010111110")], [*map(factor, "aisc", (3, 3, 2, 2))], 2)
    model = Tree(criterion="gain", splits="multiway")
    tree = model.fit(rows).tree
    assert tree.column.tolist() == [0, 2, -1, 3, -1, -1, -1, -1]
    assert tree.parent.tolist() == [-1, 0, 0, 0, 1, 1, 3, 3]
    age, income, _student, credit = model.candidates(rows, tree, 0)
    assert age.counts.tolist() == [[3, 2], [0, 4], [2, 3]]
    assert_allclose([age.gain, credit.gain], [0.246749819774, 0.0481270304083])
    assert income.gain_ratio == pytest.approx(0.0187726462224)
    income = list(Tree().candidates(rows, tree, 0))[1]
    assert sorted(income.levels) == [(0,), (1, 2)]
    assert income.gini == pytest.approx(10 / 14 * 0.42 + 4 / 14 * 0.5)
    assert not any(each.is_split for each in model.candidates(rows, tree, 2))


def test_gain_ratio_passes_over_a_name_for_each_row():
    x, y = np.arange(16), np.arange(16) >= 8
    y[0] = True
    rows = rows_of(np.column_stack([x, x]), y.astype(int), [factor("id", 16), Predictor("x")], 2)
    models = (Tree(criterion=name, splits="multiway") for name in ("gain", "gain-ratio"))
    assert [model.fit(rows).tree.column[0] for model in models] == [0, 1]


def test_gain_ratio_passes_over_a_split_whose_gain_is_below_the_average():
    """Cutting off the only row of a class has a ratio of 1, the most that there can be."""
    y = np.array([2] + [0] * 8 + [1] * 2 + [1] * 7 + [0] * 2)
    raw = np.column_stack([np.arange(20) == 0, np.arange(20) > 10])
    rows = rows_of(raw, y, [Predictor("lone"), Predictor("half")], 3)
    model = Tree(criterion="gain-ratio", depth=1)
    tree = model.fit(rows).tree
    lone, half = model.candidates(rows, tree, 0)
    assert lone.gain_ratio == pytest.approx(1)
    assert lone.gain < half.gain
    assert tree.column[0] == 1
