import pytest


@pytest.mark.parametrize(("key", "then"), [("correlations", "correlations"), ("pairs", "plots")])
def test_a_click_on_a_cell_plots_that_pair(user, key, then):
    user.open_tab("Data")
    user.choose("view", key)
    user.drag(key, (3, 1))
    assert user.card("scatter").plot.title == "bill_depth_mm against body_mass_g"
    assert user.settings["view"] == then
    user.shortcut("Ctrl+Z")
    assert (user.settings["view"], user.settings["x"]) == (key, "")
