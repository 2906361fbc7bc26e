"""The tables of a regression can be read in a small window."""

from itertools import product

import pytest
from PySide6.QtCore import Qt

from learnscope.gui.style.static_text import static_text


@pytest.fixture
def user(user):
    user.window.resize(1280, 720)
    user.open_tab("Regress and classify")
    document = user.window.document
    document.commit(document.project.changed({"data": "boston"}))
    user.wait()
    return user


def fully_shown(user):
    """The table's key and its number of rows, if it needs no scrolling."""
    card = user.tab.results.tables
    bars = card.view.verticalScrollBar(), card.view.horizontalScrollBar()
    assert card.isVisible()
    assert [bar.maximum() for bar in bars] == [0, 0]
    return card.table.key, len(card.table)


def test_a_dozen_coefficients_show_at_once_and_the_table_can_be_enlarged(user):
    results = user.tab.results
    assert fully_shown(user) == ("coefficients", 13)
    user.click(results.tables.maximise_button)
    assert not any(card.isVisible() for card in results.cards)
    assert results.tables.width() > 0.95 * results.width()
    user.click(results.tables.maximise_button)
    user.choose("view", "diagnostics")
    assert fully_shown(user) == ("vif", 12)
    assert [card.isVisible() for card in results.cards] == [True] * 4


def test_a_model_is_tested_term_by_term_and_then_against_a_typed_formula(user):
    assert "against" not in user.tab.form.controls
    user.choose("view", "compare")
    assert fully_shown(user) == ("terms", 13)
    by_term = {row["term"]: row for row in user.tab.results.result.json()["tables"]["terms"]}
    user.type("against", "medv ~ . - (age)")
    assert fully_shown(user) == ("compared", 2)
    (_smaller, larger) = user.tab.results.result.json()["tables"]["compared"]
    assert larger["f"] == pytest.approx(by_term["age"]["f"])


def change(user, **changes):
    document = user.window.document
    document.commit(document.project.changed(changes))
    user.wait()


def test_long_terms_leave_room_for_every_number_and_for_the_plot(user):
    change(user, formula="medv ~ cut(ptratio, c(12, 16.5, 19.5, 23)) * poly(lstat, 3, raw = TRUE)")
    assert fully_shown(user) == ("coefficients", 12)
    view = user.tab.results.tables.view
    cells = view.cells
    for row, column in product(range(12), range(1, cells.shape[1])):
        width = static_text(cells.text(row, column), cells.cell_font).width
        assert width <= view.columnWidth(column) - 8
    assert cells.text(11, 0) in cells.data(cells.index(11, 0), Qt.ItemDataRole.ToolTipRole)
    assert len(user.tab.results.result.plots[0].caption) < 180


def test_the_table_holds_still_while_a_subset_grows(user):
    change(user, **{"model": "subset", "model.size": 2})
    place = user.tab.results.tables.pos()
    change(user, **{"model.size": 12})
    assert user.tab.results.tables.pos() == place
