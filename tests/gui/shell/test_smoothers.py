"""Bending a spline by hand."""

from PySide6.QtCore import Qt


def test_a_splines_df_follow_the_keys_and_the_tradeoff(user, qtbot):
    user.pick(user.tab.form.presets, "spline-moderate")
    best = user.values
    qtbot.keyClick(user.control("model.df").slider, Qt.Key.Key_Home)
    user.wait()
    assert user.values["model"] == "2 df"
    assert user.values["bias_squared"] > 100 * best["bias_squared"]
    user.drag("tradeoff", (25, 3))
    assert 24 <= user.settings["model.df"] <= 26
    assert user.values["variance"] > 3 * best["variance"]
