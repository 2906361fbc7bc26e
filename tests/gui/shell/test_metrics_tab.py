import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton


@pytest.fixture
def user(user):
    user.open_tab("Metrics")
    return user


def test_the_matrix_is_typed_cell_by_cell(user, qtbot):
    user.drag("matrix", (0, 0))
    editor = user.card("matrix").view.editor
    for text in ("90", "10", "1,000"):
        qtbot.keyClicks(editor, text)
        qtbot.keyClick(editor, Qt.Key.Key_Tab)
        user.wait()
    qtbot.keyClicks(editor, "5")
    qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert user.settings["matrix"] == ((90, 10), (1000, 2588))
    assert user.values["sensitivity"] == 0.9


def test_a_negative_count_is_named_and_changes_nothing(user, qtbot):
    user.drag("matrix", (1, 0))
    user.enter(user.card("matrix").view.editor, "-3")
    assert "negative" in user.control("matrix").problem.text()
    assert user.values["accuracy"] == 0.9542


def test_clicking_a_formula_lights_its_cells(user):
    user.drag("formulas-matrix", (0.5, 4))
    assert any("Precision" in mark.label for mark in user.card("matrix").plot.marks)


def test_the_prevalence_is_set_and_cleared(user):
    user.type("prevalence", "0.01")
    assert user.values["precision"] < 0.1
    user.type("prevalence", "")
    assert user.values["prevalence"] == 0.7


def test_one_threshold_moves_every_picture(user):
    user.pick(user.tab.form.presets, "spam")
    user.drag("scores", (0.5, 0.02), (0.8, 0.02))
    assert user.values["threshold"] == pytest.approx(0.8, abs=0.01)
    on_curve = next(mark for mark in user.card("roc").plot.marks if mark.key == "threshold")
    assert on_curve.y[0] == user.values["sensitivity"] < 0.5
    user.drag("roc", (0.3, 0.97))
    assert user.values["specificity"] == pytest.approx(0.7, abs=0.03)


def test_a_models_threshold_is_chosen_on_training_rows_and_holds_on_its_tab(user):
    user.choose("source", "knn")
    user.choose("rows", "training")
    user.choose("view", "scores")
    user.wait()
    buttons = user.tab.results.findChildren(QAbstractButton)
    user.click(next(each for each in buttons if each.text() == "Best F₁" and each.isVisible()))
    assert user.settings["knn.model.threshold"] == user.values["threshold"] != 0.5
    user.type("threshold", "0.2")
    user.open_tab("KNN")
    assert user.values["threshold"] == 0.2


def test_dragging_a_point_away_moves_squared_loss_most(user):
    user.choose("source", "numbers")
    before, points = user.values, user.card("predicted").plot.marks[-1]
    user.drag("predicted", (points.x[0], points.y[0]), (points.x[0], points.y[0] + 25))
    assert user.values["mse"] / before["mse"] > 2 * user.values["mae"] / before["mae"]


def test_the_knn_tabs_model_is_followed(user):
    user.choose("source", "knn")
    assert "K = 15" in user.card("matrix").plot.title
    user.open_tab("KNN")
    user.type("model.k", "3")
    user.open_tab("Metrics")
    assert "K = 3" in user.card("matrix").plot.title


def test_three_classes_are_averaged_until_one_is_picked(user):
    user.choose("source", "knn")
    user.choose("data", "iris")
    user.choose("view", "scores")
    curves = [mark.label for mark in user.card("roc-by-class").plot.marks]
    assert curves[1:] == ["setosa", "versicolor", "virginica", "Macro average"]
    user.choose("positive", "versicolor")
    assert "“versicolor”" in user.card("roc").plot.title
