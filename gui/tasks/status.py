"""The progress indicator of the status bar, and the banner for failures."""

import math
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSizePolicy, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.runtime.progress import Progress
from learnscope.gui.style.theme import GAP
from learnscope.gui.style.widgets import icon_button, label, row
from learnscope.gui.tasks.worker import Report, Worker

# Work that ends sooner than this shows no progress bar, which would only flicker.
_DELAY_MS = 300


class ProgressIndicator(QWidget):
    """A worker's progress, with a button that stops it."""

    def __init__(self, worker: Worker, title: str = "") -> None:
        super().__init__()
        self._first = 0.0, Progress(0, 0)
        self._count = label(role="quiet")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(18 * GAP)
        self._bar.setAccessibleName(_("Progress"))
        self.stop_button = QPushButton(_("Stop"))
        self.stop_button.clicked.connect(worker.stop)
        self.setLayout(row(label(title, "quiet"), self._bar, self._count, self.stop_button))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.show)
        worker.busy_changed.connect(self._show_busy)
        worker.reported.connect(self._show_progress)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        if busy:
            if self.isVisible() or self._delay.isActive():  # one job straight after another
                return
            self._bar.reset()
            self._count.clear()
            self._first = 0.0, Progress(0, 0)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _time_left(self, progress: Progress) -> str:
        """Estimate the time left from the pace so far, once there is a second of it."""
        now, (since, first) = time.monotonic(), self._first
        if first.total != progress.total or first.done > progress.done:
            self._first = now, progress
            return ""
        if now - since < 1 or progress.done == first.done:
            return ""
        left = (now - since) * (progress.total - progress.done) / (progress.done - first.done)
        template = _(", about {count} s left") if left < 100 else _(", about {count} min left")
        return template.format(count=math.ceil(left if left < 100 else left / 60))

    def _show_progress(self, report: Report) -> None:
        if (progress := report.progress) and self.isVisible():
            self._bar.setMaximum(1000 if progress.total else 0)
            self._bar.setValue(1000 * progress.done // max(progress.total, 1))
            self._count.setText(progress.text() + self._time_left(progress))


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

    def show_message(self, message: str) -> None:
        self.message.setText(message)
        self.show()
