import pytest
from PySide6.QtWidgets import QApplication

from learnscope.gui.results.table_model import CellStyle

TABLE = "age,group,y\n30,a,1.5\n77,a,2.5\n41,b,7.5\n25,b,8.5\n"


@pytest.fixture
def grid(user):
    user.open_tab("Data")
    QApplication.clipboard().setText(TABLE)
    user.shortcut("Ctrl+V")
    return user.grid


def test_a_baseline_is_picked_from_a_columns_heading(user, grid):
    user.column_menu("age", "Ignored")
    user.column_menu("group", "Baseline Level", "b")
    user.open_tab("Regress and classify")
    coefficients = user.tab.results.result.json()["tables"]["coefficients"]
    assert [row["estimate"] for row in coefficients] == pytest.approx([8, -6])


def test_a_missing_code_stays_in_view_struck_out(user, grid):
    user.answer_text("77, 88")
    user.column_menu("age", "Missing Codes…")
    assert user.values["missing"] == 1
    assert grid.cells.text(1, 0) == "77"
    assert [CellStyle.STRUCK_OUT in grid.cells.style(row, 0) for row in (0, 1)] == [False, True]
    user.answer_text("")
    user.column_menu("age", "Missing Codes…")
    assert user.values["missing"] == 0


def test_a_group_is_declared_and_cleared_in_a_columns_heading(user, grid):
    user.column_menu("group", "Split by This Group")
    assert [row["role"] for row in user.tab.results.result.json()["tables"]["columns"]] == [
        "predictor",
        "group",
        "response",
    ]
    user.column_menu("group", "Split by This Group")
    assert list(grid.cells.source.predictor_levels) == ["age", "group"]
