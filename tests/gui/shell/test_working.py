"""Homework checked in the window."""

import pytest


def change(user, **changes):
    document = user.window.document
    document.commit(document.project.changed(changes))
    user.wait()


def test_typing_no_smoothing_gives_the_textbooks_probability(user):
    user.open_tab("Regress and classify")
    change(user, data="buys_computer", model="naive-bayes", query="youth,medium,yes,fair")
    user.choose("view", "working")
    user.type("model.smoothing", "0")
    yes, no = 9 / 14 * 2 / 9 * 4 / 9 * 6 / 9 * 6 / 9, 5 / 14 * 3 / 5 * 2 / 5 * 1 / 5 * 2 / 5
    assert user.values["probability"] == pytest.approx(yes / (yes + no))
    assert user.card("product").isVisible()


def test_a_long_roc_table_follows_the_threshold(user):
    user.open_tab("Metrics")
    user.choose("source", "scores")
    user.choose("view", "roc")
    card = user.tab.results.tables
    for threshold in (0.9, 0.2):
        user.type("threshold", str(threshold))
        top, bottom = (card.view.rowAt(y) for y in (0, card.view.viewport().height() - 1))
        scores = card.table.columns[0].cells
        assert scores[top] > threshold > scores[bottom]
