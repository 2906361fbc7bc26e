import gc
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu

from engine import cache, i18n
from gui.plot.axes import to_view
from gui.window import Window

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(autouse=True)
def collect_on_this_thread_only():
    """As the app does: a collection on a worker's thread would destroy Qt objects there."""
    gc.disable()
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)


@pytest.fixture
def english_after():
    yield
    i18n.use("en")
    cache.forget()


@pytest.fixture
def memory(tmp_path):
    memory = QSettings(str(tmp_path / "memory.ini"), QSettings.Format.IniFormat)
    memory.setValue("folder", str(tmp_path))
    return memory


@pytest.fixture
def user(qtbot, memory):
    window = Window(memory)
    qtbot.addWidget(window, before_close_func=Window.hide)
    with qtbot.waitActive(window):
        window.show()
    user = User(qtbot, window)
    user.wait()
    return user


class User:
    """Works the window with the mouse and the keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def tab(self):
        return self.window.tab

    @property
    def settings(self):
        return self.window.document.project.flat()

    @property
    def values(self):
        return self.tab.results.result.json()["values"]

    def wait(self):
        self.qtbot.waitUntil(lambda: self.window.is_idle, timeout=60_000)
        QApplication.processEvents()

    def control(self, key):
        control = self.tab.form.controls[key]
        QApplication.processEvents()
        if not control.isVisible():
            self.click(self.tab.form.more_button)
        assert control.isVisible()
        return control

    def click(self, widget):
        self.qtbot.mouseClick(widget, LEFT)
        self.wait()

    def open_tab(self, title):
        bar = self.window.tabs.tabBar()
        index = next(i for i in range(bar.count()) if bar.tabText(i) == title)
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.wait()

    def type(self, key, text, wait=True):
        self.enter(self.control(key).entry, text)
        if wait:
            self.wait()

    def enter(self, entry, text):
        entry.setFocus()
        entry.selectAll()
        self.qtbot.keyClick(entry, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(entry, text)
        self.qtbot.keyClick(entry, Qt.Key.Key_Return)

    def pick(self, box, option):
        box.showPopup()
        view = box.view()
        index = box.model().index(box.findData(option), 0)
        view.scrollTo(index)
        view.setCurrentIndex(index)
        self.qtbot.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def choose(self, key, option):
        control = self.control(key)
        if hasattr(control, "buttons"):
            self.click(control.buttons[option])
        else:
            self.pick(control.box, option)

    def shortcut(self, keys):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.window.setFocus()
        self.qtbot.keySequence(self.window, keys)
        self.wait()

    def menu(self, *titles):
        """Open each menu in turn, and choose the last title."""
        menu = self.window.menuBar()
        for title in titles:
            action = next(each for each in menu.actions() if each.text().replace("&", "") == title)
            if inner := next(
                (m for m in menu.findChildren(QMenu) if m.menuAction() is action), None
            ):
                inner.aboutToShow.emit()
                menu = inner
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def card(self, key):
        return next(c for c in self.tab.results.cards if c.isVisible() and c.plot.key == key)

    def pixel(self, key, x, y):
        card = self.card(key)
        point = QPointF(to_view(card.plot.x, x), to_view(card.plot.y, y))
        return card.view.figure.panels[0].box.mapViewToScene(point).toPoint()

    def drag(self, key, *points):
        """Press at the first point of a plot, and let go at the last."""
        self.drag_pixels(self.card(key).view.viewport(), *(self.pixel(key, *p) for p in points))

    def drag_pixels(self, widget, *pixels):
        self.qtbot.mousePress(widget, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(widget, pixel)
            self.wait()
        self.qtbot.mouseRelease(widget, LEFT, pos=pixels[-1])
        self.wait()

    def answer(self, *answers):
        """Give each coming dialog its answer: a path for a file dialog, or else a function."""
        waiting, timer = list(answers), QTimer(self.window, interval=10)

        def respond():
            dialog = QApplication.activeModalWidget()
            if isinstance(dialog, QFileDialog) and isinstance(waiting[0], Path):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(waiting.pop(0)))
                dialog.accept()
            elif dialog and callable(waiting[0]):
                waiting.pop(0)(dialog)
            if not waiting:
                timer.stop()

        timer.timeout.connect(respond)
        timer.start()
