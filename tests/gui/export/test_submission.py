"""From a training and a test file to a submission, by clicks."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from tests.engine.export.test_predictions import TEST, TRAIN


@pytest.fixture
def files(tmp_path):
    TRAIN.to_csv(tmp_path / "train.csv", index=False)
    TEST.to_csv(tmp_path / "test.csv", index=False)
    return tmp_path / "train.csv", tmp_path / "test.csv"


def press(user, button):
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


@pytest.mark.parametrize("order", [1, -1])
def test_two_files_in_either_order_give_kaggles_two_columns(user, files, tmp_path, order):
    first, second = files[::order]
    user.open_tab("Regress and classify")
    button = user.tab.results.predictions_button
    assert not button.isVisible()
    user.answer(first, second, lambda box: press(user, box.defaultButton()))
    user.menu("File", "Open…")
    user.menu("File", "Open…")
    assert (user.settings["target"], user.settings["model"]) == ("y", "logistic")
    user.answer(lambda dialog: press(user, dialog.other_button), tmp_path / "submission.csv")
    user.click(button)
    written = pd.read_csv(tmp_path / "submission.csv")
    assert (list(written), list(written.Id)) == (["Id", "y"], list(TEST.Id))


def test_without_a_test_table_the_export_asks_for_one_and_goes_on(user, files, tmp_path):
    def add_a_column(dialog):
        dialog.columns.setCurrentRow(dialog.columns.count() - 1)
        user.qtbot.keyClick(dialog.columns, Qt.Key.Key_Space)
        assert dialog.preview.cells.table.columns[-1].label == "b"
        press(user, dialog.export_button)

    user.answer(files[0])
    user.menu("File", "Open…")
    out = tmp_path / "out.csv"
    user.answer(lambda box: press(user, box.defaultButton()), files[1], add_a_column, out)
    user.menu("File", "Export Predictions…")
    assert list(pd.read_csv(out)) == ["Id", "y", "Pr(y = 0)", "Pr(y = 1)", "b"]
