"""From a training and a test file to a submission, by clicks."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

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
    button = user.tab.results.next_steps.buttons["export-predictions"]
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


@pytest.fixture
def leaderboard(user, files):
    user.answer(files[0], files[1])
    user.menu("File", "Open…")
    user.menu("File", "Open as a Test Table…")
    user.tab.edit({"resampling.rivals": "lda", "resampling.folds": 3})
    user.click(user.tab.results.next_steps.buttons["compare"])
    return user.tab.results.tables


def submitted(user, path):
    user.answer(lambda dialog: press(user, dialog.export_button), path)
    user.click(user.tab.results.next_steps.buttons["export-predictions"])
    return pd.read_csv(path)


def test_the_leaderboard_exports_its_picked_model_with_the_threshold_chosen_since(
    user, leaderboard, tmp_path
):
    leaderboard.view.selectRow(leaderboard.table.columns[0].cells.index("LDA"))
    plain = submitted(user, tmp_path / "plain.csv")
    peer = LinearDiscriminantAnalysis().fit(TRAIN[["a", "b"]], TRAIN.y)
    expected = peer.predict_proba(TEST[["a", "b"]])[:, 1]
    assert list(plain["Pr(y = 1)"]) == pytest.approx(expected, abs=0.02)

    user.click(leaderboard.action_bar.buttons["Use this model"])
    user.click(user.tab.results.next_steps.buttons["threshold"])
    assert user.settings["view"] == "scores"
    user.type("threshold", "0.1")
    user.open_tab("Resampling")
    lowered = submitted(user, tmp_path / "lowered.csv")
    assert list(lowered.y) == list(plain["Pr(y = 1)"] >= 0.1) != list(plain.y)
