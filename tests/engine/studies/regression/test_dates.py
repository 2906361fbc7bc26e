import io
from datetime import datetime

import openpyxl
import pytest

from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.tables import WRITERS, data_frame
from learnscope.engine.results.display import readable_rows
from learnscope.engine.results.result import Column, Press, Table
from learnscope.engine.runtime.progress import run_to_end
from tests.support import column, project, result_of, run, table

# y is the day of the month, doubled.
DAYS = "day,y\n2024-03-01,2\n2024-03-02,4\n2024-03-05,10\n2024-03-20,40\n2024-03-22,44\n"


def test_a_slope_is_per_day_and_the_typed_row_is_a_date():
    result = run("regression", source=table(DAYS), query="2024-03-10")
    slope = result["tables"]["coefficients"][1]
    assert (slope["term"], slope["estimate"]) == ("day (per day)", pytest.approx(2))
    assert result["values"]["prediction"] == pytest.approx(20)
    assert result["tables"]["query"][-1] == {"name": "day", "value": "2024-03-10"}


def test_a_tree_splits_at_a_day():
    result = run("regression", source=table(DAYS), model="tree", model__depth=1, view="tree")
    assert column(result["tables"]["leaves"], "rule") == ["day ≤ 2024-03-12", "day > 2024-03-12"]


def test_a_response_of_dates_is_predicted_as_dates():
    result = run("regression", source=table(DAYS), target="day", query="20", view="rows")
    assert result["values"]["prediction"] == "2024-03-10"
    assert result["tables"]["fitted"][2]["predicted"] == "2024-03-05"


@pytest.mark.parametrize(
    ("time", "expected"),
    [("", "2024-03-02"), (" 00:01", "2024-03-01 16:01:00"), (" 00:00:07", "2024-03-01 16:00:07")],
)
def test_a_fitted_date_has_the_detail_of_its_column(time, expected):
    # At x = 1 the line passes through the mean, 2/3 of a day after the first date.
    rows = "".join(f"{x},2024-03-0{day}{time}\n" for x, day in [(1, 1), (1, 2), (1, 2), (4, 5)])
    result = run("regression", source=table("x,day\n" + rows), target="day", view="rows")
    fitted = datetime.fromisoformat(result["tables"]["fitted"][0]["predicted"])
    assert fitted == datetime.fromisoformat(expected)


def test_our_word_in_a_label_loses_its_capital_and_the_users_does_not():
    source = table("x,Party\n" + "".join(f"{k % 7},{'AB'[k % 2]}\n" for k in range(20)))
    result = result_of(project("regression", source=source, model="knn"))
    assert result.plot("residuals").x.label == "Fitted vote share (Party = B)"


def test_a_dragged_point_lands_on_a_day():
    start = project("regression", source=table(DAYS), tool="move")
    drag = result_of(start).plot("fit").grab(Press(19_787, 10, 0.3, 1))
    moved = start.changed(drag(Press(19_789.2, 10, 0.3, 1)))
    assert (
        run("regression", source=moved.data, view="rows")["tables"]["fitted"][2]["date_day"]
        == "2024-03-07"
    )


def test_a_plots_numbers_hold_dates():
    numbers = plot_table(result_of(project("regression", source=table(DAYS))).plot("fit"))
    days = [row[1] for row in numbers.rows() if row[0] == "rows"]
    assert days == [line.split(",")[0] for line in DAYS.split()[1:]]


def test_every_format_writes_dates():
    days = [19_783.0, 19_783.75, float("nan"), -40_000.0]
    dates = Table("", "", [Column("day", "day", days, is_date=True), Column("k", "k", range(4))])
    texts = ["2024-03-01", "2024-03-01 18:00:00", "", "1860-06-26"]
    lines = run_to_end(WRITERS["csv"](dates)).decode().splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == texts
    assert [row[0] for row in readable_rows(dates)] == [text or "undefined" for text in texts]
    moments = [datetime(2024, 3, 1), datetime(2024, 3, 1, 18)]
    sheet = openpyxl.load_workbook(io.BytesIO(run_to_end(WRITERS["xlsx"](dates)))).active
    assert [cell.value for cell in sheet["A"][1:]] == [*moments, None, "1860-06-26"]
    assert list(data_frame(dates)["day"].dt.hour[:2]) == [0, 18]


def test_later_dates_are_tested_on_and_not_learnt_from():
    source = table(DAYS.replace(",44", ",47"))
    result = run("regression", source=source, data__test_where='day > "2024-03-10"', view="rows")
    assert result["values"]["rows_used"] == 3
    assert result["values"]["test_error"] == pytest.approx(9 / 2)
    tested = [(row["row"], row["date_day"]) for row in result["tables"]["predictions"]]
    assert tested == [(4, "2024-03-20"), (5, "2024-03-22")]


def test_points_of_a_derived_column_cannot_be_moved():
    start = project("regression", source=table(DAYS), data__derived="d = y + 1", features="d")
    assert list(start.control_states()["tool"].options) == ["predict", "line"]
