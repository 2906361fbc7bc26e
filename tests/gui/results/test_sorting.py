"""A sorted grid is a view: each edit reaches the row that the user sees."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QStyleOptionHeader

TABLE = "x,kind,day,y\n30,b,2024-03-01,1\n,a,2024-01-15,2\n10,c,2024-02-01,4\n20,a,2023-12-31,8\n"


@pytest.fixture
def grid(user):
    user.open_tab("Data")
    QApplication.clipboard().setText(TABLE)
    user.shortcut("Ctrl+V")
    return user.grid


def stored(user, name):
    variable = user.window.document.project.data.table.by_name[name]
    return [variable.cell_text(value) for value in variable.values]


def row_numbers(grid):
    return [grid.cells.headerData(line, Qt.Orientation.Vertical) for line in range(4)]


@pytest.mark.parametrize(
    ("name", "command", "rows"),
    [
        ("x", "Sort Ascending", "3412"),
        ("x", "Sort Descending", "1432"),
        ("kind", "Sort Ascending", "2413"),
        ("kind", "Sort Descending", "3124"),
        ("day", "Sort Ascending", "4231"),
    ],
)
def test_sorting_puts_missing_cells_last_and_changes_no_data(user, grid, name, command, rows):
    before = user.window.document.project
    user.column_menu(name, command)
    assert row_numbers(grid) == list(rows)
    assert user.shown_column("y") == ["1248"[int(row) - 1] for row in rows]
    assert user.window.document.project is before
    user.column_menu("y", "Original Order")
    assert row_numbers(grid) == list("1234")


def test_typing_reaches_the_rows_on_show_and_moves_none_of_them(user, grid):
    user.column_menu("x", "Sort Ascending")
    user.click_cell(0, 0)
    user.press("99\n98\n\n\n5\n")
    assert stored(user, "x") == ["30", "", "99", "98", "5"]
    assert user.shown_column("x") == ["99", "98", "30", "", "5"]


def test_copying_pasting_clearing_and_deleting_follow_the_sorted_rows(user, qtbot, grid):
    user.column_menu("y", "Sort Descending")
    user.click_cell(0, 3)
    qtbot.keySequence(grid, "Ctrl+A")
    qtbot.keySequence(grid, "Ctrl+C")
    user.wait()
    assert [line[-1] for line in QApplication.clipboard().text().splitlines()] == list("y8421")
    user.click_cell(2, 0)
    QApplication.clipboard().setText("7\n6\n5\n")
    qtbot.keySequence(grid, "Ctrl+V")
    assert stored(user, "x") == ["6", "7", "10", "20", "5"]
    user.click_cell(0, 0)
    qtbot.keyClick(grid, Qt.Key.Key_Delete)
    assert stored(user, "x") == ["6", "7", "10", "", "5"]
    user.click_cell(1, 0)
    user.column_menu("x", "Delete Selected Rows")
    assert stored(user, "y") == ["1", "2", "8", ""]
    user.shortcut("Ctrl+Z")
    assert user.shown_column("y") == ["8", "4", "2", "1", ""]


def test_the_order_outlives_a_rename_but_not_its_column(user, grid):
    user.column_menu("x", "Sort Ascending")
    user.answer_text("size")
    user.column_menu("x", "Rename Column…")
    assert grid.cells.heading(0).startswith("size ↑")
    user.column_menu("size", "Delete Column")
    assert row_numbers(grid) == list("1234")


def test_dates_are_shown_typed_and_copied_as_dates(user, qtbot, grid):
    assert grid.cells.heading(2).startswith("day\ndate")
    user.click_cell(0, 2)
    user.press("2025-06-30\nsoon\n")
    assert "soon" in user.window.banner.message.text()
    assert user.shown_column("day")[:2] == ["2025-06-30", "2024-01-15"]
    user.click_cell(0, 2)
    qtbot.keySequence(grid, "Ctrl+C")
    user.wait()
    assert QApplication.clipboard().text().split() == ["day", "2025-06-30"]


def test_the_grid_and_a_results_table_are_enlarged_and_restored(user, grid):
    results = user.tab.results
    for card in (results.grid, results.tables):
        size = card.size()
        user.click(card.maximise_button)
        assert card.width() == results.width()
        assert card.height() > max(size.height(), 0.6 * results.height())
        user.click(card.maximise_button)
        assert card.size() == size


def test_a_heading_at_either_edge_of_the_grid_ends_in_an_ellipsis(user):
    user.open_tab("Data")
    names = [f"a_rather_long_name_{k}" for k in range(9)]
    QApplication.clipboard().setText(",".join(names) + "\n" + "1,2,3,4,5,6,7,8,9\n" * 3)
    user.shortcut("Ctrl+V")
    header = user.grid.horizontalHeader()
    header.setOffset(header.sectionSize(0) // 2)

    def heading(section):
        option = QStyleOptionHeader()
        header.initStyleOptionForIndex(option, section)
        return option.text.split("\n")[0]

    assert heading(0).endswith("…")
    assert heading(1) == names[1]
    header.setOffset(header.sectionPosition(8) + header.sectionSize(8) // 2 - header.width())
    assert heading(8).endswith("…")
