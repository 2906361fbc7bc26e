"""Opening a second file, or the same one again, costs none of the user's work."""

import json

import pytest

from learnscope.engine.project.request import project_for
from learnscope.engine.runtime.progress import run_to_end
from learnscope.gui.files.import_dialog import ImportDialog
from tests.gui.shell.test_data_tab import button, click_cell, open_file, type_cells

ROWS = "".join(f"{k},{k * 7 % 11},{['no', 'yes'][k % 3 == 0]}\n" for k in range(40))


@pytest.fixture
def files(tmp_path):
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text("a,b,ill\n" + ROWS)
    return tmp_path / "train.csv", tmp_path / "test.csv"


def open_test_table(user, path):
    user.answer(path)
    user.click(user.control("data.test").button)


def reread(user, header=None):
    user.click(button(user, "Preview and change…"))
    dialog = user.window.findChildren(ImportDialog)[-1]
    if header:
        user.enter(dialog.controls["header"].entry, header)
    user.qtbot.waitUntil(dialog.open_button.isEnabled)
    user.click(dialog.open_button)


def test_a_test_table_reads_its_dates_in_the_order_of_the_training_table(user, files):
    files[0].write_text("day,y\n" + "".join(f"{k}/01/2024,{k % 7}.5\n" for k in range(10, 30)))
    files[1].write_text("day,y\n01/02/2024,1.5\n02/02/2024,2.5\n")
    open_file(user, files[0])
    user.open_tab("Regress and classify")
    open_test_table(user, files[1])
    days = user.window.document.project.data.test.table.by_name["day"].values
    assert days[1] - days[0] == 1


def test_a_test_table_gives_what_the_command_line_gives(user, files):
    open_file(user, files[0])
    user.open_tab("Regress and classify")
    user.choose("model", "forest")
    open_test_table(user, files[1])
    changes = {"model": "forest", "data.test": files[1]}
    command = run_to_end(project_for("regression", {"data": files[0], **changes}))
    assert user.settings["model"] == "forest"
    assert json.dumps(user.settings) == json.dumps(command.flat())


def test_reading_again_keeps_edits_roles_and_the_test_table(user, files):
    open_file(user, files[0])
    user.choose("target", "b")
    open_test_table(user, files[1])
    reread(user)
    data = user.window.document.project.data
    assert (data.target, data.test.id) == ("b", "test.csv")
    click_cell(user, 0, 0)
    type_cells(user, "99")
    edited = user.window.document.project.data
    reread(user)
    assert user.window.document.project.data is edited
    reread(user, header="none")
    project = user.window.document.project
    assert (project.data.id, user.values["rows"]) == ("train.csv (2)", 41)
    assert project.data.test is edited.test
    assert project.sources["train.csv"].table.variables[0].values[0] == 99
    assert "Your edits stay in train.csv" in user.window.banner.message.text()
