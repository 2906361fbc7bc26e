import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.results.result import Press
from learnscope.engine.runtime.progress import run_to_end
from learnscope.engine.studies.common.scatter import drawn_rows
from learnscope.engine.studies.data.correlations import correlate
from tests.support import column, mark, project, result_of, run, table

GAPS = "a,b,c,k\n1,2,9,3\n2,,7,3\n,1,8,3\n4,5,,3\n7,4,2,3\n9,11,,8\n"
QUARTILES = ("minimum", "q1", "median", "q3", "maximum")


def wide(columns):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, columns)))
    return table(frame.add_prefix("v").to_csv(index=False))


def correlations(*columns):
    return run_to_end(correlate(tuple(Variable("", np.array(c, float)) for c in columns))).r


def test_quartiles_are_those_of_r():
    row = run("data")["tables"]["columns"][2]
    assert [row[key] for key in QUARTILES] == pytest.approx([32.1, 39.225, 44.45, 48.5, 59.6])


def test_dates_are_summarised_as_r_prints_them():
    source = table("day,y\n2024-01-01,1\n2024-01-02,5\n2024-01-11,2\n2024-03-01,7\n")
    row = run("data", source=source)["tables"]["columns"][0]
    days = ["2024-01-01", "2024-01-01", "2024-01-06", "2024-01-23", "2024-03-01"]
    assert [row[key] for key in QUARTILES] == days
    assert (row["kind"], row["mean"]) == ("date", "2024-01-18")
    assert row["sd"] == pytest.approx(28.5233822211415)


def test_correlations_are_those_of_r_on_pairwise_complete_rows():
    rows = run("data", source=table(GAPS), view="correlations")["tables"]["correlations"]
    assert [(row["x"] + row["y"], row["rows"]) for row in rows] == [
        *(("ac", 3), ("bk", 5), ("bc", 3)),
        *(("ab", 4), ("ak", 5), ("ck", 4)),
    ]
    in_r = [-0.992215357236763, 0.914659120760047, -0.893405147441564, 0.823777410145704]
    assert column(rows, "r") == pytest.approx([*in_r, 0.731709115761513, None], abs=1e-13)


def test_an_outlier_that_a_pair_lacks_costs_it_no_digits():
    assert correlations([1, 2, 3, 1e13], [1, 3, 2, np.nan])[0, 1] == pytest.approx(0.5, abs=1e-13)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(*[st.integers(-3, 3) | st.just(np.nan)] * 3), min_size=1, max_size=9))
def test_correlations_agree_with_pandas_at_any_offset(rows):
    frame = pd.DataFrame(rows, dtype=float)
    np.testing.assert_allclose(correlations(*(frame + 1e9).T.values), frame.corr(), atol=1e-10)


@pytest.mark.parametrize(("view", "most"), [("correlations", 24), ("pairs", 6)])
def test_a_matrix_keeps_the_response_and_says_what_it_leaves_out(view, most):
    plot = result_of(project("data", source=wide(40), view=view)).plots[0]
    assert len(plot.y.ticks) == most
    assert plot.y.ticks[-1][1].startswith("v39")
    assert f"{most} of the 40" in plot.caption
    chosen = result_of(project("data", source=wide(40), view=view, columns="v30,v7")).plots[0]
    assert [name for _at, name in chosen.y.ticks] == ["v30", "v7"]


@pytest.mark.parametrize("columns", ["year", "year,island", "year,nothing"])
def test_a_matrix_refuses_columns_that_make_none(columns):
    with pytest.raises(InputError) as refusal:
        run("data", view="pairs", columns=columns)
    assert refusal.value.field == "columns"


def test_a_point_among_the_pairs_tells_its_row_and_values():
    source = table("a,b,y\n0,10,u\n1,30,v\n4,20,u\n")
    plot = result_of(project("data", source=source, view="pairs")).plots[0]
    points = mark(plot, "class 1")
    # In the cell of b against a, it is a quarter of the way across, and at the top.
    assert (points.x[0], points.y[0]) == pytest.approx((-0.21, 0.58))
    assert plot.tooltip(Press(-0.2, 0.58, 0.05, 0.05)) == "Row 2\na = 1\nb = 30\ny = v"


def test_a_mosaics_areas_are_the_shares_of_rs_table():
    result = result_of(project("data", "mosaic"))
    assert list(result.table("counts").rows()) == [
        ("Biscoe", 44, 0, 124, 168),
        ("Dream", 56, 68, 0, 124),
        ("Torgersen", 52, 0, 0, 52),
    ]
    bars = mark(result.plot("mosaic"), "class 0")
    areas = (bars.right - bars.left) * (bars.top - bars.bottom)
    assert 344 * areas == pytest.approx([44, 56, 52])


def test_many_levels_are_counted_in_a_grid_and_exported_in_full():
    source = table("a,b\n" + "".join(f"a{k % 20},b{k % 3}\n" for k in range(120)))
    plot = result_of(project("data", source=source, view="plots")).plot("counts")
    assert "90 of 120 rows" in plot.caption
    assert [row[1:] for row in plot_table(plot).rows()] == [(2, 2, 2, 6)] * 20


@pytest.mark.parametrize(("x", "y"), [("species", "petal_length"), ("petal_length", "species")])
def test_a_number_against_a_category_gets_boxes(x, y):
    boxes = mark(result_of(project("data", "iris", x=x, y=y)).plot("scatter"), "boxes")
    assert boxes.hinges[:, 2] == pytest.approx([1.5, 4.35, 5.55])
    assert boxes.horizontal == (y == "species")


def test_a_sample_keeps_the_extremes_of_a_column_with_gaps():
    values = np.random.default_rng(0).normal(size=20_000)
    values[::3] = np.nan
    assert {np.nanargmin(values), np.nanargmax(values)} <= set(drawn_rows(values, most=50))


@pytest.mark.parametrize(
    "text", ["a,b\n1,2\n", "a,b,c\n1,,u\n1,,u\n", "a,b\n1e300,-1e300\n-1e300,1\n5,1e300\n"]
)
def test_every_view_draws_a_degenerate_table(text):
    for view in project("data", source=table(text)).views():
        for plot in result_of(view).plots:
            assert plot.x.low < plot.x.high
            assert plot_table(plot).columns


def test_the_summary_and_the_plots_describe_the_rows_that_the_filter_keeps():
    prepared = {
        "data__derived": "twice = 2 * a",
        "data__where": "a > 1",
        "data__test_where": "a > 5",
    }
    result = result_of(
        project("data", source=table(GAPS), view="plots", x="twice", y="k", **prepared)
    )
    found = result.json()
    assert [found["values"][key] for key in ("rows", "filtered_rows", "test_rows")] == [4, 2, 2]
    assert [found["tables"]["columns"][-1][key] for key in QUARTILES] == [4, 7, 11, 15, 18]
    points = [each for each in result.plot("scatter").marks if len(each.x)]
    assert sorted(row for each in points for row in each.rows) == [2, 4, 5, 6]
