"""The bootstrap of coefficients, against other libraries' fits to the same resamples."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

from learnscope.engine.evaluation.replicates import Resampler
from tests.support import column, mark, project, result_of, run, table_of

AUTO = {"data": "auto_mpg", "target": "mpg", "features": "horsepower"}
ROWS, SAMPLES = 80, 12
RANDOM = np.random.default_rng(4)
X = RANDOM.normal(size=(ROWS, 2)) * [1, 30] + [0, 500]
Y = X[:, 0] + RANDOM.normal(size=ROWS)


def bootstrap(source=None, **changes):
    return run("regression", source=source, **{"view": "bootstrap", "samples": SAMPLES} | changes)


def errors(result):
    return column(result["tables"]["bootstrap"], "std_error")


def resamples(rows=ROWS, samples=SAMPLES, groups=None):
    draws = Resampler(rows, groups).draws(1, slice(0, samples))
    return [np.repeat(np.arange(rows), each) for each in draws]


def spread(fit, **drawing):
    return pytest.approx(np.std([fit(rows) for rows in resamples(**drawing)], 0, ddof=1), rel=1e-5)


def with_y(y, **others):
    return {"source": table_of(a=X[:, 0], b=X[:, 1], **others, y=y), "target": "y"}


def test_the_books_example():
    table = bootstrap(**AUTO, samples=2_000)["tables"]["bootstrap"]
    assert column(table, "formula_error") == pytest.approx([0.717498656, 0.006445501])
    assert column(table, "std_error") == pytest.approx([0.86, 0.0074], rel=0.06)
    assert all(row["low"] < row["estimate"] < row["high"] for row in table)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([0, 1e6]))
def test_least_squares(seed, columns, origin):
    random = np.random.default_rng(seed)
    x, y = random.standard_t(3, size=(ROWS, columns)), random.normal(size=ROWS)
    source = table_of(**{f"x{k}": each for k, each in enumerate(x.T)}, y=y + origin)
    fit = lambda rows: sm.OLS(y[rows], sm.add_constant(x[rows])).fit().params  # noqa: E731
    assert errors(bootstrap(source, target="y")) == spread(fit)


def test_logistic_regression():
    y, x = 1 * (Y > 0), sm.add_constant(X)
    result = bootstrap(**with_y(y), model="logistic", positive="1")
    assert errors(result) == spread(lambda rows: sm.Logit(y[rows], x[rows]).fit(disp=0).params)


def test_poisson_rates():
    time = np.linspace(1, 9, ROWS)
    y, x = np.random.default_rng(1).poisson(time * np.exp(X[:, 0] / 2)), sm.add_constant(X)

    def fit(rows):
        return sm.GLM(y[rows], x[rows], sm.families.Poisson(), exposure=time[rows]).fit().params

    assert errors(bootstrap(**with_y(y, time=time), model="poisson", exposure="time")) == spread(
        fit
    )


def test_many_classes():
    codes, x = np.digitize(Y, [-0.5, 0.5]), sm.add_constant(X)
    result = bootstrap(**with_y(np.array(["p", "q", "r"])[codes]), model="logistic")
    assert column(result["tables"]["bootstrap"], "term")[2:4] == ["q · b", "r · (intercept)"]
    assert errors(result) == spread(
        lambda rows: sm.MNLogit(codes[rows], x[rows]).fit(disp=0).params.T.ravel()
    )


@pytest.mark.parametrize(
    ("model", "peer"), [("ridge", Ridge(0.1)), ("lasso", Lasso(0.1, tol=1e-12))]
)
def test_a_penalty_standardises_each_resample(model, peer):
    def fit(rows):
        scaler = StandardScaler().fit(X[rows])
        return peer.fit(scaler.transform(X[rows]), Y[rows]).coef_ / scaler.scale_

    result = bootstrap(**with_y(Y), model=model, model__penalty=0.1)
    assert errors(result)[1:] == spread(fit)
    assert "no confidence intervals" in result["notes"][0]
    if model == "lasso":
        shares = np.mean([fit(rows) != 0 for rows in resamples()], axis=0)
        assert column(result["tables"]["bootstrap"], "selected")[1:] == pytest.approx(shares)


def test_a_polynomial_reports_raw_powers():
    result = bootstrap(**with_y(Y), features="a", model="polynomial", model__degree=3)
    assert errors(result) == spread(lambda rows: np.polyfit(X[rows, 0], Y[rows], 3)[::-1])


def test_an_orthogonal_basis_is_that_of_all_the_rows():
    basis = np.linalg.qr(np.vander(X[:, 0], 3, increasing=True))[0]
    basis[:, 0] = 1
    result = bootstrap(**with_y(Y), formula="y ~ poly(a, 2)")
    assert errors(result) == spread(lambda rows: np.linalg.lstsq(basis[rows], Y[rows])[0])


def test_a_fit_through_the_origin_lists_no_intercept():
    result = bootstrap(**with_y(Y), formula="y ~ a + b - 1")
    assert errors(result) == spread(lambda rows: np.linalg.lstsq(X[rows], Y[rows])[0])


def test_groups_are_resampled_whole():
    groups, x = np.arange(ROWS) // 4, sm.add_constant(X)
    result = bootstrap(**with_y(Y, g=groups), data__group="g")
    assert errors(result) == spread(lambda r: np.linalg.lstsq(x[r], Y[r])[0], groups=groups)
    assert any("20 whole groups" in note for note in result["notes"])


@pytest.mark.parametrize("model", ["linear", "ridge"])
@pytest.mark.parametrize(("rare", "lost"), [("z", [0, 0, 0, 0, 1]), ("a", [1, 0, 0, 1, 1])])
def test_an_absent_level_fails_only_the_coefficients_that_need_it(model, rare, lost):
    levels = [rare] * 2 + ["m", "n"] * (ROWS // 2 - 1)
    result = bootstrap(**with_y(Y, g=levels), model=model, samples=60)
    absent = sum(rows[0] > 1 for rows in resamples(samples=60))
    assert absent
    assert column(result["tables"]["bootstrap"], "failed") == [absent * each for each in lost]
    assert f"{absent} of 60 resamples failed: a level is absent" in result["notes"][0]


def test_an_aliased_column_is_no_failure():
    result = bootstrap(**with_y(Y, twice=2 * X[:, 0]))
    assert errors(result) == pytest.approx([*errors(bootstrap(**with_y(Y))), None])
    assert not any("failed" in note for note in result["notes"])


def test_frequent_separation_gives_no_standard_error():
    y = 1 * (np.arange(20) > 9)
    y[9], y[10] = 1, 0
    result = bootstrap(table_of(x=np.arange(20) ** 1.1, y=y), target="y", samples=20)
    overlapping = sum({9, 10} <= {*rows} for rows in resamples(20, 20))
    assert result["values"]["failed"] == 20 - overlapping
    assert errors(result) == [None, None]
    assert "separation" in result["notes"][0]


def test_a_contingency_table_resamples_its_cases():
    counts = table_of(a=[*"uuvv"], b=[*"pqpq"], n=[300, 200, 100, 400])
    result = bootstrap(counts, target="n", model="loglinear", model__order=2, samples=1_000)
    woolf = np.sqrt(1 / 300 + 1 / 200 + 1 / 100 + 1 / 400)
    assert errors(result)[-1] == pytest.approx(woolf, rel=0.07)


def test_stepping_shows_that_resample_and_its_fit():
    start = project("regression", **with_y(Y), features="a", view="bootstrap", samples=50)
    whole, third = result_of(start), result_of(start.changed({"shown": 3}))
    rows = resamples()[2]
    slope, intercept = np.polyfit(X[rows, 0], Y[rows], 1)
    assert mark(third.plot("bootstrap"), "latest").at == pytest.approx(slope)
    assert mark(third.plot("bootstrap"), "resamples").top.sum() == 3
    assert third.plot("bootstrap").x == whole.plot("bootstrap").x
    drawn, line = (mark(third.plot("resample"), key) for key in ("drawn", "latest"))
    assert np.repeat(drawn.rows - 1, drawn.scales.astype(int)).tolist() == rows.tolist()
    assert line.y == pytest.approx(intercept + slope * line.x)


def test_a_row_of_the_table_picks_the_histogram():
    start = project("regression", **with_y(Y), view="bootstrap", samples=SAMPLES)
    (changes,) = result_of(start).table("bootstrap").row_actions[2].values()
    picked = start.changed(changes)
    assert result_of(picked).plot("bootstrap").x.label == "Coefficient of b"
    assert picked.changed({"features": "a"}).study.coefficient == ""


def test_only_a_model_with_coefficients_has_the_view():
    tree = project("regression", model="tree")
    assert "bootstrap" not in tree.study.available_views(tree.data)


def best_pair(x, y):
    fits = {pair: sm.OLS(y, x[:, pair]).fit() for pair in combinations(range(x.shape[1]), 2)}
    pair, slopes = min(fits, key=lambda pair: fits[pair].ssr), np.zeros(x.shape[1])
    slopes[[*pair]] = fits[pair].params
    return slopes


def two_components(x, y):
    pca = PCA(2).fit(x)
    return LinearRegression().fit(pca.transform(x), y).coef_ @ pca.components_


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("subset(size=2)", best_pair),
        ("pcr(components=2)", two_components),
        ("pls(components=2)", lambda x, y: PLSRegression(2).fit(x, y).coef_[0]),
    ],
)
def test_columns_and_components_are_chosen_again_in_each_resample(model, peer):
    x = np.column_stack([X, X + np.random.default_rng(2).normal(size=X.shape) * [1, 20]])

    def fit(rows):
        scaler = StandardScaler().fit(x[rows])
        slopes = peer(scaler.transform(x[rows]), Y[rows] - Y[rows].mean()) / scaler.scale_
        return [Y[rows].mean() - slopes @ scaler.mean_, *slopes]

    assert errors(bootstrap(**with_y(Y, c=x[:, 2], d=x[:, 3]), model=model)) == spread(fit)
