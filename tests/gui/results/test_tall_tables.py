"""The tables of a regression can be read in a small window."""

import pytest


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
