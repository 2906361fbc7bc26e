"""The textbook's lab on selection and shrinkage, with the digits of R's leaps, pls and glmnet."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from learnscope.engine.results.result import Press
from tests.support import column, mark, project, result_of, run, table_of

HITTERS = {"data": "hitters", "target": "Salary"}


def on_hitters(**changes):
    return run("regression", **HITTERS, **changes)


def noise(rows, columns):
    y, *x = np.random.default_rng(0).normal(size=(columns + 1, rows))
    return table_of(**{f"x{k}": each for k, each in enumerate(x)}, y=y)


@pytest.mark.parametrize(
    ("search", "rss", "seven"),
    [
        (
            "best",
            [36179679.2550, 27970851.8158, 25906547.5006, 25136929.9390],
            "Hits, Walks, CAtBat, CHits, CHmRun, Division: W, PutOuts",
        ),
        (
            "forward",
            [36179679.2550, 27970851.8158, 25954217.0817, 25159233.8501],
            "AtBat, Hits, Walks, CRBI, CWalks, Division: W, PutOuts",
        ),
        (
            "backward",
            [36437950.7567, 28450806.9924, 25933487.4465, 25159233.8501],
            "AtBat, Hits, Walks, CRuns, CWalks, Division: W, PutOuts",
        ),
    ],
)
def test_the_subsets_are_those_of_leaps(search, rss, seven):
    rows = on_hitters(model="subset", model__search=search, view="path")["tables"]["subsets"]
    assert column(rows, "size") == list(range(20))
    assert_allclose([rows[size]["rss"] for size in (1, 4, 7, 8)], rss, rtol=1e-10)
    assert rows[7]["columns"] == seven


def test_the_criteria_and_coefficients_are_those_of_leaps_and_nothing_is_tested():
    found = on_hitters(model="subset", model__size=6)
    expected = {"cp": 14.02387006694, "bic": -147.9169040245, "adjusted_r2": 0.497200054797}
    expected |= {"size_by_cp": 10, "size_by_bic": 6, "size_by_adjusted_r2": 11}
    assert {key: found["values"][key] for key in expected} == pytest.approx(expected)
    coefficients = found["tables"]["coefficients"]
    assert column(coefficients, "estimate") == pytest.approx(
        [91.5117981, -1.86858923, 7.60439763, 3.69764677, 0.643016935, -122.951534, 0.264307605]
    )
    assert {*coefficients[0]} == {"term", "estimate"}
    assert any("p-values" in note for note in found["notes"])


def test_the_picture_shows_the_subsets_and_a_press_picks_a_size():
    result = result_of(project("regression", **HITTERS, model="subset", view="path"))
    plot = result.plot("path")
    names, cells = dict(plot.y.ticks), mark(plot, "negative")
    at_six = np.rint((cells.bottom + cells.top) / 2)[(cells.left < 6) & (cells.right > 6)]
    assert {names[place] for place in at_six} == {"AtBat", "Division: W"}
    assert result.json()["tables"]["subsets"][7]["change"].endswith("− AtBat  − CRBI")
    press = Press(40, 0, 1, 1)
    assert plot.grab(press)(press) == {"model.size": 19}


def test_the_search_is_among_a_formulas_columns():
    formula = "log(Salary) ~ Years*Hits + poly(CRuns, 3) + Division"
    rows = on_hitters(model="subset", formula=formula, view="path")["tables"]["subsets"]
    expected = [110.107367611, 91.536724257, 80.352877587, 75.324371620, 69.550751850]
    assert column(rows, "rss")[1:6] == pytest.approx(expected)
    assert len(rows) == 8


def test_no_size_is_called_best_where_all_columns_fit_exactly():
    found = run("regression", source=noise(10, 12), target="y", model="subset", view="path")
    assert [found["values"][key] for key in ("cp", "size_by_cp", "size_by_bic")] == [None] * 3
    assert any("cannot choose a size" in note for note in found["notes"])


def test_selection_is_repeated_in_each_fold_so_noise_does_not_look_predictive():
    chosen = {"source": noise(40, 200), "target": "y", "model": "subset"}
    chosen |= {"model__search": "forward", "model__size": 8}
    assert run("regression", **chosen)["values"]["train_error"] < 0.2
    assert run("resampling", **chosen)["values"]["estimate"] > 1


@pytest.mark.parametrize(("model", "field"), [("subset", "size"), ("pls", "components")])
def test_the_path_ends_where_the_columns_do(model, field):
    for study in ("regression", "resampling"):
        start = project(study, **HITTERS, model=model, **{f"model__{field}": 12})
        assert start.control_states()[f"model.{field}"].span == (0, 19)
        assert start.changed({"features": "Hits,Division"}).study.model.complexity == 2
    for view in ("choose", "tune"):
        tables = run("resampling", **HITTERS, model=model, view=view)["tables"]
        assert 20 in map(len, tables.values())


@pytest.mark.parametrize(
    ("model", "predictors", "response", "fitted"),
    [
        (
            "pcr",
            [38.3142395684, 84.2902751617, 98.6487003087],
            [40.6268795892, 44.9044336097, 47.8523094451],
            495.006773895,
        ),
        (
            "pls",
            [38.0787034703, 78.6313174958, 97.6805658014],
            [43.0520108079, 50.5298516454, 54.2026522369],
            425.875479330,
        ),
    ],
)
def test_components_are_those_of_the_pls_package(model, predictors, response, fitted):
    rows = on_hitters(model=model, view="path")["tables"]["explained"]
    rows = [rows[count] for count in (1, 5, 12)]
    assert_allclose([column(rows, "predictors"), column(rows, "response")], [predictors, response])
    first = on_hitters(model=model, model__components=5, view="rows")["tables"]["fitted"][0]
    assert first["predicted"] == pytest.approx(fitted)


@pytest.mark.parametrize(
    ("model", "glmnet", "expected"),
    [
        ("ridge", 11498, [407.359804901, 0.138176495520, 0.289609458033]),
        ("ridge", 50, [47.72256081121, 1.95364948188, 2.70450446328]),
        ("lasso", 20, [27.28856865619, 1.83991199159, 2.18311240465]),
    ],
)
def test_the_glmnet_penalty_gives_glmnets_coefficients(model, glmnet, expected):
    ratio = on_hitters(model=model, model__penalty=1)["values"]["glmnet_lambda"]
    found = on_hitters(model=model, model__penalty=glmnet / ratio)
    estimates = {row["term"]: row["estimate"] for row in found["tables"]["coefficients"]}
    assert [estimates[name] for name in ("(intercept)", "Hits", "Walks")] == pytest.approx(expected)
    assert found["values"]["glmnet_lambda"] == pytest.approx(glmnet)
