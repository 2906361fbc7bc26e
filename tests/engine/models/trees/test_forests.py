"""Ensembles of trees on tables with factors."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learnscope.engine.data import rows as rows_module
from learnscope.engine.evaluation.folds import ResamplingData, fit_and_predict
from learnscope.engine.models.ensembles.bagging import Forest
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.registry import MODELS
from learnscope.engine.models.trees import cart
from learnscope.engine.runtime.progress import run_to_end
from tests.engine.models.trees.tables import factor, factor_table, rows_of


def test_a_forest_draws_predictors_and_knows_their_columns():
    rows = factor_table(0, (300, 40), rows=200)
    assert Forest().columns_a_split(rows) == 2
    spans = slice(0, 1), slice(1, 2), slice(2, 302), slice(302, 342)
    for member in Forest(members=12).changed({"base.depth": 1}).fit(rows).members:
        used = [place for place, span in enumerate(spans) if not member.ignores(span)]
        assert used == [member.function.tree.column[0]]


@pytest.mark.parametrize("levels", [(5, 12), (5, 50)])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_forest_is_the_same_on_any_threads_and_one_by_one(classes, levels, monkeypatch):
    rows, model = factor_table(classes, levels, rows=1500), Forest(members=6)
    monkeypatch.setenv("LEARNSCOPE_THREADS", "3")
    shared = model.fit(rows).predict(rows.x, [1, 6])
    monkeypatch.setenv("LEARNSCOPE_THREADS", "1")
    alone = run_to_end(Ensemble.fitting(model, rows)).predict(rows.raw, [1, 6])
    assert_array_equal(shared.values, alone.values)
    assert_array_equal(shared.probabilities, alone.probabilities)


def test_many_levels_of_noise_cost_a_forest_little():
    rows = factor_table(0, (), rows=3000)
    codes = np.random.default_rng(1).integers(200, size=3000)
    noisy = rows_of(
        np.column_stack([rows.raw, codes]), rows.y, (*rows.predictors, factor("f", 200))
    )

    def error(rows):
        fit = Forest(members=25).fit(rows.take(np.arange(2000)))
        return np.mean((fit.predict(rows.raw[2000:], [25]).values[0] - rows.y[2000:]) ** 2)

    assert error(noisy) < 1.05 * error(rows)


def test_rows_out_of_the_bag_have_no_say_in_the_order_of_levels():
    rows, draws = factor_table(0, (150,)), np.arange(600) % 3
    table, other = cart.presort(rows.raw, rows.predictors), np.where(draws, rows.y, 1)
    first, second = (cart.with_ordered_levels(table, y, draws) for y in (rows.y, other))
    assert_array_equal(first.places, second.places)
    assert sorted(first.places[2]) == [*range(150)]


def test_a_small_node_sends_a_level_that_it_lacks_by_its_place_in_the_order():
    codes = np.arange(40)
    y = (codes * 7 % 40).astype(float)
    table = cart.with_ordered_levels(
        cart.presort(codes[:, None], (factor("f", 40),)), y, np.ones(40)
    )
    tree = cart.grow(table, y, 0, np.isin(y, [2, 3, 30]), depth=1)
    assert_array_equal(tree.level_branches(0), y > 16.5)


@pytest.mark.parametrize("name", ["tree", "forest", "bagging", "adaboost", "gradient-boosting"])
def test_a_fold_of_trees_never_encodes_its_factors(name, monkeypatch):
    monkeypatch.delattr(rows_module, "encode")
    data = ResamplingData(factor_table(2, (100,), rows=400), np.arange(400))
    train, test = np.arange(300), np.arange(300, 400)
    predictions = run_to_end(fit_and_predict(data, MODELS[name](), [3], train, test))
    assert np.mean(predictions.values == data.y[test]) > 0.5


@pytest.mark.parametrize("levels", [(4,), (20,)])
def test_a_forest_with_more_columns_than_predictors_says_that_it_is_bagging(levels):
    rows = factor_table(0, levels, rows=60)
    count = len(rows.named_predictors)
    assert not Forest(members=2, columns=count).fit(rows).warnings(0)
    (warning,) = Forest(members=2, columns=count + 1).fit(rows).warnings(0)
    assert f"the data have {count}, so this forest is bagging" in warning
