"""The commands behind the menus, and those that notes and controls request by name."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.base import Changes
from learnscope.gui.shell.presenter import PresenterMode
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.style.messages import message_box
from learnscope.gui.style.widgets import commit_pending_edit
from learnscope.gui.tasks.context import CommandContext
from learnscope.gui.tasks.worker import Worker

if TYPE_CHECKING:
    from learnscope.gui.export.commands import ExportCommands
    from learnscope.gui.export.predictions import PredictionExport
    from learnscope.gui.files.opening import FileOpener
    from learnscope.gui.files.projects import ProjectCommands
    from learnscope.gui.teaching.lesson_player import LessonPlayer


class Commands(QObject):
    """Each group of commands is imported at its first use, which keeps the start quick."""

    lesson_changed = Signal()
    """`lessons.changed`, which can be connected to before `lessons` is loaded."""

    def __init__(
        self,
        context: CommandContext,
        study_worker: Worker,
        presenter: PresenterMode,
        current_tab: Callable[[], StudyTab],
    ) -> None:
        super().__init__(context.parent)
        self._context, self._document = context, context.document
        self._study_worker, self._presenter = study_worker, presenter
        self._current_tab = current_tab

    @cached_property
    def exports(self) -> "ExportCommands":
        from learnscope.gui.export.commands import ExportCommands

        return ExportCommands(self._context, self._current_tab)

    @cached_property
    def predictions(self) -> "PredictionExport":
        from learnscope.gui.export.predictions import PredictionExport

        return PredictionExport(
            self._context,
            self.opener.choose_test_table,
            lambda: self._current_tab().results.picked_model,
        )

    @cached_property
    def opener(self) -> "FileOpener":
        from learnscope.gui.files.opening import FileOpener

        return FileOpener(
            self._context,
            open_project=lambda path: self.projects.open(path),
            begin_lesson=lambda lesson: self.lessons.begin(lesson),
        )

    @cached_property
    def projects(self) -> "ProjectCommands":
        from learnscope.gui.files.projects import ProjectCommands

        return ProjectCommands(self._context)

    @cached_property
    def lessons(self) -> "LessonPlayer":
        from learnscope.gui.teaching.lesson_player import LessonPlayer

        player = LessonPlayer(self._document)
        player.changed.connect(self.lesson_changed)
        return player

    @property
    def is_idle(self) -> bool:
        """Whether no worker of the window has a job."""
        if self._study_worker.is_busy:  # the usual case, which spares a search of every widget
            return False
        return not any(worker.is_busy for worker in self._context.parent.findChildren(Worker))

    def run(self, name: str) -> None:
        """Run a command by the name that the engine gives in a note's actions."""
        {
            "download": lambda: self.opener.download(),
            "open": lambda: self.opener.choose_file(),
            "open-test": lambda: self.opener.choose_test_table(),
            "export-predictions": lambda: self.predictions.run(),
            "paste": lambda: self.opener.paste(),
            "reread": lambda: self.opener.reread(),
            "choose-response": lambda: self._current_tab().form.open_options("target"),
            "notes": self.show_notes,
            "metrics": self.evaluate_in_metrics,
            "compare": lambda: self._open("resampling", {"view": "compare"}),
            "threshold": lambda: self.evaluate_in_metrics(view="scores", rows="training"),
            "pin": self.toggle_pin,
        }[name]()

    def write_report(self) -> None:
        self.exports.reports.write(self.lessons.answers)

    def new_table(self) -> None:
        """Open an empty table, ready for typing."""
        commit_pending_edit(self._context.parent)
        self.opener.new_table()
        self._current_tab().results.focus_first_cell()

    def stop(self) -> None:
        """Stop whatever is running, or else leave presenter mode."""
        if self._presenter.is_active and self.is_idle:
            self._presenter.toggle()
        self._study_worker.stop()
        for queue in self._context.queues:
            queue.worker.stop()

    def toggle_pin(self) -> None:
        project = self._document.project
        self._document.commit(project.pinning(None if project.pin else self._current_tab().shown))

    def evaluate_in_metrics(self, **settings: str) -> None:
        """Open the Metrics tab on the current tab's predictions."""
        self._open("metrics", {"source": self._document.project.study_id, **settings})

    def _open(self, study_id: str, changes: Changes) -> None:
        self._document.commit(self._document.project.on(study_id).changed(changes))

    def show_notes(self) -> None:
        result = self._current_tab().results.result
        notes = sorted(result.notes if result else (), key=lambda note: not note.is_warning)
        text = "\n\n".join(note.text for note in notes)
        message_box(self._context.parent, _("Notes"), text).open()
