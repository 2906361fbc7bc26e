"""A model's formula, typed and clicked together as a user would."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

FORMULA = "model.formula"
TABLE = "age,unit price,region,wage\n" + "".join(
    f"{20 + 3 * k},{k * 7 % 11},{'EW'[k % 2]},{30.5 + k * k % 17}\n" for k in range(14)
)


@pytest.fixture
def control(user):
    """The formula's control, brought out from the list of predictors."""
    user.open_tab("Data")
    QApplication.clipboard().setText(TABLE)
    user.shortcut("Ctrl+V")
    user.open_tab("Regress and classify")
    assert FORMULA not in user.tab.form.controls
    picker = user.control("features")
    picker.menu.popup(picker.mapToGlobal(picker.rect().center()))
    user.click(picker.formula_button)
    return user.control(FORMULA)


def click_through(user, control, *titles):
    menu = control.menu
    menu.popup(control.mapToGlobal(control.rect().center()))
    for title in titles:
        action = next(each for each in menu.actions() if each.text().split("\t")[0] == title)
        inner = next((m for m in menu.findChildren(QMenu) if m.menuAction() is action), None)
        menu.setActiveAction(action)
        if not (inner and inner.isVisible()):
            user.qtbot.keyClick(menu, Qt.Key.Key_Return)
        menu = inner
    user.wait()


def terms(user):
    return [row["term"] for row in user.tab.results.result.json()["tables"]["coefficients"]]


def test_a_formula_is_typed_with_completions_and_stays_in_step_with_the_picker(user, control):
    assert control.entry.text() == "wage ~ age + `unit price` + region"
    assert control.entry.hasFocus()
    control.entry.selectAll()
    user.press("wa\t ~ po\tag\t, 2) + un\t\n")
    assert user.settings[FORMULA] == "wage ~ poly(age, 2) + `unit price`"
    assert terms(user)[1:] == ["poly(age, 2)1", "poly(age, 2)2", "unit price"]
    picker = user.control("features")
    picker.menu.popup(picker.mapToGlobal(picker.rect().center()))
    picker.list.setCurrentRow(1)
    user.qtbot.keyClick(picker.list, Qt.Key.Key_Space)
    picker.menu.close()
    user.wait()
    assert control.entry.text() == "wage ~ poly(age, 2)"
    user.click(control.remove_button)
    assert terms(user)[1:] == ["age"]
    assert FORMULA not in user.tab.form.controls


def test_a_mistake_is_underlined_and_the_last_picture_stays(user, control):
    before, entry = user.values, control.entry
    for text, marked in [("wage ~ age + regoin", "regoin"), ("wage ~ log(`unit price`)", "log(")]:
        user.type(FORMULA, text)
        assert entry.text() == text
        assert text[slice(*entry.mistake)].startswith(marked)
        assert control.problem.isVisible()
        assert user.values == before
    user.type(FORMULA, "wage ~ age")
    user.type(FORMULA, "wage ~ (age")
    user.qtbot.keyClick(entry, Qt.Key.Key_Escape)
    assert (entry.text(), entry.mistake) == ("wage ~ age", None)
    assert not control.problem.isVisible()
    user.type(FORMULA, "wage ~ age +")
    user.choose("target", "unit price")
    assert entry.text() == "`unit price` ~ age"


def test_clicks_build_a_formula_and_each_is_undone(user, control):
    click_through(user, control, "Remove Term", "`unit price`")
    click_through(user, control, "Spline", "age", "Natural, 2 df")
    click_through(user, control, "Add Interaction", "age", "× region")
    click_through(user, control, "Transform the Response", "Logarithm")
    assert control.entry.text() == "log(wage) ~ ns(age, 2) + region + ns(age, 2):region"
    assert len(terms(user)) == 6
    control.entry.setFocus()
    user.refocus()
    user.qtbot.keySequence(control.entry, "Ctrl+Z")
    assert control.entry.text().startswith("wage ~ ns(age, 2) + region + ")


def test_a_long_formula_wraps_and_leaving_the_field_applies_it(user, control):
    one_line, text = control.entry.height(), "wage ~ age" + " + I(age^2)" * 9
    control.entry.selectAll()
    user.press(text + "\t")
    assert control.entry.height() > one_line
    assert not control.entry.verticalScrollBar().isVisible()
    assert terms(user)[1:] == ["age", "I(age^2)"]
