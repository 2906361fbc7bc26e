from learnscope.gui.files.import_dialog import ImportDialog
from tests.gui.shell.test_data_tab import open_file


def test_the_order_of_dates_is_asked_for(user, tmp_path):
    (path := tmp_path / "sales.csv").write_text("day,y\n01/02/2024,1\n01/03/2024,3\n01/04/2024,4\n")
    open_file(user, path)
    dialog = user.window.findChildren(ImportDialog)[-1]
    user.qtbot.waitUntil(lambda: "“01/02/2024” in row 1 of day" in dialog.message.text())
    assert dialog.grid.isEnabled()
    assert not dialog.open_button.isEnabled()
    user.qtbot.keyClick(dialog.controls["dates"].box, "D")
    user.qtbot.waitUntil(dialog.open_button.isEnabled)
    user.click(dialog.open_button)
    user.qtbot.waitUntil(lambda: user.window.document.project.chosen.title == "sales.csv")
    assert user.window.document.project.chosen.table.variables[0].values.tolist() == [
        19754,
        19783,
        19814,
    ]
