"""A picture is of the settings above it, or it is faded and the reason is in view."""

import threading
from contextlib import contextmanager
from dataclasses import replace

from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Progress
from learnscope.engine.settings.fields import Choice, ControlState
from learnscope.gui.form.toolbar import SegmentedControl
from learnscope.gui.style.widgets import WrappedLabel
from learnscope.gui.tasks.worker import Job


@contextmanager
def slow_runs(user):
    """Keep the worker from every run until the end of the block."""
    started, gate = threading.Event(), threading.Event()

    def hold():
        yield Progress(0, 1, must_finish=True)
        started.set()
        gate.wait()

    user.window.worker.submit(Job(hold))
    started.wait()
    try:
        yield
    finally:
        gate.set()
    user.wait()


def pictures(user):
    return [card for card in user.tab.results.cards if card.isVisible()]


def test_a_picture_fades_while_the_next_is_slow(user, qtbot):
    results = user.tab.results
    with slow_runs(user):
        user.type("noise", "2", wait=False)
        assert not results.is_stale
        qtbot.waitUntil(lambda: results.is_stale)
        user.window.document.history.undo()
        assert not results.is_stale
        user.window.document.history.redo()
        qtbot.waitUntil(lambda: results.is_stale)
    assert not results.is_stale


def test_a_run_stopped_before_its_first_picture_leaves_the_old_one_faded(user):
    with slow_runs(user):
        user.type("noise", "2", wait=False)
        user.window.commands.stop()
        assert user.tab.results.is_stale
    assert "Stopped before" in user.tab.notice.text()
    user.click(user.tab.resume_button)
    assert not user.tab.results.is_stale


def test_no_tab_shows_a_picture_of_the_last_project(user):
    user.open_tab("Metrics")
    user.open_tab("KNN")
    with slow_runs(user):
        user.window.document.start(Project("knn").changed({"model.k": 3}))
        assert (pictures(user), user.tab.shown) == ([], None)
        user.window.document.show_study("metrics")
        assert (pictures(user), user.tab.results.headline.tiles) == ([], [])
    assert user.card("matrix")


def test_a_run_of_the_last_project_that_ends_late_is_not_shown(user):
    user.type("noise", "2", wait=False)
    assert user.window.worker.is_busy
    threading.Event().wait(0.1)
    user.window.document.start(Project().changed({"function": "1/x"}))
    user.wait()
    assert pictures(user) == []
    assert "x = 0" in user.tab.notice.text()
    assert "picture" not in user.tab.notice.text()


def test_a_problem_is_scrolled_to_and_stays_in_view_when_its_field_does_not(user, qtbot):
    user.window.resize(1280, 500)
    user.tab.edit({"x_max": "-1"})
    problem = user.tab.form.controls["x_max"].problem
    qtbot.waitUntil(lambda: problem.visibleRegion().boundingRect() == problem.rect())
    user.click(user.tab.form.more_button)
    notice = user.tab.notice
    assert not problem.isVisible()
    assert f"{user.tab.form.controls['x_max'].kind.label}: {problem.text()}" in notice.text()
    assert notice.visibleRegion().boundingRect() == notice.rect()


def test_settings_that_had_to_change_are_said_however_many_notes_there_are(user):
    user.open_tab("Data")
    user.tab.edit({"x": "bill_length_mm", "y": "body_mass_g"})
    user.tab.edit({"data": "auto_mpg"})
    user.wait()
    results, notices = user.tab.results, user.window.document.project.notices()
    results.show_result(replace(results.result, notes=[*results.result.notes, *[Note("…")] * 3]))
    user.wait()
    words = " ".join(each.text() for each in results.findChildren(WrappedLabel) if each.isVisible())
    assert len(notices) == 2
    assert all(note.text in words for note in notices)


def test_a_switch_follows_new_titles_for_the_same_options(qtbot):
    segments = SegmentedControl(Choice("View", {"a": "Curves"}))
    qtbot.addWidget(segments)
    for title in ("Curves", "Threshold"):
        segments.show_value("a", ControlState(options={"a": title}))
        assert (segments.buttons["a"].text(), segments.box.currentText()) == (title, title)
