"""Where the student is in a lesson. The user's own work waits aside until it ends."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.teaching.lesson import Lesson, LessonSetup, LessonStep, StepText
from learnscope.gui.tasks.document import Document
from learnscope.gui.tasks.worker import Job, Report, State, Worker


class Course(QObject):
    """`telling` is None until the step has run, and `problem` says why if it could not."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._worker = Worker(self)
        self._worker.reported.connect(self._receive)
        self.lesson: Lesson | None = None
        self.number = 0
        self.telling: StepText | None = None
        self.problem = ""
        self.is_revealed = False
        self.guess: int | None = None
        document.started.connect(self.end)

    @property
    def step(self) -> LessonStep:
        assert self.lesson is not None
        return self.lesson.steps[self.number]

    @property
    def is_last(self) -> bool:
        return self.lesson is None or self.number == len(self.lesson.steps) - 1

    @property
    def is_waiting(self) -> bool:
        """Whether the step's words have yet to come."""
        return self.lesson is not None and self.telling is None and not self.problem

    def begin(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._go(0)

    def advance(self) -> None:
        if self.is_waiting:
            return
        if self.lesson and not self.is_revealed and not self.problem:
            self.reveal(None)
        elif self.is_last:
            self.end()
        else:
            self._go(self.number + 1)

    def go_back(self) -> None:
        if self.lesson:
            self._go(max(self.number - 1, 0))

    def reveal(self, guess: int | None) -> None:
        self.is_revealed, self.guess = True, guess
        self._show(self.step.revealed)

    def visit(self, setup: LessonSetup) -> None:
        self._show(setup.applied)

    def end(self) -> None:
        if self.lesson:
            self.lesson = None
            self._worker.stop()
            self._document.take_up()
            self.changed.emit()

    def retell(self) -> None:
        self._worker.submit(Job(partial(self.step.told, self._document.work), self.step))

    def _go(self, number: int) -> None:
        self.number, self.telling, self.problem, self.guess = number, None, "", None
        self.is_revealed = not self.step.hides_something
        self._show(self.step.setup.applied)
        self.retell()

    def _show(self, from_work: Callable[[Project], Project]) -> None:
        work = self._document.put_aside()
        try:
            self._document.swap(from_work(work))
        except InputError as error:
            self._note(error)
        self.changed.emit()

    def _receive(self, report: Report) -> None:
        if self.lesson and report.job.subject is self.step:
            if report.error:
                self._note(report.error)
            elif report.state == State.FINISHED:
                self.telling = report.value
            else:
                return
            self.changed.emit()

    def _note(self, error: InputError) -> None:
        self.problem = _("This step cannot be shown. {reason}").format(reason=error)
