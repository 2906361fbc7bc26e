"""What the Regression and Data tabs say of themselves, and that their exports are whole."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.report import ReportOptions, chapters
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.studies.regression import pages, tree_diagram
from learnscope.engine.teaching.explanation import explanation
from learnscope.engine.teaching.facts import Facts
from learnscope.gui.export.bundle import write_data
from tests.support import column, mark, project, result_of, run, table

CATEGORIES = (
    "age,student,buys\n" + "young,no,no\nold,yes,yes\nold,no,yes\nyoung,yes,yes\nold,no,no\n"
)
MARKET = "lag,Direction\n1,Down\n2,Down\n3,Up\n4,Down\n5,Up\n6,Up\n7,Up\n"


def wide(count, rows=70):
    random = np.random.default_rng(count)
    x = pd.DataFrame(random.normal(size=(rows, count)), columns=[f"v{k}" for k in range(count)])
    y = x @ random.normal(size=count) + random.normal(size=rows)
    return x, y, table(x.assign(y=y).to_csv(index=False))


def frame_of(plot):
    numbers = plot_table(plot)
    return pd.DataFrame(numbers.rows(), columns=[each.key for each in numbers.columns])


def named(plot):
    labels = [each.label for each in plot.marks if each.key.startswith("path")]
    return [*labels, *(facet.title for facet in plot.facets), *(t for _at, t in plot.y.ticks)]


def told(chosen):
    return " ".join(block.text for block in explanation(Facts(chosen, result_of(chosen))))


@settings(max_examples=12)
@given(st.integers(2, 40), st.sampled_from(["effects", "path", "coefficients"]))
def test_a_plot_says_when_it_shows_a_part_and_exports_the_whole(count, key):
    x, _y, data = wide(count)
    view = "effects" if key == "effects" else "path"
    plot = result_of(project("regression", None, data, model="ridge", view=view)).plot(key)
    is_part = len(named(plot)) < count
    assert bool(plot.hint) == is_part
    assert not is_part or f"f {count}" in plot.title + plot.caption
    figures = plot.in_full()
    assert sorted(name for page in figures for name in named(page)) == sorted(x)
    assert len({page.key for page in figures}) == len(figures)
    assert set(frame_of(plot).iloc[:, 0]) == set(x)


def test_the_tab_and_its_report_lose_no_effect_wherever_the_screen_starts(tmp_path):
    x, _y, data = wide(13)
    start = project("regression", None, data, view="effects", effects_from="v11")
    assert result_of(start).plots[0].title == "Effects at one row: predictors 12 to 13 of 13"
    figures = run_to_end(write_data(start, [start], tmp_path, ["png", "csv"])).figures
    (chapter,) = run_to_end(chapters(start, ReportOptions()))
    assert [path.name for path in figures] == ["regression-effects.png", "regression-effects-2.png"]
    for plots in (figures.values(), chapter.plots):
        assert [name for plot in plots for name in named(plot)] == list(x)
        assert len({plot.y for plot in plots}) == 1
    assert list(pd.read_csv(tmp_path / "regression-effects.csv").iloc[:, 0].unique()) == list(x)


def test_the_last_figure_states_the_limit_and_the_numbers_have_none(monkeypatch):
    monkeypatch.setattr(pages, "MOST_PAGES", 2)
    plot = result_of(project("regression", None, wide(20)[2], view="effects")).plots[0]
    assert ["hold all 20" in page.caption for page in plot.in_full()] == [False, True]
    assert frame_of(plot).panel.nunique() == 20


def test_exported_paths_equal_scikit_learns_under_their_own_names():
    x, y, data = wide(19)
    numbers = frame_of(
        result_of(project("regression", None, data, model="lasso", view="path")).plots[0]
    )
    at = numbers[numbers.x == numbers.x[70]]
    peer = Lasso(numbers.x[70], tol=1e-12).fit((x - x.mean()) / x.std(ddof=0), y)
    assert dict(zip(at.series, at.y, strict=True)) == pytest.approx(
        dict(zip(x, peer.coef_, strict=True)), abs=1e-7
    )


def test_exported_coefficients_and_effects_equal_statsmodels():
    x, y, data = wide(16)
    start, peer = project("regression", None, data), sm.OLS(y, sm.add_constant(x)).fit()
    numbers = frame_of(result_of(start).plot("coefficients"))
    assert list(numbers.high) == pytest.approx(list(peer.conf_int()[1][1:] * x.std(ddof=0)))
    last = frame_of(result_of(start.changed({"view": "effects"})).plots[0]).iloc[-1]
    expected = peer.get_prediction([1, *x.median()[:-1], last.x]).summary_frame().iloc[0]
    assert (last.y, last.low) == pytest.approx((expected["mean"], expected.mean_ci_lower))


def test_exported_effects_name_their_levels():
    plot = result_of(project("regression", "penguins", view="effects")).plots[0]
    assert list(frame_of(plot).x[-3:]) == ["Adelie", "Chinstrap", "Gentoo"]


def test_a_large_tree_says_what_it_leaves_out_and_exports_every_leaf():
    rows = tree_diagram.MOST_LISTED + 1
    data = table("x,y\n" + "".join(f"{k},{k}\n" for k in range(rows)))
    result = result_of(
        project("regression", None, data, model="tree", model__depth=30, view="tree")
    )
    assert result.plots[0].caption.startswith(f"15 of {2 * rows - 1:,} nodes")
    assert f"of {rows:,} leaves" in result.table("leaves").title
    assert sorted(frame_of(result.plots[0]).value) == list(range(rows))


def test_a_fit_to_many_rows_says_what_it_leaves_out():
    result = result_of(project("regression", None, wide(1, 1_200)[2], model="polynomial"))
    assert "up to 500 rows" in result.plot("fit").caption
    assert "first 1,000 rows" in result.table("powers").title


def test_a_comparison_that_stops_early_says_why(monkeypatch):
    monkeypatch.setattr("learnscope.engine.models.linear.contingency.MOST_PARAMETERS", 5)
    got = run("regression", None, table(CATEGORIES), model="loglinear", view="compare")
    assert column(got["tables"]["compared"], "step") == [1]
    assert "stops before “Order 2”. Order 2 needs 7 parameters" in got["notes"][0]


def test_every_level_is_counted_in_a_distributions_numbers():
    data = table("g,y\n" + "".join(f"L{k:02},{'ab'[k % 2]}\n" * (k + 1) for k in range(40)))
    plot = result_of(project("data", None, data, x="g")).plots[0]
    assert "30 commonest of 40" in plot.caption
    assert list(plot_table(plot).rows()) == [
        (f"L{k:02}", k + 1, (k + 1) * (1 - k % 2), (k + 1) * (k % 2)) for k in range(40)
    ]


def test_a_scatter_plot_says_why_it_has_no_colours():
    data = table("x,y\n" + "".join(f"{k},c{k % 8}\n" for k in range(40)))
    assert "8 classes" in result_of(project("data", None, data, view="plots")).plots[0].caption


@pytest.mark.parametrize(("positive", "name", "sign"), [("", "Up", 1), ("Down", "Down", -1)])
def test_the_modelled_class_is_named_wherever_its_numbers_are(positive, name, sign):
    start = project("regression", None, table(MARKET), model="logistic", positive=positive)
    fit, rows = (result_of(start.changed({"view": view})) for view in ("fit", "rows"))
    assert np.sign(fit.json()["tables"]["coefficients"][1]["estimate"]) == sign
    texts = [
        fit.table("coefficients").title,
        fit.plot("fit").caption,
        fit.plot("fit").y.label,
        fit.plot("residuals").x.label,
        rows.plots[0].x.label,
        rows.table("fitted").columns[3].label,
    ]
    assert [text for text in texts if f"Direction = {name}" not in text] == []
    assert f"log odds of class “{name}”" in told(start)


def test_with_many_classes_each_has_its_probability():
    start = project("regression", data="iris", features="petal_length", model="lda", query="1.5")
    result = result_of(start)
    assert result.plot("fit").y.label == "Pr(species = each class)"
    assert mark(result.plot("fit"), "probe").y == pytest.approx([1], abs=1e-3)
    assert result.json()["tables"]["query"][0]["name"] == "Pr(species = setosa)"
    listed = result_of(start.changed({"view": "rows"})).table("fitted")
    shares = {each.label: each.cells for each in listed.columns if "probability" in each.key}
    assert sum(shares.values()) == pytest.approx(np.ones(150))
    assert shares["Pr(species = setosa)"][:50].min() > 0.99


def test_a_margin_is_not_called_a_probability():
    start = project("regression", None, table(MARKET), model="svm")
    assert result_of(start).plot("fit").y.label == "Score (Direction = Up)"


@pytest.mark.parametrize(
    ("features", "has_density", "has_counts"),
    [("island,sex", False, True), ("body_mass_g", True, False), ("sex,body_mass_g", True, True)],
)
def test_naive_bayes_is_explained_by_the_predictors_it_has(features, has_density, has_counts):
    text = told(project("regression", data="penguins", features=features, model="naive-bayes"))
    assert ("normal" in text, "Laplace" in text) == (has_density, has_counts)


def test_a_table_of_categories_is_not_told_of_standard_deviations():
    assert "deviation" not in told(project("data", None, table(CATEGORIES)))
    assert "deviation" in told(project("data"))


def test_cells_are_not_called_rows():
    start = project("regression", "loglinear")
    rows, checks = (result_of(start.changed({"view": view})) for view in ("rows", "diagnostics"))
    assert rows.plots[0].title.endswith("fitted to 18 cells")
    assert rows.tables[0].columns[0].label == checks.plot("cooks").x.label == "Cell"


@pytest.mark.parametrize("preset", ["own", "tree", "lasso"])
def test_figures_keep_no_cursor_but_a_labelled_penalty(preset):
    plots = [plot.for_export() for plot in result_of(project("regression", preset)).plots]
    marks = [each for plot in plots for each in plot.marks]
    assert not {"handles", "chosen", "inside"} & {each.key for each in marks}
    assert not any("Click" in plot.caption for plot in plots)
    if preset == "lasso":
        assert (mark(plots[0], "current").at, mark(plots[0], "penalty").text) == (3, "λ = 3")


@pytest.mark.parametrize(
    "changes",
    [
        {"model": "bagging", "model__base": "linear"},
        {"model": "vote", "model__voters": "linear,tree"},
    ],
)
def test_an_ensemble_of_numeric_models_takes_two_numbers_as_numbers(changes):
    data = table("x,y\n" + "".join(f"{k},{10 if k % 5 < 2 else 20}\n" for k in range(20)))
    assert 10 < run("regression", None, data, **changes)["values"]["prediction"] < 21


def test_one_row_is_singular_and_has_no_interval():
    result = result_of(project("regression", None, table("x,y\n1,2\n2,\n"), model="linear"))
    assert result.plots[0].title == "Linear, fitted to 1 row"
    assert result.json()["values"]["interval"] == "undefined"


def test_a_last_page_of_one_effect_is_not_a_range():
    plot = result_of(project("regression", None, wide(10)[2], view="effects")).plots[0]
    assert plot.in_full()[-1].title == "Effects at one row: predictor 10 of 10"


@pytest.mark.parametrize("view", ["fit", "diagnostics", "rows"])
def test_the_points_of_a_log_linear_fit_are_named_as_cells(view):
    plots = result_of(project("regression", "loglinear", view=view)).plots
    numbered = [m for plot in plots for m in plot.marks if getattr(m, "rows", None) is not None]
    assert {each.row_name for each in numbered} == {"Cell {row}"}
