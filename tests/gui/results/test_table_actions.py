import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def card(user):
    user.window.resize(1280, 720)
    user.open_tab("Resampling")
    rivals = "lda,qda,naive-bayes,logistic,knn(k=1),knn(k=140)"
    user.tab.results.edited.emit({"data": "iris", "folds": 3, "rivals": rivals})
    user.choose("view", "compare")
    return user.tab.results.tables


def click_heading(user, view, key):
    header, number = view.horizontalHeader(), [c.key for c in view.cells.table.columns].index(key)
    place = QPoint(header.sectionViewportPosition(number) + 9, 9)
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=place)
    user.wait()


def click_row(user, view, row):
    place = view.visualRect(view.cells.index(row, 0)).center()
    user.qtbot.mouseClick(view.viewport(), LEFT, pos=place)
    return place


def shown(view, key):
    return next(column for column in view.cells.table.columns if column.key == key)


def test_eight_rows_show_whole_and_a_heading_sorts_them(user, card):
    view = card.view
    assert len(card.table) == 8
    assert (view.verticalScrollBar().maximum(), view.horizontalScrollBar().maximum()) == (0, 0)
    assert "140" in view.cells.text(7, 1)
    click_heading(user, view, "log_loss")
    losses = shown(view, "estimate")
    assert (user.values["measure"], losses.best) == ("Log loss", [0])
    assert losses.cells[:7] == sorted(losses.cells[:7])
    click_heading(user, view, "model")
    assert shown(view, "model").cells == sorted(shown(view, "model").cells)
    best = shown(view, "model").cells[shown(view, "estimate").best[0]]
    assert card.action_bar.subject.text() == best == user.values["best"]


def test_a_row_is_kept_by_button_or_menu_and_used_by_enter(user, card):
    view, bar, document = card.view, card.action_bar, user.window.document
    user.click(bar.buttons["Keep"])
    assert [entry.title for entry in document.project.kept] == [user.values["best"]]
    names = shown(view, "model").cells
    place = click_row(user, view, names.index("Naive Bayes"))
    reason = QContextMenuEvent.Reason.Mouse
    event = QContextMenuEvent(reason, place, view.viewport().mapToGlobal(place))
    QApplication.sendEvent(view.viewport(), event)
    user.qtbot.mouseClick(
        bar.menu, LEFT, pos=bar.menu.actionGeometry(bar.menu.actions()[1]).center()
    )
    user.wait()
    assert document.project.kept[-1].model.id == "naive-bayes"
    click_row(user, view, shown(view, "model").cells.index("QDA"))
    view.setFocus()
    user.press("\n")
    assert document.project.study_id != "resampling"
    assert user.settings["model"] == "qda"


def test_the_grid_opens_best_first_in_words_and_a_click_turns_it_round(user):
    user.open_tab("Resampling")
    grid = "k=1,15,75;weights=uniform,distance"
    user.tab.edit({"data": "iris", "folds": 3, "measure": "accuracy", "view": "tune", "grid": grid})
    user.wait()
    view = user.tab.results.tables.view
    scores = list(shown(view, "estimate").cells)
    assert scores == sorted(scores, reverse=True) != sorted(scores)
    assert shown(view, "estimate").best == [0]
    assert "Equal" in shown(view, "weights").cells
    click_heading(user, view, "estimate")
    assert list(shown(view, "estimate").cells) == sorted(scores)
