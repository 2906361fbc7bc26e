"""The bootstrap, by keys and clicks."""

import pytest


def test_a_statistic_is_typed_mended_and_stepped_through(user):
    user.open_tab("Resampling")
    user.choose("data", "portfolio")
    user.choose("view", "statistic")
    user.type("samples", "50")
    control = user.control("statistic")
    assert control.entry.text() == "mean(Y)"
    assert "model" not in user.tab.form.controls

    user.type("statistic", "cor(X, Why)")
    assert (control.entry.mistake, "Why" in control.problem.text()) == ((7, 10), True)
    assert user.values["statistic"] == "mean(Y)"

    control.entry.selectAll()
    user.press("media\tX)\n")
    assert user.values["estimate"] == pytest.approx(-0.2688886)
    assert control.entry.mistake is None

    for _step in range(2):
        user.click(user.control("shown").next_button)
    assert user.card("resample").plot.title == "Resample 2"
    user.click(user.control("shown").all_button)
    assert user.values["resamples"] == 50
