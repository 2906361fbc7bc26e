import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Legendre
from sklearn.neighbors import KNeighborsRegressor

from engine.errors import InputError
from engine.results import Press
from engine.streams import open_stream
from tests.support import column, mark, project, result_of, run


def test_the_lecture_preset_gives_rs_table():
    table = run("bias-variance", "lecture")["tables"]["at_x0"]
    assert column(table, "complexity") == [1, 3, 6, 12]
    in_r = {
        "test_mse": ([32.09436, 25.39866, 26.03019, 27.99150], 5e-6),
        "bias_squared": ([6.9552496, 0.0014614, 0.0011937, 0.0047051], 5e-8),
        "variance": ([0.6985917, 0.7204642, 1.3122572, 3.0742542], 5e-8),
    }
    for key, (values, last_digit) in in_r.items():
        assert column(table, key) == pytest.approx(values, abs=last_digit)


def polynomial(x, y, degree, weights):
    return Legendre.fit(x, y, degree)


def neighbours(x, y, k, weights):
    fit = KNeighborsRegressor(k, weights=weights).fit(x[:, None], y)
    return lambda at: fit.predict(at[:, None])


@pytest.mark.parametrize(
    ("fit", "changes"),
    [
        (polynomial, {"model__degree": 4}),
        (neighbours, {"model": "knn", "model__k": 4}),
        (neighbours, {"model": "knn", "model__k": 4, "model__weights": "distance"}),
    ],
)
def test_every_number_equals_a_plain_loop(fit, changes):
    got = run("bias-variance", function="sine", n=40, repeats=130, complexities="4", **changes)
    uniforms, normals = open_stream("numpy", 1).rounds(130, 40, 41)
    xs, grid = 10 * uniforms, np.linspace(0.0025, 9.9975, 2000)
    ys = 15 * np.sin(xs) + 5 * normals[:, :40]
    fits = [fit(x, y, 4, changes.get("model__weights")) for x, y in zip(xs, ys, strict=True)]
    at_x0, curves = (np.array([f(at) for f in fits]) for at in (np.array([8.0]), grid))
    losses = (15 * np.sin(8) + 5 * normals[:, 40] - at_x0[:, 0]) ** 2
    bias_squared = (at_x0.mean() - 15 * np.sin(8)) ** 2
    assert got["tables"]["at_x0"][0] == pytest.approx(
        {
            "complexity": 4,
            "test_mse": losses.mean(),
            "bias_squared": bias_squared,
            "variance": at_x0.var(),
            "noise_variance": 25,
            "sum": bias_squared + at_x0.var() + 25,
            "standard_error": losses.std(ddof=1) / np.sqrt(130),
        }
    )
    training = np.mean([(f(x) - y) ** 2 for f, x, y in zip(fits, xs, ys, strict=True)])
    assert got["values"]["training_mse"] == pytest.approx(training)
    assert got["values"]["variance"] == pytest.approx(curves.var(axis=0).mean(), rel=1e-2)
    over_x = np.mean((curves.mean(axis=0) - 15 * np.sin(grid)) ** 2)
    assert got["values"]["bias_squared"] == pytest.approx(over_x, rel=1e-2)


@given(seed=st.integers(0, 10**6), n=st.integers(15, 60), start=st.floats(-1e4, 1e4))
def test_without_noise_the_mse_is_bias_squared_plus_variance(seed, n, start):
    range_ = {"x_min": start, "x_max": start + 3}
    got = run("bias-variance", function="sine", noise=0, n=n, repeats=20, seed=seed, **range_)
    for row in got["tables"]["at_x0"]:
        assert row["test_mse"] == pytest.approx(row["sum"], rel=1e-6, abs=1e-12)


def test_an_exact_fit_picks_the_simplest_exact_degree():
    assert run("bias-variance", function="2x^2-x", noise=0)["values"]["best_complexity"] == 2


def test_a_replay_equals_a_shorter_run():
    assert run("bias-variance", shown=137) == run("bias-variance", repeats=137)


def test_the_next_sample_adds_one_fit_and_one_dot_and_the_axes_stay():
    third, fourth = (result_of(project("bias-variance", shown=shown)) for shown in (3, 4))
    fits = [np.isnan(mark(result.plot("bundle"), "fits").y).sum() for result in (third, fourth)]
    dots = [mark(result.plot("predictions"), "dots").y.reshape(4, -1) for result in (third, fourth)]
    assert fits == [3, 4]
    np.testing.assert_allclose(dots[1][:, :3], dots[0])
    assert [plot.y for plot in third.plots] == [plot.y for plot in fourth.plots]


def test_one_repeat_has_no_standard_error():
    assert run("bias-variance", repeats=1)["tables"]["at_x0"][0]["standard_error"] is None


def test_the_flexible_side_is_labelled_overfitting_for_either_model():
    for model, flexible_end in [("polynomial", "high"), ("knn", "low")]:
        plot = result_of(project("bias-variance", model=model)).plot("tradeoff")
        label = next(m for m in plot.marks if "overfitting" in getattr(m, "text", ""))
        assert label.x == getattr(plot.x, flexible_end)


def test_x0_is_dragged_only_from_its_line_and_stays_in_range():
    grab = result_of(project("bias-variance")).plot("bundle").grab
    assert grab(Press(3, 0, 0.2, 1)) is None
    assert grab(Press(8.1, 0, 0.2, 1))(Press(14, 0, 0.2, 1)) == {"x0": 10}


@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [
        ({"n": 10}, "complexities", "Degree 12 needs at least 13 points"),
        ({"model": "knn", "model__k": 101}, "model.k", "largest K allowed is 100"),
        ({"model": "knn", "complexities": "0"}, "complexities", "from 1"),
        ({"function": "log(x)"}, "function", "x = 0"),
        ({"x_max": 0}, "x_max", "above its start"),
        ({"x0": 11}, "x0", "from 0 to 10"),
        ({"n": 5000, "repeats": 10**6}, "repeats", "at most 40,000"),
    ],
)
def test_impossible_settings_are_refused_before_any_work(changes, field, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        next(project("bias-variance", **changes).run())
    assert refusal.value.field == field


def test_one_neighbour_has_no_training_error_at_all():
    assert run("bias-variance", model="knn", model__k=1, repeats=5)["values"]["training_mse"] == 0
