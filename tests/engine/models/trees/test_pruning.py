import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.models.entries import ModelList
from learnscope.engine.models.grid import Grid
from learnscope.engine.models.registry import MODELS
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.settings.fields import Place
from learnscope.engine.studies.common.path_plots import path_states
from tests.engine.models.trees.tables import factor_table, rows_of


def test_the_sequence_equals_scikit_learn():
    rows = factor_table(0, ())
    pruning = Tree(depth=None, min_leaf=5, leaves=3).fit(rows).pruning
    peer = DecisionTreeRegressor(min_samples_leaf=5).cost_complexity_pruning_path(rows.x, rows.y)
    assert_allclose(pruning.alphas[::-1] / len(rows), peer.ccp_alphas)
    assert_allclose(pruning.losses[::-1] / len(rows), peer.impurities)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([0, 2, 3]), st.sampled_from(["binary", "multiway"]))
def test_each_tree_has_the_least_cost_at_its_alpha(seed, classes, splits):
    rows = factor_table(classes, (4, 3), rows=40, seed=seed)
    fit = Tree(depth=None, leaves=1, splits=splits).fit(rows)
    pruning, whole = fit.pruning, fit.pruning.whole
    own = whole.weight - whole.counts().max(axis=1) if classes else whole.weight * whole.impurity

    def least_cost(node, alpha):
        below = [least_cost(child, alpha) for child in np.flatnonzero(whole.parent == node)]
        return min(own[node] + alpha, sum(below) if below else np.inf)

    assert (np.diff(pruning.alphas) <= 0).all()
    for leaves, alpha, loss in [*zip(pruning.leaves, pruning.alphas, pruning.losses, strict=True)][
        :6
    ]:
        assert loss + alpha * leaves == pytest.approx(least_cost(0, alpha), abs=1e-9)
    for most in (1, 2, 5, 9, 99):
        tree, along = pruning.tree(most), fit.predict(rows.x, [most])
        assert (tree.left < 0).sum() == pruning.leaves[pruning.leaves <= most].max()
        ends = tree.leaves(rows.x)[0]
        assert_array_equal(tree.value[ends], along.values[0])
        if classes:
            assert_allclose(tree.shares()[ends].T, along.probabilities[:, 0])


def test_a_tree_with_no_split_is_its_own_sequence():
    rows = factor_table(0, rows=5)
    fit = Tree(leaves=4).fit(rows_of(rows.raw, np.ones(5), rows.predictors))
    assert fit.pruning.leaves.tolist() == [1]
    assert fit.predict(rows.x, [1, 4]).values.tolist() == [[1] * 5] * 2


@pytest.mark.parametrize("text", ["depth=2,4; leaves=2,5,all", "depth=2,4", "leaves=3,4"])
@pytest.mark.parametrize("leaves", [None, 3])
def test_a_grid_predicts_along_either_path_what_each_cell_would(text, leaves):
    rows, grid = factor_table(0, rows=80), Grid.parse(Tree(leaves=leaves), text)
    for path in grid.paths:
        along = path.model.at(path.steps[-1]).fit(rows).predict(rows.x, path.steps).values
        for values, model in zip(along, map(grid.model_at, path.cells), strict=True):
            assert_allclose(values, model.fit(rows).predict(rows.x, [model.complexity]).values[0])


@pytest.mark.parametrize("name", ["bagging", "adaboost"])
def test_members_are_pruned(name):
    model = MODELS[name](members=3, base=Tree(depth=None, leaves=4))
    fit = model.fit(factor_table(2, (5, 4)))
    assert all(1 < (each.function.tree.left < 0).sum() <= 4 for each in fit.members)


def test_gradient_boosting_offers_no_pruning():
    model = MODELS["gradient-boosting"]()
    assert "base.leaves" not in model.flat()
    with pytest.raises(InputError, match="without pruning"):
        model.changed({"base.leaves": 3})


def test_the_leaves_come_into_sight_once_they_are_the_path():
    assert list(path_states(Tree(), 100)) == ["model.depth"]
    assert path_states(Tree(leaves=4), 100)["model.leaves"].place is Place.MODEL


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("tree(leaves=20)", None),
        ("tree(depth=3, leaves=20)", 3),
        ("tree(depth=5, leaves=20)", 5),
        ("adaboost(base=tree(leaves=6))", None),
        ("adaboost(base=tree(depth=1, leaves=6))", 1),
        ("bagging(base=tree(depth=3, leaves=20))", 3),
    ],
)
def test_pruning_starts_from_a_full_tree_unless_a_depth_is_given(text, depth):
    models = ModelList("", MODELS)
    entry = models.entry(text)
    tree = entry.model.base_model or entry.model
    assert tree.depth == tree.changed({"leaves": 9}).depth == depth
    assert models.entry(entry.text()) == entry
    assert ("Depth" in entry.title) == bool(depth)


def test_a_grid_of_leaves_reaches_the_whole_tree():
    rows = factor_table(0, ())
    model = Grid.parse(Tree(), "leaves=2..40").model
    fit = model.fit(rows)
    assert fit.pruning.leaves[-1] == model.grid(len(rows))[-1] == len(rows)
    assert Tree(depth=5).changed({"leaves": 20}).grid(len(rows))[-1] == 2**5


def test_a_fit_can_be_stopped_between_its_stages():
    assert [step.done for step in Tree(leaves=3).fitting(factor_table(0, ()))] == [0, 1, 2]
