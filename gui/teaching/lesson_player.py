"""The student's progress through a lesson. Their own project is suspended until it ends."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.report import LessonAnswers
from learnscope.engine.project.project import Project
from learnscope.engine.teaching.lesson import (
    Answer,
    Attempt,
    Lesson,
    LessonSetup,
    LessonStep,
    StepText,
)
from learnscope.engine.teaching.lesson_numbers import typed_number
from learnscope.engine.teaching.lesson_report import answer_chapters
from learnscope.gui.tasks.document import Document
from learnscope.gui.tasks.worker import Job, Report, State, Worker


class LessonPlayer(QObject):
    """Steps through a lesson, and applies each step's settings to the document.

    `step_text` is None until the step has run, and `problem` says why if it could not.
    The first answer to each step is kept until another lesson begins.
    """

    changed = Signal()
    refused = Signal(str)
    """What is wrong with the number that was typed."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._worker = Worker(self)
        self._worker.reported.connect(self._receive)
        self.lesson: Lesson | None = None
        self.number = 0
        self.step_text: StepText | None = None
        self.problem = ""
        self.is_revealed = False
        self.chosen_answer: Answer = None
        self.typed = ""
        """What is in the field of a step that asks for a number."""
        self._last_lesson: Lesson | None = None
        self._attempts: dict[int, Attempt] = {}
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
        """Whether the step's text is still being computed."""
        return self.lesson is not None and self.step_text is None and not self.problem

    @property
    def answers(self) -> LessonAnswers | None:
        """For a report: of this lesson, or of the last one if any of it was answered."""
        lesson = self._last_lesson
        if lesson is None or not (self.lesson or self._attempts):
            return None
        chapters = partial(answer_chapters, lesson, dict(self._attempts), self._document.work)
        return LessonAnswers(str(lesson.title), chapters)

    def begin(self, lesson: Lesson) -> None:
        self.lesson, self._last_lesson, self._attempts = lesson, lesson, {}
        self._go_to(0)

    def advance(self) -> None:
        """Reveal the step's outcome, or else go to the next step, or else end."""
        if self.is_waiting:
            return
        if self.lesson and not self.is_revealed and not self.problem:
            self._submit()
        elif self.is_last:
            self.end()
        else:
            self._go_to(self.number + 1)

    def go_back(self) -> None:
        if self.lesson:
            self._go_to(max(self.number - 1, 0))

    def reveal(self, chosen_answer: Answer) -> None:
        """Show the outcome, given the student's answer if there is one."""
        if self.step_text:
            self._attempts.setdefault(self.number, Attempt(chosen_answer, self.step_text))
        self.is_revealed, self.chosen_answer = True, chosen_answer
        self._show(self.step.revealed)

    def visit(self, setup: LessonSetup) -> None:
        """Apply the settings of a spot on the step's map."""
        self._show(setup.applied)

    def end(self) -> None:
        if self.lesson:
            self.lesson = None
            self._worker.stop()
            self._document.resume_after_lesson()
            self.changed.emit()

    def render_step(self) -> None:
        """Run the step in the background, to fill in the numbers of its text."""
        self._worker.submit(Job(partial(self.step.filled_text, self._document.work), self.step))

    def _submit(self) -> None:
        """What is no number reveals nothing, so that a slip does not cost the answer."""
        if typed := self.typed.strip():
            try:
                typed_number(typed)
            except InputError as error:
                self.refused.emit(error.message)
                return
        self.reveal(typed or None)

    def _go_to(self, number: int) -> None:
        self.number, self.step_text, self.problem, self.chosen_answer = number, None, "", None
        self.is_revealed, self.typed = not self.step.has_reveal, ""
        self._show(self.step.setup.applied)
        self.render_step()

    def _show(self, apply_setup: Callable[[Project], Project]) -> None:
        work = self._document.suspend_for_lesson()
        try:
            self._document.swap(apply_setup(work))
        except InputError as error:
            self._set_problem(error)
        self.changed.emit()

    def _receive(self, report: Report) -> None:
        if self.lesson and report.job.subject is self.step:
            if report.error:
                self._set_problem(report.error)
            elif report.state == State.FINISHED:
                self.step_text = report.value
            else:
                return
            self.changed.emit()

    def _set_problem(self, error: InputError) -> None:
        self.problem = _("This step cannot be shown. {reason}").format(reason=error)
