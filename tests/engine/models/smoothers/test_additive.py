"""Smoothers of several predictors, and what all their fits share."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Predictor, Rows, encode
from learnscope.engine.models.smoothers.models import Loess, SmoothingSpline
from tests.engine.models.smoothers.cars import CARS, at, hat_matrix, predicted, values_of

RANDOM = np.random.default_rng(0)
U = RANDOM.random(60)
V, GROUP = np.round(U + RANDOM.normal(0, 0.15, 60), 1), RANDOM.integers(0, 3, 60)
PREDICTORS = (Predictor("u"), Predictor("group", ("a", "b", "c")), Predictor("v"))
Y = np.sin(6 * U) + V**2 + GROUP + RANDOM.normal(0, 0.2, 60)
ROWS = Rows(encode(PREDICTORS, np.column_stack([U, GROUP, V])), Y, predictors=PREDICTORS)
both = pytest.mark.parametrize("model", [SmoothingSpline(), Loess(span=0.6)], ids=lambda m: m.id)


def projection(x):
    columns = sm.add_constant(x)
    return columns @ np.linalg.pinv(columns)


@both
def test_backfitting_solves_its_equations(model):
    """Each part is its own smoother of what the other parts leave of y."""
    identity = np.eye(60)
    bends = [(identity - projection(x)) @ hat_matrix(model, x) for x in (U, V)]
    parts = [projection(ROWS.x), *bends]
    system = np.block([[identity if a is b else a for b in parts] for a in parts])
    solved = np.linalg.solve(system, np.concatenate([part @ Y for part in parts]))
    assert_allclose(predicted(model, ROWS), solved.reshape(3, -1).sum(axis=0), atol=1e-6)


def test_straight_splines_are_the_linear_model():
    assert_allclose(predicted(SmoothingSpline(df=2), ROWS), projection(ROWS.x) @ Y)


def test_the_df_add_up_and_a_sum_has_no_band():
    fit = SmoothingSpline().fit(ROWS)
    assert values_of(fit, 5) == {"df": 1 + 2 + 4 + 4, "curves": 2}
    assert not fit.intervals(ROWS.x, 5, 0.95)
    assert not fit.warnings(5)


@both
@pytest.mark.parametrize("rows", [CARS, ROWS], ids=["one", "several"])
def test_units_and_the_order_of_rows_do_not_matter(model, rows):
    is_numeric = np.ptp(rows.x, axis=0) != 1
    x = np.where(is_numeric, 2.0**40 * rows.x + 2.0**50, rows.x)
    moved = Rows(x[::-1], 1e-9 * rows.y[::-1], predictors=rows.predictors)
    assert_allclose(1e9 * predicted(model, moved)[::-1], predicted(model, rows), atol=1e-5)


@both
def test_a_copied_or_constant_predictor_does_no_harm(model):
    fit = model.fit(Rows(np.column_stack([U, U, np.ones(60)]), np.sin(6 * U)))
    fitted = fit.predict(np.array([[0.5, 0.5, 1]]), [model.complexity]).values
    assert fitted.item() == pytest.approx(np.sin(3), abs=0.05)
    assert not fit.warnings(model.complexity)


@both
def test_two_distinct_values_give_the_line_through_their_means(model):
    rows = Rows(at(0, 0, 2, 2), np.array([1.0, 3, 5, 7]))
    assert_allclose(predicted(model, rows, at(0, 1, 2)), [2, 4, 6])
    assert "nothing bends" in model.fit(rows).warnings(model.complexity)[0]


@pytest.mark.parametrize(
    ("shape", "message"), [((5, 101), "at most 100 numeric"), ((1_000_001, 2), "2,000,000")]
)
def test_too_large_a_sum_is_refused_at_the_predictors(shape, message):
    with pytest.raises(InputError, match=message) as error:
        SmoothingSpline().fit(Rows(np.random.default_rng(0).random(shape), np.zeros(shape[0])))
    assert error.value.field == "features"
