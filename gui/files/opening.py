"""The window's commands that bring in files. Whatever fails, what is already open stays."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import edits
from learnscope.engine.data.files import open_data, open_test_table
from learnscope.engine.data.pairing import implied_response, looks_like_test_table
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.reading.reader import SUFFIXES
from learnscope.engine.data.simulated.book import download_book
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import SUFFIX
from learnscope.engine.runtime.progress import Task, as_task
from learnscope.engine.settings.base import Changes
from learnscope.engine.teaching.lesson import Lesson
from learnscope.engine.teaching.lesson_file import read_lesson
from learnscope.gui.export.file_dialogs import ask_to_open
from learnscope.gui.files.import_dialog import ImportDialog
from learnscope.gui.style.messages import offer
from learnscope.gui.tasks.context import CommandContext

Reader = Callable[[Origin], Task[Any]]
_TABLES = [*SUFFIXES, ".RData"]
_LESSON = ".toml"


class FileOpener:
    """Opens tables itself, and hands projects and lessons to the two callbacks."""

    def __init__(
        self,
        context: CommandContext,
        open_project: Callable[[Path], None],
        begin_lesson: Callable[[Lesson], None],
    ) -> None:
        self._context, self._document = context, context.document
        self._open_project, self._begin_lesson = open_project, begin_lesson

    def choose_file(self) -> None:
        if path := ask_to_open(
            self._context, _("Open"), _("Projects and tables"), [SUFFIX, *_TABLES]
        ):
            self.open(path)

    def choose_lesson(self) -> None:
        if path := ask_to_open(self._context, _("Open a lesson"), _("Lessons"), [_LESSON]):
            self._open_lesson(path)

    def open(self, path: Path) -> None:
        """Open a project, a lesson or a table, by the file's suffix."""
        if path.suffix.lower() == SUFFIX:
            self._open_project(path)
        elif path.suffix.lower() == _LESSON:
            self._open_lesson(path)
        else:
            self._load(
                Origin(path.name, path), open_data, self._adding_to_recent(path, self._add_file)
            )

    def closable_source(self) -> str | None:
        """The chosen data's id, if it is the user's own or a bundled table that they changed."""
        project = self._document.project
        name = project.chosen.id
        is_changed = isinstance(project.chosen, TableSource) and name in project.sources
        is_own = is_changed or name in project.own_sources()
        return name if is_own and self._document.suspended_project is None else None

    def close_table(self) -> None:
        if name := self.closable_source():
            self._document.commit(self._document.project.closed(name))

    def choose_test_table(self, then: Callable[[], None] = lambda: None) -> None:
        """`then` is called once the table is in use."""
        if not isinstance(data := self._document.project.chosen, TableSource):
            self._context.messages.warn(
                _("Open or pick a table first. A test table has its columns.")
            )
        elif path := ask_to_open(self._context, _("Open as the test table"), _("Tables"), _TABLES):
            self._load_test_table(data, Origin(path.name, path), then)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._load(
            Origin(_("Pasted table"), text.encode(errors="replace")), open_data, self._add_source
        )

    def new_table(self) -> None:
        self._document.commit(
            self._document.project.on("data").opened(edits.new_table()).changed({"view": "table"})
        )

    def download(self) -> None:
        self._context.messages.inform(_("Downloading the book’s sample…"))
        self._context.task_queue.add(download_book(), self._add_source)

    def reread(self) -> None:
        """Ask for other reading options, and read the current table's file again."""
        data = self._document.project.chosen
        if isinstance(data, TableSource) and data.origin:
            self._ask_for_options(
                replace(data.origin, name=data.id), open_data, self._replace_reread
            )

    def _open_lesson(self, path: Path) -> None:
        begin = self._adding_to_recent(path, self._begin_lesson)
        self._context.task_queue.add(as_task(lambda: read_lesson(path)), begin)

    def _adding_to_recent(self, path: Path, use: Callable[[Any], None]) -> Callable[[Any], None]:
        def on_loaded(content: Any) -> None:
            self._context.preferences.add_recent_file(path)
            use(content)

        return on_loaded

    def _load(self, origin: Origin, reader: Reader, use: Callable[[Any], None]) -> None:
        def failed(error: InputError) -> None:
            if error.field not in origin.options.kinds():
                raise error
            self._ask_for_options(origin, reader, use, error.message)

        self._context.task_queue.add(reader(origin), use, failed)

    def _ask_for_options(
        self, origin: Origin, reader: Reader, use: Callable[[Any], None], problem: str = ""
    ) -> None:
        dialog = ImportDialog(self._context.parent, origin, problem)
        dialog.accepted.connect(lambda: self._load(dialog.origin, reader, use))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _load_test_table(
        self, training: TableSource, origin: Origin, then: Callable[[], None] = lambda: None
    ) -> None:
        def use(table: TestTable) -> None:
            self._set_test_table(table)
            then()

        options = replace(origin.options, usual_dates=training.table.date_order)
        self._load(replace(origin, options=options), open_test_table, use)

    def _add_file(self, source: Source) -> None:
        """A training table and its test table are offered as a pair, whichever comes first."""
        current = self._document.project.on("data").chosen
        if not (isinstance(source, TableSource) and isinstance(current, TableSource)):
            self._add_source(source)
        elif self._pairs(current, source):
            self._use_as_test_table(current, source)
        else:
            self._add_source(source)
            if not current.test and self._pairs(source, current):
                self._use_as_test_table(source, current)

    def _pairs(self, training: TableSource, test: TableSource) -> bool:
        """Whether they look like a pair, and the user says that they are one."""
        are_own = training.origin and test.origin and training.title != test.title
        if not (are_own and looks_like_test_table(training, test)):
            return False
        text = _("{test} has the columns of {training}.")
        if response := implied_response(training, test.table).get("target"):
            text = _(
                "{test} has the columns of {training} except “{response}”, the one to predict."
            )
        return offer(
            self._context.parent,
            _("Is this a test table?"),
            text.format(test=test.title, training=training.title, response=response),
            _("Use as the Test Table"),
            _("Keep as Separate Tables"),
        )

    def _use_as_test_table(self, training: TableSource, test: TableSource) -> None:
        if test.origin and training.table.date_order and not test.table.is_edited:
            self._load_test_table(training, test.origin)  # so that its dates are read alike
        else:
            self._set_test_table(TestTable(id=test.id, title=test.title, table=test.table))

    def _add_source(self, source: Source) -> None:
        project = self._document.project.opened(source)
        if project.data_warning or not project.study.uses_data:
            project = project.on("data" if isinstance(source, TableSource) else "knn")
        self._document.commit(project)
        self._context.messages.inform(_("Opened: {title}").format(title=_(project.chosen.title)))

    def _replace_reread(self, source: TableSource) -> None:
        """Roles and the test table carry over. Edits cannot, so an edited table stays as well."""
        project = self._document.project
        data = project.sources.get(source.id)
        if not (isinstance(data, TableSource) and data.origin and source.origin):
            self._add_source(source)
        elif data.table.is_edited and source.origin.options == data.origin.options:
            self._context.messages.inform(_("It is read as before, so your edits stay."))
        else:
            again = replace(data, origin=source.origin)
            project = project.opened(again, replacing=not data.table.is_edited)
            self._change_table(project, {"data.table": source.table})
            if data.table.is_edited:
                message = _("The file is open again as {new}. Your edits stay in {old}.")
                self._context.messages.warn(message.format(new=project.source_id, old=data.id))

    def _set_test_table(self, table: TestTable) -> None:
        project = self._document.project
        data = project.chosen
        response = implied_response(data, table.table) if isinstance(data, TableSource) else {}
        self._change_table(project, {"data.test": table, **response})
        self._context.messages.inform(_("Testing on: {title}").format(title=table.title))

    def _change_table(self, project: Project, changes: Changes) -> None:
        """By the route that `--set` takes, even from a tab that has no use for tables."""
        tab = project if project.study.uses_data else project.on("data")
        self._document.commit(tab.changed(changes).on(project.study_id))
