"""Effects and curves of a formula, against statsmodels and arithmetic."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.tables import data_frame
from learnscope.engine.results.marks import Band
from tests.support import project, result_of, table

random = np.random.default_rng(3)
ROWS = pd.DataFrame(
    {
        "a": random.uniform(0.01, 10, 101).round(3),
        "b": random.normal(size=101).round(3),
        "g": random.choice(list("pqr"), 101),
        "h": random.choice(list("uv"), 101),
        "k": random.choice([4, 6, 9], 101),
    }
)
ROWS["y"] = (ROWS.a * (ROWS.g == "q") + ROWS.a * ROWS.b + random.normal(size=101)).round(3)


def plot_of(formula, view="effects", rows=ROWS, **changes):
    chosen = project("regression", None, table(rows.to_csv(index=False)), formula=formula)
    return result_of(chosen.changed({"view": view, **changes})).plot(view)


def numbers_of(*arguments, **changes):
    return data_frame(plot_table(plot_of(*arguments, **changes)))


def fit_line(formula):
    return next(mark for mark in plot_of(formula, "fit").marks if mark.key.startswith("fit"))


def test_each_level_of_an_interaction_has_statsmodels_line_and_band():
    numbers, peer = numbers_of("y ~ a*g + b"), smf.ols("y ~ a*g + b", ROWS).fit()
    for level in "pqr":
        own = numbers[(numbers.panel == "a") & (numbers.series == f"g = {level}")]
        at = pd.DataFrame({"a": own.x.astype(float), "g": level, "b": ROWS.b.median()})
        expected = peer.get_prediction(at).summary_frame()
        columns = expected[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy()
        assert len(own) > 100
        assert own[["y", "low", "high"]].to_numpy() == pytest.approx(columns)
    assert set(numbers[numbers.panel == "b"].series) == {"Fit"}


def test_a_numeric_partner_is_drawn_at_three_percentiles():
    numbers = numbers_of("y ~ a*b")
    expected = [f"b = {value}" for value in np.sort(ROWS.b)[[10, 50, 90]]]
    assert list(numbers[numbers.panel == "a"].series.unique()) == expected


def test_every_pair_shows_in_some_panel_where_there_is_room():
    titles = [facet.title for facet in plot_of("y ~ (a + b + g)^2").facets]
    assert titles == ["a, by b", "b, by g", "g, by a"]


def test_partial_dependence_by_a_chosen_predictor_sets_both_in_every_row():
    numbers = numbers_of("y ~ a*b + h", effects="dependence", effects_by="h")
    peer = smf.ols("y ~ a*b + h", ROWS).fit()
    point = numbers[(numbers.panel == "a") & (numbers.series == "h = v")].iloc[7]
    assert point.y == pytest.approx(peer.predict(ROWS.assign(a=point.x, h="v")).mean())


def test_a_pair_of_levels_that_no_row_has_is_left_out():
    rows = ROWS[(ROWS.g != "r") | (ROWS.h != "v")]
    plot = plot_of("y ~ g*h", rows=rows)
    numbers = data_frame(plot_table(plot))
    heights = numbers[numbers.panel == "g"].y.astype(float)
    means = rows.groupby(["h", "g"]).y.mean()
    assert list(heights) == pytest.approx([*means, np.nan], nan_ok=True)
    assert "Gaps" in plot.caption


def test_many_classes_keep_their_colours_and_a_partner_takes_strokes():
    panel = plot_of("g ~ a + h", model="lda", effects="slice", effects_by="h").facets[0]
    styles = {mark.label: (mark.colour, mark.stroke) for mark in panel.marks}
    assert (styles["q, h = u"], styles["q, h = v"]) == ((1, "solid"), (1, "dashed"))


@pytest.mark.parametrize(
    ("formula", "breaks"),
    [("y ~ cut(a, c(0, 2.5, 7, 10))", [2.5, 7]), ("y ~ a + I(a > 4)", [4])],
)
def test_steps_stand_upright_at_their_breaks(formula, breaks):
    line = fit_line(formula)
    steep = np.flatnonzero(np.abs(np.diff(line.y) / np.diff(line.x)) > 50)
    assert list(line.x[steep]) == pytest.approx(breaks, abs=2e-4)


def test_a_transform_is_drawn_only_over_the_data():
    line, peer = fit_line("y ~ log(a)"), smf.ols("y ~ np.log(a)", ROWS).fit()
    assert (line.x[0], line.x[-1]) == (ROWS.a.min(), ROWS.a.max())
    assert line.y == pytest.approx(peer.predict(pd.DataFrame({"a": line.x})).to_numpy())


def test_a_number_as_a_factor_is_drawn_only_at_its_values():
    line = fit_line("y ~ factor(k)")
    assert line.x.reshape(-1, 3)[:, :2].mean(axis=1) == pytest.approx([4, 6, 9])
    assert line.y[::3] == pytest.approx(ROWS.groupby("k").y.mean().to_numpy())


def test_a_rare_class_gets_an_axis_that_shows_it():
    rows = ROWS.assign(y=np.where(np.arange(101) % 20, "no", "yes"))
    assert plot_of("y ~ a + h", rows=rows, model="logistic").y.high < 0.35


@pytest.mark.parametrize("model", ["linear", "knn"])
@pytest.mark.parametrize("effects", ["slice", "dependence"])
def test_a_term_with_no_value_along_a_curve_leaves_a_gap(model, effects):
    rows = ROWS.assign(c=ROWS.a + 1 + ROWS.b.abs())
    plot = plot_of("y ~ log(c - a)", rows=rows, model=model, effects=effects)
    for panel in plot.facets:
        assert all(np.isfinite(mark.low).all() for mark in panel.marks if isinstance(mark, Band))
    assert np.isnan(data_frame(plot_table(plot)).y.astype(float)).any()
    assert "Gaps" in plot.caption


@pytest.mark.parametrize("effects", ["slice", "dependence"])
def test_a_step_that_a_level_never_reaches_is_left_blank(effects):
    rows = ROWS[(ROWS.g != "q") | ~ROWS.a.between(3, 7)]
    plot = plot_of("y ~ cut(a, c(0, 3, 7, 10))*g", rows=rows, effects=effects)
    numbers = data_frame(plot_table(plot))
    along = numbers[numbers.panel == "a"]
    is_empty = (along.series == "g = q") & along.x.astype(float).between(3, 7, "right")
    assert is_empty.any()
    assert along.y.isna().tolist() == is_empty.tolist()
    assert numbers[numbers.panel == "g"].y.isna().sum() == 1
    bands = [mark for mark in plot.facets[0].marks if isinstance(mark, Band)]
    assert len(bands) == (4 if effects == "slice" else 0)


def test_an_intercept_alone_has_no_predictors_and_no_f_test():
    result = result_of(
        project("regression", None, table(ROWS.to_csv(index=False)), formula="y ~ 1")
    )
    values = {value.key: value for value in result.values}
    assert values["numeric_predictors"].value == values["categorical_predictors"].value == 0
    assert [values[key].headline for key in ("sigma", "f_statistic", "p_value")] == [1, 0, 0]
    assert [plot.key for plot in result.plots] == ["predicted", "residuals"]
    assert any("Only an intercept" in note.text for note in result.notes)


@pytest.mark.parametrize(("terms", "has_slope"), [("day*g", True), ("factor(month(day))", False)])
def test_only_a_date_with_a_slope_is_said_to_count_days(terms, has_slope):
    rows = ROWS.assign(day=pd.date_range("2020-01-01", periods=101)).to_csv(index=False)
    result = result_of(project("regression", None, table(rows), formula=f"y ~ {terms}"))
    assert any("per day" in note.text for note in result.notes) == has_slope
