"""A long-lived thread that runs one job at a time and streams its progress and results."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.runtime.progress import LazyResult, Progress

# A run that ends within this time shows no rough frame first.
_QUIET_SECONDS = 0.012
# A replaced run still gets this long to reach its first frame, so that a drag is never blank.
_PATIENCE_SECONDS = 0.25
_REPORT_SECONDS = 0.04
# After its first frame a run rests, so that the frame is painted and a drag goes on undisturbed.
_REST_SECONDS = 0.04


class State(Enum):
    RUNNING = auto()
    FINISHED = auto()
    STOPPED = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class Job:
    """`start` yields progress and drafts. The job's value is its last draft, or what it returns."""

    start: Callable[[], Iterator[Progress | LazyResult]]
    subject: Any = None


@dataclass(frozen=True)
class Report:
    job: Job
    state: State
    value: Any = None
    progress: Progress | None = None
    error: InputError | None = None


class Worker(QThread):
    """Keeps the running job and the newest pending one. Reports arrive on the GUI thread."""

    reported = Signal(Report)
    busy_changed = Signal(bool)
    stop_requested = Signal()
    _mail_arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._condition = threading.Condition()
        self._pending: Job | None = None
        self._mail: list[Report] = []
        self._newest: Job | None = None
        self._stopping = self._closing = False
        self._mail_arrived.connect(self._deliver)
        self.start()

    @property
    def is_busy(self) -> bool:
        return self._newest is not None

    def submit(self, job: Job) -> None:
        with self._condition:
            self._pending = job
            self._condition.notify()
        was_busy, self._newest = self.is_busy, job
        if not was_busy:
            self.busy_changed.emit(True)

    def stop(self) -> None:
        self.stop_requested.emit()
        with self._condition:
            self._stopping = True
            unstarted, self._pending = self._pending, None
        if unstarted:
            self._post(Report(unstarted, State.STOPPED))

    def shut_down(self) -> None:
        with self._condition:
            self._stopping = self._closing = True
            self._condition.notify()
        self.wait()

    def run(self) -> None:
        while job := self._next_job():
            try:
                self._post(self._work(job))
            except InputError as error:
                self._post(Report(job, State.FAILED, error=error))
            except Exception as error:
                traceback.print_exc()
                message = _("Something went wrong: {error}").format(error=repr(error))
                self._post(Report(job, State.FAILED, error=InputError(message)))

    def _next_job(self) -> Job | None:
        with self._condition:
            self._condition.wait_for(lambda: self._pending or self._closing)
            job, self._pending, self._stopping = self._pending, None, False
            return None if self._closing else job

    def _work(self, job: Job) -> Report:
        steps, started = job.start(), time.perf_counter()
        due, lazy_result, progress, has_shown = started + _QUIET_SECONDS, None, None, False
        while not self._stopping:
            try:
                step = next(steps)
            except StopIteration as end:
                return Report(job, State.FINISHED, lazy_result() if lazy_result else end.value)
            if not isinstance(step, Progress):
                lazy_result = step
                continue
            progress, now = step, time.perf_counter()
            will_be_slow = (now - started) * step.total > _QUIET_SECONDS * step.done
            if lazy_result and not has_shown and will_be_slow:
                self._post(Report(job, State.RUNNING, lazy_result(), progress))
                with self._condition:
                    self._condition.wait_for(lambda: self._pending, _REST_SECONDS)
                lazy_result, has_shown = None, True
            elif now >= due and not self._mail:
                self._post(
                    Report(job, State.RUNNING, lazy_result() if lazy_result else None, progress)
                )
                # Building frames takes at most a fifth of the time, however large they grow.
                spent = time.perf_counter() - now
                due, lazy_result = now + max(_REPORT_SECONDS, 5 * spent), None
            if self._pending and (has_shown or now - started > _PATIENCE_SECONDS):
                break
        return Report(job, State.STOPPED, progress=progress)

    def _post(self, report: Report) -> None:
        with self._condition:
            self._mail.append(report)
            is_first = len(self._mail) == 1
        if is_first:
            self._mail_arrived.emit()

    def _deliver(self) -> None:
        with self._condition:
            mail, self._mail = self._mail, []
        for report in mail:
            is_last = report.job is self._newest and report.state != State.RUNNING
            if is_last:
                self._newest = None
            if not self._closing:
                self.reported.emit(report)
            if is_last and not self.is_busy:
                self.busy_changed.emit(False)
