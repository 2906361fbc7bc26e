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
from tests.engine.models.trees.tables import factor_table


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


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_an_order_of_many_levels_lowers_a_forests_error(classes, monkeypatch):
    rows = factor_table(classes, (150,), rows=4000)
    train, test = rows.take(np.arange(2000)), rows.take(np.arange(2000, 4000))

    def error():
        errors = Forest(members=25).fit(train).predict(test.raw, [25]).values[0] - test.y
        return np.mean(errors != 0 if classes else errors**2)

    ordered = error()
    monkeypatch.setattr(cart, "with_ordered_levels", lambda table, *others: table)
    assert ordered < error()


@pytest.mark.parametrize("classes", [0, 3])
def test_rows_out_of_the_bag_have_no_say_in_that_order(classes):
    rows, draws = factor_table(classes, (150,)), np.arange(600) % 3
    table, other = cart.presort(rows.raw, rows.predictors), np.where(draws, rows.y, 1)
    first, second = (cart.with_ordered_levels(table, y, classes, draws) for y in (rows.y, other))
    assert_array_equal(first.places, second.places)
    assert sorted(first.places[2]) == [*range(150)]


@pytest.mark.parametrize("name", ["tree", "forest", "bagging", "adaboost", "gradient-boosting"])
def test_a_fold_of_trees_never_encodes_its_factors(name, monkeypatch):
    monkeypatch.delattr(rows_module, "encode")
    data = ResamplingData(factor_table(2, (100,), rows=400), np.arange(400))
    train, test = np.arange(300), np.arange(300, 400)
    predictions = run_to_end(fit_and_predict(data, MODELS[name](), [3], train, test))
    assert np.mean(predictions.values == data.y[test]) > 0.5
