"""Long and careless use. LEARNSCOPE_STAMINA=10 makes these ten times as long."""

import gc
import os
import random
import sys

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.form.data_controls import AttachedControl, NamesControl
from learnscope.gui.plot.view import PlotView
from learnscope.gui.style.static_text import static_text

LENGTH = int(os.environ.get("LEARNSCOPE_STAMINA", "1"))
Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
KEYS = [
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown),
    *(Key.Key_Home, Key.Key_End, Key.Key_Space, Key.Key_Return, Key.Key_Delete, Key.Key_Tab),
    *(Key.Key_Plus, Key.Key_Minus, Key.Key_0),
]
TEXTS = ["", "0", "1", "2", "7", "40", "0.5", "0.01", "-3", "1e9", "1, 2", "1, 2; 3, 4", "x", "é"]
CHANGES = {
    "bias-variance": ("noise", [0.5, 2, 5, 9]),
    "knn": ("model.k", range(1, 60)),
    "regression": ("holdout", [0, 0.2, 0.3]),
    "metrics": ("prevalence", [0.01, 0.2, 0.5, 0.9]),
    "resampling": ("folds", range(2, 12)),
    "ensembles": ("model.members", range(2, 30)),
    "data": ("view", ["table", "plots"]),
}


@pytest.fixture(autouse=True)
def nothing_goes_wrong_in_a_worker(capsys):
    """pytest-qt catches what the GUI thread raises. A worker prints what it did not expect."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    yield
    sys.setswitchinterval(interval)
    assert "Traceback" not in (printed := capsys.readouterr().err), printed


def pause(milliseconds):
    """`QTest.qWait` would hold the interpreter's lock, and starve the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def census(user):
    user.wait()
    user.window.document.history.clear()
    cache.clear()
    static_text.cache_clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    while gc.collect():
        pass
    return len(gc.get_objects()), len(QApplication.allWidgets())


@pytest.mark.usefixtures("rough_grids")
def test_rapid_changes_end_on_the_last_settings_and_keep_nothing(user):
    window, chance = user.window, random.Random(1)

    def hurry(count):
        for _ in range(count):
            study, roll = window.document.project.study_id, chance.random()
            if roll < 0.05:
                window.tabs.setCurrentIndex(chance.randrange(len(STUDIES)))
            elif roll < 0.12:
                window.commands.stop()
            else:
                key, values = CHANGES[study]
                user.tab.edit({key: chance.choice(values)})
            if chance.random() < 0.15:
                pause(chance.randrange(3))

    def visit_all():
        for study, (key, values) in CHANGES.items():
            window.document.show_study(study)
            for value in values[:2]:
                user.tab.edit({key: value})
                user.wait()

    hurry(200)
    visit_all()
    objects, widgets = census(user)
    hurry(2_000 * LENGTH)
    window.document.show_study("knn")
    user.tab.edit({"model.k": 61})
    user.wait()
    assert user.tab.is_finished
    assert (
        user.tab.results.result.json()
        == run_to_end(final_result(window.document.project.run())).json()
    )
    visit_all()
    objects_after, widgets_after = census(user)
    assert widgets_after == widgets
    assert objects_after - objects < 500


class Fidget:
    """Does something at random to one of the widgets in sight."""

    def __init__(self, user, seed):
        self.user, self.qtbot, self.chance = user, user.qtbot, random.Random(seed)
        self.acts = {
            PlotView: self.drag,
            QSlider: self.drag,
            QTableView: self.drag,
            QTabBar: self.drag,
            QComboBox: self.pick,
            QLineEdit: self.type,
            NamesControl: self.tick,
            QAbstractButton: lambda button: self.qtbot.mouseClick(button, LEFT),
        }

    def step(self):
        tab, chance = self.user.tab, self.chance
        tab.form.more_button.setChecked(True)
        widget = chance.choice([w for w in tab.findChildren(QWidget) if self.may_use(w)])
        if chance.random() < 0.25 and isinstance(widget, PlotView | QSlider | QTableView):
            widget.setFocus()
            for key in chance.choices(KEYS, k=5):
                self.qtbot.keyClick(widget, key)
            widget.clearFocus()
        else:
            next(act for kind, act in self.acts.items() if isinstance(widget, kind))(widget)
        if chance.random() < 0.05:
            self.user.window.document.history.undo()
        # Most runs may end, and a few are overtaken by the next step.
        for _ in range(chance.choice([1, 30, 30, 30])):
            pause(3)
            if self.user.window.is_idle:
                break
        # A note's button may open a message, or turn to another tab.
        if dialog := QApplication.activeModalWidget():
            dialog.close()

    def may_use(self, widget):
        """All but what opens a menu or asks for a file."""
        if not (isinstance(widget, tuple(self.acts)) and widget.isVisible() and widget.isEnabled()):
            return False
        if not isinstance(widget, QAbstractButton):
            return True
        is_attaching = isinstance(widget.parent().parent(), AttachedControl)
        has_menu = hasattr(widget, "menu") and widget.menu()
        return not (is_attaching or has_menu or widget.text().startswith(("Open…", "Download")))

    def drag(self, widget):
        area = widget.viewport() if hasattr(widget, "viewport") else widget
        width, height = area.size().toTuple()
        start = QPoint(self.chance.randrange(width), self.chance.randrange(height))
        self.qtbot.mousePress(area, LEFT, pos=start)
        for _ in range(self.chance.randrange(3)):
            start += QPoint(self.chance.randint(-width, width), self.chance.randint(-99, 99)) / 2
            self.qtbot.mouseMove(area, start)
            pause(1)
        self.qtbot.mouseRelease(area, LEFT, pos=start)

    def pick(self, box):
        options = [k for k in range(box.count()) if box.model().item(k).isEnabled()]
        box.setCurrentIndex(index := self.chance.choice(options))
        box.activated.emit(index)

    def type(self, entry):
        entry.setText(self.chance.choice(TEXTS))
        entry.setModified(True)
        self.qtbot.keyClick(entry, Key.Key_Return)

    def tick(self, control):
        control.menu.popup(QPoint())
        control.list.setCurrentRow(self.chance.randrange(control.list.count()))
        self.qtbot.keyClick(control.list, Key.Key_Space)
        control.menu.close()


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize("study", STUDIES)
def test_a_random_walk_over_every_control_raises_nothing(user, study):
    fidget = Fidget(user, seed=f"{study} {LENGTH}")
    for step in range(20 * LENGTH):
        user.window.document.show_study(study)
        if step % 15 == 14:
            fidget.pick(user.tab.form.presets)
        fidget.step()
    user.window.commands.stop()
    user.wait()
    assert "went wrong" not in user.tab.notice.text()


@pytest.mark.parametrize(
    ("study", "changes"),
    [
        ("bias-variance", {"repeats": 1_000_000}),
        ("knn", {"data.size": 5_000}),
        ("resampling", {"view": "judge", "experiments": 5_000}),
        ("ensembles", {"model.members": 5_000, "data.size": 1_000}),
    ],
)
def test_closing_in_the_middle_of_work_ends_the_workers(user, study, changes):
    window = user.window
    window.document.show_study(study)
    user.tab.edit(changes)
    window.context.task_queue.add(final_result(window.document.project.run()), pytest.fail)
    pause(30)
    assert not window.is_idle
    window.hide()
    window.close()
    pause(10)
    assert window.worker.is_shut_down
    assert window.context.task_queue.worker.is_shut_down
