"""What the window says about its own work: progress with Stop, and failures."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSizePolicy, QWidget

from engine.i18n import _
from gui.theme import GAP
from gui.widgets import icon_button, label, row
from gui.worker import Report, Worker

# Work that ends sooner than this shows no progress bar, which would only flicker.
_DELAY_MS = 300


class Activity(QWidget):
    """A worker's progress, with a button that stops it."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._count = label(role="quiet")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(18 * GAP)
        self._bar.setAccessibleName(_("Progress"))
        self.stop_button = QPushButton(_("Stop"))
        self.stop_button.setStyleSheet("padding: 0 10px")
        self.stop_button.clicked.connect(worker.stop)
        self.setLayout(row(self._bar, self._count, self.stop_button))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.show)
        worker.busy_changed.connect(self._show_busy)
        worker.reported.connect(self._show_progress)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        if busy:
            self._bar.reset()
            self._count.clear()
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_progress(self, report: Report) -> None:
        if (progress := report.progress) and self.isVisible():
            self._bar.setMaximum(1000 if progress.total else 0)
            self._bar.setValue(1000 * progress.done // max(progress.total, 1))
            self._count.setText(progress.text())


class Banner(QFrame):
    """A failure that belongs to no field. It stays until it is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(role="problem", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.message, icon_button("close", _("Dismiss"), self.hide), margin=GAP)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.show()
