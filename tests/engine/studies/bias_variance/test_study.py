import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial import Legendre
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.simulated.streams import open_stream
from learnscope.engine.models.base import Model
from learnscope.engine.models.linear.models import Ridge
from learnscope.engine.models.linear.ridge_sets import ridge_sets
from learnscope.engine.results.result import Press
from learnscope.engine.studies.bias_variance.settings import VIEWS
from learnscope.engine.studies.bias_variance.squared_bias import Deviations, group_members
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


def tree(x, y, depth, weights):
    fit = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=5).fit(x[:, None], y)
    return lambda at: fit.predict(at[:, None])


@pytest.mark.parametrize(
    ("fit", "changes"),
    [
        (tree, {"model": "tree", "model__depth": 4, "model__min_leaf": 5}),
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
    assert got["values"]["variance"] == pytest.approx(curves.var(axis=0, ddof=1).mean(), rel=1e-2)
    if fit is not tree:
        weights = changes.get("model__weights")
        curves = np.array([fit(x, 15 * np.sin(x), 4, weights)(grid) for x in xs])
    over_x = (curves.mean(axis=0) - 15 * np.sin(grid)) ** 2 - curves.var(axis=0, ddof=1) / 130
    assert got["values"]["bias_squared"] == pytest.approx(over_x.mean(), rel=2e-2)


def over_x(*arguments, **changes):
    return run("bias-variance", *arguments, view="tradeoff", **changes)["tables"]["over_x"]


@pytest.mark.parametrize("n", [13, 30, 1000])
def test_a_polynomial_that_holds_the_truth_has_no_bias_on_any_curve(n):
    assert column(over_x("lecture", n=n, repeats=200), "bias_squared")[3:] == [0] * 10
    start = project("bias-variance", n=n, repeats=200, model__degree=12, complexities="12")
    bundle = result_of(start).plot("bundle")
    mean = mark(bundle, "mean")
    np.testing.assert_allclose(mean.y, 0.15 * (mean.x - 5) ** 3, atol=1e-3)
    band = mark(result_of(start.changed({"view": "across-x"})).plot("across-x"), "BIAS")
    np.testing.assert_allclose(band.high, band.low, atol=1e-6)


def test_a_line_on_the_cubic_has_the_bias_that_integration_gives():
    # x³ less its projection on a line is 2/5 of the Legendre P₃, whose mean square is 1/7.
    exact = (0.15 * 5**3 * 2 / 5) ** 2 / 7
    assert over_x(n=1000, repeats=50)[1]["bias_squared"] == pytest.approx(exact, rel=2e-3)


def test_a_deep_tree_on_a_constant_has_only_a_bound_on_its_bias():
    result = result_of(project("bias-variance", function="1", model="tree", model__depth=12))
    values = {value.key: value for value in result.values}
    # The plain estimate would be variance / N, or 0.05.
    assert values["bias_squared"].value <= values["bias_squared_bound"].value < 0.03
    assert (values["bias_squared"].headline, values["bias_squared_bound"].headline) == (False, True)


def test_a_bias_that_noise_swamps_is_undefined_and_marked():
    result = result_of(project("bias-variance", function="step", n=30, model__degree=12))
    assert result.json()["values"]["bias_squared"] is None
    assert result.json()["values"]["test_mse"] > 1000
    tradeoff = result.plot("tradeoff")
    gaps = mark(tradeoff, "bias").x[np.isnan(mark(tradeoff, "bias").y)]
    assert [m.x for m in tradeoff.marks if getattr(m, "text", "") == "?"] == list(gaps)
    assert 12 in gaps
    assert np.isnan(mark(result.plot("bundle"), "mean").y[[0, -1]]).all()


def test_squared_bias_is_unbiased_and_its_standard_error_is_no_smaller_than_its_spread():
    fits = 0.3 + np.random.default_rng(0).normal(size=(4000, 25, 1))
    members = group_members(0, 25)
    deviations = Deviations.of(members, members @ fits, np.zeros(1))
    estimates, errors = deviations.mean_square(np.ones(1))
    assert estimates.mean() == pytest.approx(0.09, abs=0.007)
    assert 1 <= np.sqrt(np.mean(errors**2)) / estimates.std() < 1.3
    assert np.mean(deviations.mean_error**2) == pytest.approx(1 / 25, rel=0.03)


@settings(max_examples=15)
@given(st.sampled_from(["polynomial", "knn", "tree"]), st.integers(1, 40), st.integers(0, 99))
def test_the_three_parts_add_up_wherever_they_are_known(model, repeats, seed):
    for row in over_x(model=model, function="sine", n=20, repeats=repeats, seed=seed):
        assert row["test_mse"] >= 25
        if row["bias_squared"] is not None:
            assert row["test_mse"] == pytest.approx(row["bias_squared"] + row["variance"] + 25)


def test_a_large_bias_at_x0_that_is_only_noise_gets_a_note():
    assert run("bias-variance", "lecture")["notes"] == run("bias-variance")["notes"] == []
    for view in ("overview", "terms"):
        (note,) = run("bias-variance", "lecture", n=30, model__degree=12, view=view)["notes"]
        assert note.endswith("for: Degree 12.")


@pytest.mark.parametrize("view", VIEWS)
def test_a_label_names_one_number(view):
    result = result_of(project("bias-variance", view=view, repeats=5))
    at_x0 = [each.label for each in result.tables[0].columns if "MSE" in each.label]
    assert not {value.label for value in result.values if value.key == "test_mse"} & {*at_x0}


def test_a_wild_degree_does_not_flatten_the_other_panels():
    plot = result_of(project("bias-variance", n=15, repeats=50, view="across-x")).plot("across-x")
    assert 25 < plot.y.high < 500


def test_ensembles_offer_only_what_applies_to_one_numeric_predictor():
    vote, bagging = (project("bias-variance", model=model) for model in ("vote", "bagging"))
    assert vote.shown_settings()["model.voters"] == "knn, tree, linear"
    assert vote.study.control_states(vote.data)["model.voting"].hidden
    assert "lda" not in bagging.study.control_states(bagging.data)["model.base"].options


def test_more_bagged_trees_are_neither_best_nor_overfitting():
    result = result_of(project("bias-variance", "bagging", repeats=3, n=20))
    assert {getattr(each, "text", "?") for each in result.plot("tradeoff").marks} == {"?"}
    assert "Best" not in [value.label for value in result.values if value.headline]


@pytest.mark.parametrize(("n", "degree"), [(2, 10), (15, 15), (60, 1)])
def test_ridge_on_many_sets_equals_one_fit_at_a_time(n, degree):
    x, y = np.random.default_rng(n).uniform(100, 110, (2, 6, n))
    steps, at = [1e-3, 1, 1e5], np.linspace(100, 110, 9)
    (together,) = ridge_sets(x, [y], degree, steps)
    alone = Model.fit_sets(Ridge(degree=degree), x, y, steps)
    np.testing.assert_allclose(together.predict(at), alone.predict(at), rtol=1e-7)
    np.testing.assert_allclose(together.training_mse(), alone.training_mse(), atol=1e-9)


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
