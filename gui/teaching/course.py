"""Where the student is in a lesson. The user's own work waits aside until it ends."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.errors import InputError
from engine.i18n import _
from engine.project import Project
from engine.teaching.lesson import Lesson, Setup, Step, Telling
from gui.chores import Chores
from gui.document import Document


class Course(QObject):
    """`telling` is None until the step has run, and `problem` says why if it could not."""

    changed = Signal()

    def __init__(self, document: Document, chores: Chores) -> None:
        super().__init__(document)
        self._document, self._chores = document, chores
        self.lesson: Lesson | None = None
        self.number = 0
        self.telling: Telling | None = None
        self.problem = ""
        self.is_revealed = False
        self.guess: int | None = None
        document.started.connect(self.end)

    @property
    def step(self) -> Step:
        assert self.lesson is not None
        return self.lesson.steps[self.number]

    @property
    def is_last(self) -> bool:
        return self.lesson is None or self.number == len(self.lesson.steps) - 1

    def begin(self, lesson: Lesson) -> None:
        self._document.put_aside()
        self.lesson = lesson
        self._go(0)

    def advance(self) -> None:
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

    def visit(self, setup: Setup) -> None:
        self._show(setup.applied)

    def end(self) -> None:
        if self.lesson:
            self.lesson = None
            self._document.take_up()
            self.changed.emit()

    def retell(self) -> None:
        step = self.step
        work = step.told(self._document.project)
        self._chores.add(work, partial(self._receive, step), partial(self._receive, step))

    def _go(self, number: int) -> None:
        self.number, self.telling, self.problem, self.guess = number, None, "", None
        self.is_revealed = not self.step.hides_something
        self.retell()
        self._show(self.step.setup.applied)

    def _show(self, change: Callable[[Project], Project]) -> None:
        try:
            self._document.commit(change(self._document.project))
        except InputError as error:
            self._note(error)
        self.changed.emit()

    def _receive(self, step: Step, told: Telling | InputError) -> None:
        if self.lesson and step is self.step:
            if isinstance(told, InputError):
                self._note(told)
            else:
                self.telling = told
            self.changed.emit()

    def _note(self, error: InputError) -> None:
        self.problem = _("This step cannot be shown. {reason}").format(reason=error)
