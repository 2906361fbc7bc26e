import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import Lasso, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from learnscope.engine.core.errors import InputError
from learnscope.engine.data import table_source
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.linear.models import Logistic
from learnscope.engine.results.result import Press
from tests.support import column, mark, project, result_of, run, table


def random_frame(seed, rows=80):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"u": random.normal(50, 9, rows), "g": random.permutation(np.resize(list("cab"), rows))}
    )
    eta = 0.04 * (frame.u - 50) + 0.5 * (frame.g == "b")
    frame["t"] = random.uniform(1, 5, rows)
    frame["number"] = eta + random.normal(size=rows)
    frame["count"] = random.poisson(frame.t * np.exp(eta))
    frame["yes"] = 1 * (random.random(rows) < 1 / (1 + np.exp(-eta)))
    return frame


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["linear", "polynomial", "logistic", "poisson"]))
def test_inference_and_predictions_equal_statsmodels(seed, model):
    frame, new = random_frame(seed), pd.DataFrame({"u": [55.0], "g": ["c"]})
    target, changes, peer = {
        "linear": ("number", {}, smf.ols("number ~ g + u", frame)),
        "polynomial": ("number", {"model__degree": 2}, smf.ols("number ~ g + u + I(u**2)", frame)),
        "logistic": ("yes", {}, smf.glm("yes ~ g + u", frame, family=sm.families.Binomial())),
        "poisson": (
            "count",
            {"exposure": "t"},
            smf.glm("count ~ g + u", frame, family=sm.families.Poisson(), exposure=frame.t),
        ),
    }[model]
    start = project(
        "regression",
        None,
        table(frame.to_csv(index=False)),
        target=target,
        features="g,u",
        model=model,
        query="c,55",
        level=0.9,
        **changes,
    )
    got, fit = result_of(start).json(), peer.fit()
    rows, (low, high) = got["tables"]["coefficients"], fit.conf_int(0.1).to_numpy().T
    assert column(rows, "term")[:4] == ["(intercept)", "g: b", "g: c", "u"]
    expected = {
        "estimate": fit.params,
        "std_error": fit.bse,
        "p_value": fit.pvalues,
        "low": low,
        "high": high,
    }
    for key, values in expected.items():
        assert column(rows, key) == pytest.approx(list(values), rel=1e-3, abs=1e-5)
    interval = fit.get_prediction(new).summary_frame(0.1).iloc[0]
    assert got["values"]["confidence_low"] == pytest.approx(interval.mean_ci_lower, rel=1e-3)
    if "obs_ci_upper" in interval:
        assert got["values"]["prediction_high"] == pytest.approx(interval.obs_ci_upper)
        assert got["values"]["f_statistic"] == pytest.approx(fit.fvalue)
    else:
        assert (got["values"]["deviance"], got["values"]["aic"]) == pytest.approx(
            (fit.deviance, fit.aic)
        )
        assert column(rows, "ratio") == pytest.approx(list(np.exp(fit.params)), rel=1e-4)
    listed = result_of(start.changed({"view": "rows"})).json()["tables"]["fitted"]
    assert column(listed, "predicted" if model != "logistic" else "probability") == pytest.approx(
        list(fit.fittedvalues), rel=1e-5
    )
    assert column(listed, "cooks_distance") == pytest.approx(
        list(fit.get_influence().cooks_distance[0]), rel=1e-3
    )


@pytest.mark.parametrize(
    ("name", "term", "estimate", "error"),
    [
        ("parabola", 2, 0.00123053610077, 0.00012207586276),
        ("penguins", 3, 266.8096032, 95.26374052),
        ("poisson", 5, 0.354535637, 0.107374118),
    ],
)
def test_presets_equal_rs(name, term, estimate, error):
    row = run("regression", name)["tables"]["coefficients"][term]
    assert (row["estimate"], row["std_error"]) == pytest.approx((estimate, error), rel=1e-5)


def test_degree_12_far_from_zero_predicts_as_it_does_near_zero():
    x = np.linspace(0, 1, 60)
    y = np.sin(9 * x) + np.cos(x * 977) / 9
    rss = [
        run(
            "regression",
            None,
            table(pd.DataFrame({"x": x + shift, "y": y}).to_csv(index=False)),
            model="polynomial",
            model__degree=12,
        )["values"]["rss"]
        for shift in (0, 1e6)
    ]
    assert rss == pytest.approx([np.sum((np.polynomial.Legendre.fit(x, y, 12)(x) - y) ** 2)] * 2)


def test_aliased_columns_are_named_and_left_out():
    got = run("regression", None, table("a,twice,same,y\n1,2,7,1\n2,4,7,3\n3,6,7,2\n4,8,7,5\n"))
    assert column(got["tables"]["coefficients"], "estimate") == [
        pytest.approx(0, abs=1e-12),
        pytest.approx(1.1),
        None,
        None,
    ]
    assert "twice, same" in got["notes"][0]


def test_more_columns_than_rows_is_an_exact_fit_with_no_tests():
    start = project("regression", None, table("a,b,c,d,y\n1,5,2,7,1\n2,4,9,1,3\n3,9,4,4,8\n"))
    results = [result_of(view).json() for view in start.views()]
    assert set(column(results[0]["tables"]["coefficients"], "p_value")) == {None}
    assert all(any("The fit is exact" in note for note in got["notes"]) for got in results)


def test_separation_is_never_shown_as_an_ordinary_fit():
    result = result_of(project("regression", None, table("x,y\n1,0\n2,0\n3,1\n4,1\n")))
    assert "Separation" in result.notes[0].text
    assert "no finite fit" in result.plots[0].title
    assert column(result.json()["tables"]["coefficients"], "estimate") == [None, None]


def test_a_class_that_is_ruled_out_has_a_probability_of_exactly_zero():
    x = np.array([[0.0, 0], [0, 1], [10, 0], [10, 1], [5, 9], [5, 10]])
    fit = Logistic().fit(Rows(x, np.repeat([0, 1, 2], 2), ("a", "b", "c")))
    assert (
        fit.predict(x, [0]).probabilities[:, 0].tolist() == np.repeat(np.eye(3), 2, axis=1).tolist()
    )
    assert fit.predict(x.mean(axis=0)[None], [0]).probabilities.sum() == pytest.approx(1)


def test_overdispersion_is_reported():
    text = "x,y\n" + "".join(f"{k},{[1, 40, 3, 90][k % 4]}\n" for k in range(20))
    assert "Overdispersion" in run("regression", None, table(text), model="poisson")["notes"][0]


def test_a_log_linear_model_is_the_same_from_counts_or_from_rows():
    counts = {("a", "u"): 10, ("a", "v"): 4, ("b", "u"): 3, ("b", "v"): 9, ("c", "u"): 5}
    counted = table("f,g,n\n" + "".join(f"{f},{g},{n}\n" for (f, g), n in counts.items()))
    raw = table("f,g\n" + "".join(f"{f},{g}\n" * n for (f, g), n in counts.items()))
    first, second = (run("regression", None, data, model="loglinear") for data in (counted, raw))
    assert first["values"] == second["values"]
    assert column(first["tables"]["cells"], "expected") == pytest.approx(
        np.outer([18, 13], [14, 12, 5]).ravel() / 31
    )
    orders = run("regression", None, raw, model="loglinear", view="compare")["tables"]["compared"]
    assert [(row["step"], row["df_residual"]) for row in orders] == [(1, 2), (2, 0)]


def test_a_saturated_table_gets_no_warning():
    data = table("f,g,n\na,u,10\na,v,4\nb,u,3\nb,v,9\n")
    got = run("regression", None, data, model="loglinear", model__order=2)
    assert (got["values"]["deviance"], got["notes"]) == (0, [])
    assert got["tables"]["coefficients"][3]["ratio"] == pytest.approx(10 * 9 / (4 * 3))


def test_degrees_are_compared_as_rs_anova_does():
    frame = random_frame(1)
    rows = run(
        "regression",
        None,
        table(frame.to_csv(index=False)),
        target="number",
        features="u",
        model="polynomial",
        view="compare",
    )["tables"]["compared"]
    fits = [smf.ols(formula, frame).fit() for formula in ("number ~ u", "number ~ u + I(u**2)")]
    assert rows[2]["p_value"] == pytest.approx(sm.stats.anova_lm(*fits)["Pr(>F)"][1])


@pytest.mark.parametrize(
    ("model", "peer"), [("ridge", Ridge(3)), ("lasso", Lasso(3, tol=1e-12, max_iter=10**5))]
)
def test_penalised_coefficients_equal_scikit_learns(model, peer):
    x, y = load_diabetes(return_X_y=True, scaled=False)
    pipeline = make_pipeline(StandardScaler(), peer).fit(x, y)
    got = run(
        "regression",
        data="diabetes",
        model=model,
        model__penalty=3,
        query=x[0].tolist(),
        view="path",
    )
    assert column(got["tables"]["coefficients"], "estimate")[1:] == pytest.approx(
        peer.coef_ / x.std(axis=0), abs=1e-7
    )
    assert got["values"]["prediction"] == pytest.approx(pipeline.predict(x[:1])[0])


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("naive-bayes", GaussianNB()),
        ("lda", LinearDiscriminantAnalysis()),
        ("qda", QuadraticDiscriminantAnalysis()),
        ("svm", SVC(break_ties=True)),
    ],
)
def test_adapted_classifiers_equal_scikit_learns(model, peer):
    x, y = load_wine(return_X_y=True)
    expected = make_pipeline(StandardScaler(), peer).fit(x[:, :3], y).predict(x[:, :3])
    changes = {"model": model, **({"model__variance": "ml"} if model == "naive-bayes" else {})}
    got = run("regression", data="wine", features="alcohol,malic_acid,ash", view="rows", **changes)
    assert column(got["tables"]["fitted"], "predicted") == [f"class_{k}" for k in expected]


def test_a_tree_equals_scikit_learns_and_its_diagram_is_linked_to_its_regions():
    x, y = load_diabetes(return_X_y=True, scaled=False)
    peer = DecisionTreeRegressor(max_depth=3, random_state=0).fit(x[:, [2, 8]], y)
    start = project("regression", "tree")
    result = result_of(start)
    assert result.json()["values"]["train_error"] == pytest.approx(
        np.mean((peer.predict(x[:, [2, 8]]) - y) ** 2)
    )
    text = mark(result.plots[0], "text")
    box = next(
        k for k in range(len(text.left)) if f"{peer.tree_.n_node_samples[1]}" in text.text_of(k)[1]
    )
    press = Press((text.left + text.right)[box] / 2, (text.bottom + text.top)[box] / 2, 0, 0)
    regions = result_of(start.changed(result.plots[0].grab(press)(press))).plots[1]
    assert len(mark(regions, "inside").x) == peer.tree_.n_node_samples[1]
    assert mark(regions, "chosen").top[0] == pytest.approx(peer.tree_.threshold[0])


def test_a_deep_tree_is_followed_down_from_any_node():
    start = project("regression", "tree", model__depth=30)
    text = mark(result_of(start.changed({"node": 200})).plots[0], "text")
    assert len(text.left) < len(mark(result_of(start).plots[0], "text").left)
    assert text.text_of(0)[0].startswith("◂")


def dragged(start, *path):
    presses = [Press(x, y, 0.1, 0.1) for x, y in path]
    drag = result_of(start).plots[0].grab(presses[0])
    return start.changed([drag(press) for press in presses][-1])


def test_points_are_moved_added_and_erased_and_the_fit_follows():
    start = project("regression", None, table("x,y\n0,0\n1,1\n2,5\n3,3\n"), tool="move")
    assert dragged(start, (2.01, 5.01)).data == start.data
    moved = dragged(start, (2.01, 5.01), (2.01, 2.01))
    added = dragged(moved.changed({"tool": "add"}), (9, 0))
    erased = dragged(added.changed({"tool": "erase"}), (9, 0))
    assert [result_of(each).json()["values"]["rss"] == 0 for each in (moved, added, erased)] == [
        True,
        False,
        True,
    ]


def test_the_users_line_is_tilted_and_never_beats_least_squares():
    start = dragged(project("regression", "own"), (9, 6), (9, 10))
    values, (w0, w1) = result_of(start).json()["values"], start.study.line
    x, y = (each.values for each in start.data.table.variables)
    assert w0 + 9 * w1 == pytest.approx(10)
    assert values["own_rss"] == pytest.approx(np.sum((y - w0 - w1 * x) ** 2))
    assert values["own_rss"] > values["rss"]


def test_a_second_file_is_predicted_with_intervals():
    second = table_source.TestTable(id="t", title="t", table=table("horsepower\n98\n").table)
    got = run("regression", data="auto_mpg", features="horsepower", data__test=second, view="rows")
    expected = {"row": 1, "predicted": 24.46708, "low": 14.80940, "high": 34.12476}
    assert got["tables"]["predictions"] == [pytest.approx(expected)]


def test_the_model_follows_the_response_unless_it_is_chosen():
    start = project("regression", data="penguins", target="body_mass_g")
    assert [
        start.changed({"target": name}).study.model.id for name in ("year", "sex", "island")
    ] == ["linear", "logistic", "tree"]


def test_the_metrics_tab_judges_numbers_or_classes_as_the_model_gives():
    for name, measure in [("parabola", "mse"), ("logistic", "error_rate")]:
        start = project("regression", name, holdout=0.3)
        judged = result_of(start.on("metrics").changed({"source": "regression"}))
        assert judged.json()["values"][measure] == pytest.approx(
            result_of(start).json()["values"]["test_error"]
        )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": "linear"}, "numeric response.*“species” holds categories"),
        ({"model": "lda", "target": "body_mass_g"}, "needs classes"),
        ({"model": "poisson", "target": "bill_depth_mm"}, "needs counts"),
        ({"model": "loglinear"}, "needs categories"),
        ({"model": "poisson", "target": "year", "exposure": "island"}, "above 0"),
        ({"target": "year", "features": "island", "query": "Mars"}, "never saw “Mars”"),
    ],
)
def test_what_does_not_suit_is_refused_with_the_reason(changes, cause):
    with pytest.raises(InputError, match=cause):
        run("regression", data="penguins", **changes)
