"""The Explain panel, which follows the result in view."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.progress import as_task
from learnscope.engine.teaching.explanation import explanation
from learnscope.engine.teaching.facts import Facts
from learnscope.engine.teaching.prose import Paragraph, Span
from learnscope.gui.results.view import ResultTab
from learnscope.gui.style.widgets import column
from learnscope.gui.tasks.worker import Job, Report, State, Worker
from learnscope.gui.teaching.prose_view import MARGIN, ProseView, scroll_area

# A formula takes about a frame's time to typeset, so a drag's text trails its plots a little.
_PAUSE_MS = 120


class ExplainPanel(QWidget):
    """Explains the current tab's result. The text is built on a worker, while it is visible."""

    def __init__(self, current_tab: Callable[[], ResultTab]) -> None:
        super().__init__()
        self._current_tab = current_tab
        self._explained: Result | None = None
        self.prose = ProseView()
        scroller = scroll_area(column(self.prose, None, margin=MARGIN))
        scroller.setAccessibleName(_("Explain"))
        self.setLayout(column(scroller))
        self._worker = Worker(self)
        self._worker.reported.connect(self._receive)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._refresh)

    def refresh_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        tab = self._current_tab()
        project, result = tab.shown, tab.results.result
        if result is not self._explained or not (result or self.prose.blocks):
            self._explained = result
            facts = Facts(project, result) if project and result else None
            self._worker.submit(Job(lambda: as_task(lambda: explanation(facts) if facts else [])))

    def _receive(self, report: Report) -> None:
        if report.state in (State.FINISHED, State.FAILED):
            self.prose.show_blocks(report.value or [self._placeholder()])

    def _placeholder(self) -> Paragraph:
        if self._explained:
            return Paragraph((Span(_("This view has no explanation.")),))
        return Paragraph((Span(_("An explanation appears here once this tab has a result.")),))
