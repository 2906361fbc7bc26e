"""The grid takes keys as a spreadsheet does. No event is processed between two keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

Key, Modifier = Qt.Key, Qt.KeyboardModifier
NAMED = {
    "\t": (Key.Key_Tab,),
    "⇤": (Key.Key_Backtab, Modifier.ShiftModifier),
    "\n": (Key.Key_Return,),
    "⇑": (Key.Key_Return, Modifier.ShiftModifier),
    "←": (Key.Key_Left,),
    "→": (Key.Key_Right,),
    "↑": (Key.Key_Up,),
    "↓": (Key.Key_Down,),
    "⎋": (Key.Key_Escape,),
    "✎": (Key.Key_F2,),
}


def type_keys(user, keys):
    for key in keys:
        user.qtbot.keyClick(QApplication.focusWidget(), *NAMED.get(key, key))


def new_table(user):
    user.qtbot.keySequence(user.window, "Ctrl+N")
    return user.tab.results.grid.view


def rows_of(grid):
    rows, columns = grid.cells.shape
    return [",".join(grid.cells.text(r, c) for c in range(columns - 1)) for r in range(rows - 1)]


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ("1\t2\ta\n3\t4\tb\n", ["1,2,a", "3,4,b"]),
        ("1\t2\ta\t\n3\t4\tb\t\t5\n", ["1,2,a", "3,4,b", "5,,"]),
        ("→1\t2\n3\t4\n5\n", [",1,2", ",3,4", ",5,"]),
        ("1\t2\t3\t4\t5\n6\n", ["1,2,3,4,5", "6,,,,"]),
        ("1\t2⇤9\t\t3\n4\n", ["9,2,3", "4,,"]),
        ("1→2↓3←4↑5\n", ["5,2,", "4,3,"]),
        ("1\n2⇑3\n", ["3,,", "2,,"]),
        ("1\n↑77⎋\t2\n", ["1,2,"]),
        ("13\n↑✎4←←2↓\n5→6\n", ["1234,,", "5,6,"]),
        ("13✎←2✎→4\n", ["123,4,"]),
        ("⇤↑\n\n1\n", ["1,,"]),
    ],
)
def test_a_new_table_takes_every_key_before_its_first_result(user, keys, rows):
    grid = new_table(user)
    type_keys(user, keys)
    assert user.tab.results.result is None
    assert rows_of(grid) == rows
    user.wait()
    assert grid.hasFocus()
    assert user.values["rows"] == len(rows)
    assert not user.window.workspace.explain_button.isChecked()


def test_results_and_saves_that_arrive_leave_the_typing_alone(user, qtbot, tmp_path):
    user.answer(tmp_path / "p.learnscope")
    user.shortcut("Ctrl+S")
    grid = new_table(user)
    for keys in ("1", "2\t3", "4\t5\t6", "7\n8", "9"):
        type_keys(user, keys)
        user.wait()
    qtbot.keySequence(QApplication.focusWidget(), "Ctrl+S")
    user.wait()
    type_keys(user, "\t0\n")
    assert rows_of(grid) == ["12,34,5,67", "89,0,,"]


def test_a_second_new_table_starts_in_its_first_cell_and_the_first_keeps_its_text(user):
    new_table(user)
    type_keys(user, "1\t2")
    first = user.settings["data"]
    grid = new_table(user)
    type_keys(user, "3\n")
    assert rows_of(grid) == ["3,,"]
    user.choose("data", first)
    assert rows_of(grid) == ["1,2,"]


def test_f6_leaves_the_grid_and_tab_passes_through_until_a_key_is_used_in_it(user, qtbot):
    grid = new_table(user)
    user.wait()
    type_keys(user, "7")
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_F6)
    assert (rows_of(grid), grid.hasFocus()) == (["7,,"], False)
    type_keys(user, "⇤")
    assert grid.hasFocus()
    type_keys(user, "\t")
    assert not grid.hasFocus()
    type_keys(user, "⇤→\t8\n")
    assert rows_of(grid) == ["7,,8"]
