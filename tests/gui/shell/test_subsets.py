"""Choosing a subset or a number of components by hand."""

import pytest


def test_a_size_is_picked_by_a_criterion_or_on_the_picture(user):
    user.open_tab("Regress and classify")
    user.choose("data", "hitters")
    user.choose("model", "subset")
    user.choose("view", "path")
    user.click(user.tab.results.tables.action_bar.buttons["Best by BIC"])
    assert (user.settings["model.size"], user.values["bic"]) == (6, pytest.approx(-147.9169))
    user.drag("path", (6, 3), (10, 3))
    assert (user.settings["model.size"], user.values["cp"]) == (10, pytest.approx(5.009317))
    user.choose("model", "pcr")
    user.drag("variance", (2, 20), (5, 20))
    assert user.values["predictors_explained"] == pytest.approx(0.84290275)
