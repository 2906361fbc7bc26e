"""Keeping, picking, editing and using models, with the mouse and the keyboard."""

from PySide6.QtCore import Qt


def kept_names(user):
    return [each.name for each in user.window.document.project.kept]


def keep_two(user):
    user.open_tab("Resampling")
    user.choose("data", "iris")
    for k in ("15", "2"):
        user.type("model.k", k)
        user.click(user.control("model").keep_button)
    return kept_names(user)


def test_keep_adds_a_model_once_and_the_pickers_offer_it(user):
    wide, narrow = keep_two(user)
    user.click(user.control("model").keep_button)
    assert user.window.statusBar().currentMessage() == f"This model is kept already, as “{narrow}”."
    user.choose("model", "tree")
    user.choose("model", wide)
    assert (user.settings["model"], user.settings["model.k"]) == ("knn", 15)

    user.choose("view", "compare")
    rivals = user.control("rivals")
    rivals.menu.popup(rivals.mapToGlobal(rivals.rect().center()))
    for title in (narrow, "LDA"):
        rivals.list.setCurrentItem(rivals.list.findItems(title, Qt.MatchFlag.MatchExactly)[0])
        user.qtbot.keyClick(rivals.list, Qt.Key.Key_Space)
    rivals.menu.hide()
    user.wait()
    ranked = {row["model"] for row in user.tab.results.result.json()["tables"]["ranking"]}
    assert ranked == {wide, "LDA", "Baseline"}


def test_the_list_renames_updates_removes_and_uses_in_single_undo_steps(user):
    before = keep_two(user)
    user.type("model.k", "7")
    user.click(user.control("model").kept_button)
    popup = user.tab.kept_list
    first, second = popup.rows
    user.enter(first.name, before[1])
    assert "is taken" in popup.problem.text()
    user.enter(first.name, "mine")
    user.click(first.update_button)
    user.click(second.remove_button)
    assert [(e.name, e.model.k) for e in user.window.document.project.study.rivals] == [("mine", 7)]
    user.click(first.use_button)
    assert (user.window.document.project.study_id, user.settings["model.k"]) == ("regression", 7)
    assert not popup.isVisible()
    for _step in range(4):
        user.shortcut("Ctrl+Z")
    assert (user.window.document.project.study_id, kept_names(user)) == ("resampling", before)
