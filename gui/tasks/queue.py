"""Slow work that is not a study, such as opening, downloading and exporting."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from learnscope.engine.core.errors import InputError
from learnscope.engine.runtime.progress import Progress, Task, as_task
from learnscope.gui.tasks.worker import Job, Report, State, Worker

T = TypeVar("T")

_nothing_to_do = partial(as_task, lambda: None)
_DRAWING = Job(_nothing_to_do, (None, None))


class TaskQueue(QObject):
    """Runs tasks one after another on a worker of their own, so that none replaces another."""

    failed = Signal(str)
    stopped = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.worker.reported.connect(self._receive)
        self._waiting: deque[Job] = deque()
        self._drawing: list[Task[None]] = []
        self.worker.stop_requested.connect(self._drop_drawing)

    def add(
        self,
        work: Task[T],
        then: Callable[[T], object],
        otherwise: Callable[[InputError], object] | None = None,
    ) -> None:
        """`then` gets the work's value on the GUI thread. `otherwise` gets its error.

        An `InputError` from either of them, or one that nothing takes, is announced as `failed`.
        """
        self._waiting.append(Job(lambda: work, (then, otherwise)))
        self._start_next()

    def draw(self, work: Task[None], then: Callable[[], object]) -> None:
        """Run work that only the GUI thread may do, with the window answering between its steps."""

        def step(_nothing: None) -> None:
            if work not in self._drawing:
                self.stopped.emit()
                return
            self._drawing.remove(work)
            if (progress := next(work, None)) is None:
                then()
            else:
                wait_for_turn(progress)

        def wait_for_turn(progress: Progress) -> None:
            self._drawing.append(work)
            self.add(_nothing_to_do(), step)
            # That job ends too soon for the worker to report any progress of its own.
            self.worker.reported.emit(Report(_DRAWING, State.RUNNING, progress=progress))

        wait_for_turn(Progress(0, 1))

    def _drop_drawing(self) -> None:
        """A stop usually finds the worker idle between two steps, so it must be heeded here."""
        while self._drawing:
            self._drawing.pop().close()

    def _start_next(self) -> None:
        if self._waiting and not self.worker.is_busy:
            self.worker.submit(self._waiting.popleft())

    def _receive(self, report: Report) -> None:
        then, otherwise = report.job.subject
        try:
            if report.error and otherwise:
                otherwise(report.error)
            elif report.error:
                raise report.error
            elif report.state == State.FINISHED:
                then(report.value)
            elif report.state == State.STOPPED:
                self.stopped.emit()
        except InputError as error:
            self.failed.emit(error.message)
        self._start_next()
