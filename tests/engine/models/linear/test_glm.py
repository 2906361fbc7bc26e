import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.rows import Predictor, encode
from learnscope.engine.models.linear import irls
from learnscope.engine.models.linear.contingency import contingency_table, interaction_design
from learnscope.engine.models.linear.glm import logistic, poisson
from learnscope.engine.runtime.progress import run_to_end

seeded = settings(derandomize=True, deadline=None, max_examples=60)
seeds = st.integers(0, 2**32)


def column(*values):
    return np.array(values, dtype=float)[:, None]


@seeded
@given(seeds, st.booleans())
def test_equals_statsmodels(seed, counts):
    rng = np.random.default_rng(seed)
    x, w, offset = rng.normal(size=(120, 3)), rng.uniform(0.2, 3, 120), rng.normal(size=120)
    if counts:
        y = rng.poisson(np.exp(x[:, 0] / 2 + offset))
        fit, family = run_to_end(poisson(x, y, w, offset)), sm.families.Poisson()
    else:
        y, offset = rng.logistic(size=120) < x[:, 0], 0 * offset
        fit, family = run_to_end(logistic(x, y, w)), sm.families.Binomial()
    peer = sm.GLM(y * 1.0, sm.add_constant(x), family, offset, var_weights=w).fit(tol=1e-12)
    assert fit.converged
    assert not fit.separated
    assert_allclose(fit.coefficients.estimates, peer.params, atol=1e-6)
    assert_allclose(fit.coefficients.std_errors, peer.bse, rtol=1e-3)  # R stops sooner
    assert_allclose([fit.deviance, fit.null_deviance], [peer.deviance, peer.null_deviance])
    band = peer.get_prediction(sm.add_constant(x), offset=offset).conf_int()
    assert_allclose(fit.confidence_interval(x, offset=offset), band.T, rtol=1e-3)


def summary(fit):
    table = fit.coefficients
    last = table.estimates[-1], table.std_errors[-1], table.p_values[-1]
    first = fit.leverages[0], fit.standardised_residuals[0], fit.cooks_distances[0]
    return [*last, fit.deviance, fit.null_deviance, fit.aic, fit.pearson_dispersion, *first]


def test_british_doctors_equal_r():
    x = np.c_[np.tile(np.eye(5)[:, 1:], (2, 1)), np.repeat([0, 1], 5)]
    years = [18790, 10673, 5710, 2585, 1462, 52407, 43248, 28612, 12663, 5317]
    deaths = np.array([2, 12, 28, 28, 31, 32, 104, 206, 186, 102])
    fit = run_to_end(poisson(x, deaths, offset=np.log(years)))
    assert_allclose(
        summary(fit),
        [
            0.35453563725,
            0.10737404389,
            0.00096040968025,
            12.132366396,
            935.06733087,
            79.200306881,
            2.7888332993,
            0.25126526542,
            -2.5191193131,
            0.25535238856,
        ],
        rtol=1e-8,
    )


def test_breast_cancer_equals_r_and_is_separated_by_all_its_columns():
    x, benign = load_breast_cancer(return_X_y=True)
    fit = run_to_end(logistic(x[:, :2], 1 - benign))
    assert_allclose(
        summary(fit),
        [
            0.2181410061,
            0.037066016713,
            3.9756744273e-09,
            291.12330638,
            751.44000538,
            297.12330638,
            0.83026081168,
            0.036430580951,
            0.66668652212,
            0.0031232332117,
        ],
        rtol=1e-8,
    )
    assert run_to_end(logistic(x, benign)).separated_rows.all()


def test_complete_separation():
    fit = run_to_end(logistic(column(1, 2, 3, 4), np.array([0, 0, 1, 1])))
    assert fit.coefficients.diverging.all()
    assert np.isnan([fit.coefficients.estimates, fit.coefficients.p_values]).all()
    assert fit.predict(column(0, 2.2, 2.8, 9)).tolist() == [0, 0, 1, 1]
    assert fit.deviance == 0


def test_quasi_complete_separation_keeps_the_finite_probability():
    fit = run_to_end(logistic(column(1, 2, 2, 2, 3) + 1e9, np.array([0, 0, 1, 1, 1])))
    assert fit.coefficients.diverging.all()
    assert_allclose(fit.predict(column(1, 2, 3) + 1e9), [0, 2 / 3, 1])


def test_an_all_zero_group_diverges_alone():
    x = np.repeat(np.eye(3)[:, 1:], 2, axis=0)
    fit = run_to_end(poisson(x, np.array([2, 4, 0, 0, 5, 7])))
    assert fit.coefficients.diverging.tolist() == [False, True, False]
    assert_allclose(fit.coefficients.estimates, [np.log(3), np.nan, np.log(2)])
    assert np.isnan(fit.confidence_interval(x)[0]).tolist() == (x[:, 0] == 1).tolist()


def test_one_class_among_the_weighted_rows():
    fit = run_to_end(logistic(column(1, 2, 3), np.array([1, 1, 0]), np.array([1, 2, 0])))
    assert fit.predict(column(-50, 50)).tolist() == [1, 1]
    assert fit.deviance == 0


@pytest.mark.parametrize("x", [(-9, -5, 1e-6, 0, 5, 9), (-2, -1, 1, 0, 2, 1e9)])
def test_strong_effects_and_outliers_raise_no_alarm(x):
    fit = run_to_end(logistic(column(*x), np.array([0, 0, 0, 1, 1, 1])))
    assert fit.converged
    assert not fit.separated
    assert_allclose(fit.residuals @ np.c_[np.ones(6), x], 0, atol=1e-7)


@pytest.mark.parametrize("weight", [1e-12, 1e9])
def test_the_scale_of_the_weights_does_not_move_the_estimates(weight):
    x, y = column(1, 2, 3, 4, 5, 6), np.array([0, 0, 1, 0, 1, 1])
    plain, scaled = run_to_end(logistic(x, y)), run_to_end(logistic(x, y, np.full(6, weight)))
    assert_allclose(scaled.coefficients.estimates, plain.coefficients.estimates, rtol=1e-6)


@seeded
@given(seeds, st.integers(4, 25))
def test_separated_rows_equal_those_of_a_linear_programme(seed, rows):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 3, (rows, 3))
    y = rng.logistic(size=rows) < (x - 1) @ rng.normal(0, 2, 3)
    signed = np.c_[np.ones(rows), x] * (2 * y - 1)[:, None]
    cost, bounds = np.r_[np.zeros(4), -np.ones(rows)], [(None, None)] * 4 + [(0, 1)] * rows
    moved = linprog(cost, np.c_[-signed, np.eye(rows)], np.zeros(rows), bounds=bounds).x[4:]
    assert run_to_end(logistic(x, y)).separated_rows.tolist() == (moved > 0.5).tolist()


def table_design(cells, levels, order):
    factors = [Predictor("ABC"[k], tuple(map(str, range(n)))) for k, n in enumerate(levels)]
    design = interaction_design(factors, order)
    return design, design.columns(encode(factors, cells))


def test_running_out_of_iterations_is_not_separation(monkeypatch):
    monkeypatch.setattr(irls, "MOST_ITERATIONS", 2)
    fit = run_to_end(logistic(column(1, 2, 3, 4, 5, 6), np.array([0, 0, 1, 0, 1, 1])))
    assert not fit.converged
    assert not fit.separated
    assert np.isnan(fit.coefficients.std_errors).all()


@pytest.mark.parametrize(("model", "value"), [(logistic, 2), (poisson, -1), (poisson, 0.5)])
def test_an_unsuitable_response_is_refused(model, value):
    with pytest.raises(InputError, match="0 or"):
        run_to_end(model(column(1, 2), np.array([1, value])))


def test_tables_include_empty_cells():
    cells, counts = contingency_table(np.array([[0, 0], [1, 1], [0, 0]]), [2, 2], np.r_[1, 2, 3])
    assert cells.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]
    assert counts.tolist() == [4, 0, 0, 2]


def test_terms_and_estimates_are_in_r_order():
    levels = [3, 3, 2]
    cells, _ = contingency_table(np.zeros((1, 3), dtype=int), levels)
    design, x = table_design(cells, levels, 2)
    names = [name.replace(": ", "").replace(" × ", ":") for name in design.names[1:]]
    assert " ".join(names) == "A1 A2 B1 B2 C1 A1:B1 A2:B1 A1:B2 A2:B2 A1:C1 A2:C1 B1:C1 B2:C1"
    fit = run_to_end(poisson(x, np.arange(1, 19) ** 2 % 23))
    assert_allclose(
        summary(fit),
        [
            -1.3138339289,
            0.49801377393,
            0.0083360247723,
            15.058467593,
            67.248870131,
            110.38051747,
            3.6163734779,
            0.70593698821,
            -3.3778851409,
            1.3585253299,
        ],
        rtol=1e-8,
    )


@pytest.mark.parametrize("first", [7, 10**12, 0])
def test_a_saturated_table_diverges_only_with_an_empty_cell(first):
    cells, counts = contingency_table(np.argwhere(np.ones((2, 2))), [2, 2], np.r_[first, 3, 5, 9])
    fit = run_to_end(poisson(table_design(cells, [2, 2], 2)[1], counts))
    assert (fit.deviance, fit.df_residual, fit.converged) == (0, 0, True)
    assert fit.separated == (first == 0)
    assert_allclose(fit.fitted, counts, rtol=1e-6)


def test_large_tables_are_refused():
    with pytest.raises(InputError, match="cells"):
        contingency_table(np.zeros((1, 70), dtype=int), [2] * 70)
    cells, _ = contingency_table(np.zeros((1, 2), dtype=int), [50, 50])
    with pytest.raises(InputError, match="2,500 parameters"):
        table_design(cells, [50, 50], 2)
