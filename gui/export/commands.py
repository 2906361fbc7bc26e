"""The window's export commands. Each exports the finished result, never a rough frame."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.export.command import command_for
from learnscope.engine.export.numbers import numbers_of
from learnscope.engine.export.page import FIGURE_FORMATS, TABLE_FORMATS, Page
from learnscope.engine.export.report import REPORT_FORMATS, Chapter, Outline, chapters, omissions_of
from learnscope.engine.results.result import Plot, Result, Table
from learnscope.engine.runtime.progress import Task, as_task, final_result
from learnscope.gui.export.bundle import Written, write_data, write_figures
from learnscope.gui.export.clipboard import clipboard_text
from learnscope.gui.export.dialogs import PageDialog
from learnscope.gui.export.file_dialogs import ask_for_folder, ask_to_write
from learnscope.gui.export.files import write_table
from learnscope.gui.export.report.dialog import ReportDialog
from learnscope.gui.plot.card import PlotCard
from learnscope.gui.results.grid import GridCard
from learnscope.gui.results.table import TableView

if TYPE_CHECKING:
    from learnscope.gui.shell.window import Window


class Exports(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._page, self._outline, self._report_suffix = Page(), Outline(), "html"
        self._formats = {False: ["png"], True: ["png", "pdf", "csv"]}

    def of_current_plot(self, command: str) -> None:
        if card := self._window.tab.results.current_card():
            self.of_card(card, command)

    def of_current_table(self, command: str) -> None:
        if card := self._window.tab.results.current_table():
            self.of_card(card, command)

    def of_card(self, card: QWidget, command: str) -> None:
        if isinstance(card, PlotCard):
            self._of_plot(card, command)
            return
        if isinstance(card, TableView):
            self._copy_table(card.selection())
            return
        if isinstance(card, GridCard):
            self._of_grid(card, command)
            return
        key = self._window.tab.results.tables.table.key
        if command == "copy":
            self._with_result(lambda result: self._copy_table(result.table(key)))
        elif path := self._ask_for_file(key, TABLE_FORMATS):
            self._with_result(lambda result: self._write_table(path, lambda: result.table(key)))

    def whole_tab(self) -> None:
        project = self._window.tab.shown
        if project is None or not (formats := self._ask_for_page(several=True)):
            return
        if not (parent := ask_for_folder(self._window, _("Export into"))):
            return
        names = (f"learnscope-{project.study_id}{f'-{n}' if n > 1 else ''}" for n in count(1))
        folder = next(path for name in names if not (path := parent / name).exists())
        work = write_data(project, project.views(), folder, formats)
        self._window.long_exports.add(work, partial(self._write_figures, folder, self._page))

    def report(self) -> None:
        """What was typed into the dialog is kept, even after Cancel. The ticked tabs are not."""
        project = self._window.document.project
        offered = self._outline.changed({"tabs": (project.study_id,)})
        dialog = ReportDialog(self._window, offered, self._report_suffix)
        accepted = dialog.exec()
        outline, suffix = self._outline, self._report_suffix = dialog.outline, dialog.suffix
        dialog.deleteLater()
        formats = {suffix: REPORT_FORMATS[suffix], **REPORT_FORMATS}
        if accepted and (path := self._ask_for_file("report", formats, "learnscope")):
            self._window.long_exports.add(
                chapters(project, outline), partial(self._write_report, path, outline)
            )

    def command(self) -> None:
        document, project = self._window.document, self._window.tab.shown
        saved = (document.path, document.saved) if document.path else None
        if project is not None:
            self._copy(
                as_task(partial(command_for, project, saved)),
                lambda line: _("Copied: {command}").format(command=line),
            )

    def _write_report(self, path: Path, outline: Outline, written: list[Chapter]) -> None:
        from learnscope.gui.export.report.writing import write_report

        work = write_report(path, outline, written)
        self._window.long_exports.draw(work, partial(self._say_done, path, omissions_of(written)))

    def _of_plot(self, card: PlotCard, command: str) -> None:
        key, as_seen = card.plot.key, card.view.figure.as_seen
        if command == "copy":
            self._with_result(lambda result: self._copy_figure(as_seen(result.plot(key))))
        elif command == "numbers":
            if path := self._ask_for_file(key, TABLE_FORMATS):
                self._with_result(
                    lambda r: self._write_table(path, lambda: numbers_of(r.plot(key)))
                )
        elif target := self._ask_for_figure_file(key):
            write = partial(self._write_figures, target, self._page)
            self._with_result(
                lambda result: write(Written({target: as_seen(result.plot(key))}, []))
            )

    def _of_grid(self, card: GridCard, command: str) -> None:
        table = card.view.whole()
        if command == "copy":
            self._copy_table(table)
        elif path := self._ask_for_file("table", TABLE_FORMATS):
            self._write_table(path, lambda: table)

    def _ask_for_figure_file(self, key: str) -> Path | None:
        if not (formats := self._ask_for_page(several=False)):
            return None
        return self._ask_for_file(key, {formats[0]: FIGURE_FORMATS[formats[0]], **FIGURE_FORMATS})

    def _with_result(self, then: Callable[[Result], object]) -> None:
        tab = self._window.tab
        project, finished = tab.shown, tab.results.result if tab.is_finished else None
        if project is not None:
            work = as_task(lambda: finished) if finished else final_result(project.run())
            self._window.task_queue.add(work, then)

    def _copy_table(self, table: Table) -> None:
        self._copy(clipboard_text(table), lambda _text: _("Copied the table."))

    def _copy(self, text: Task[str], message: Callable[[str], str]) -> None:
        def copy(made: str) -> None:
            QGuiApplication.clipboard().setText(made)
            self._window.say(message(made))

        self._window.task_queue.add(text, copy)

    def _copy_figure(self, plot: Plot) -> None:
        from learnscope.gui.export.figures import figure_image

        QGuiApplication.clipboard().setImage(figure_image(plot, self._page))
        self._window.say(_("Copied the figure."))

    def _write_table(self, path: Path, table: Callable[[], Table]) -> None:
        def work() -> Task[None]:
            yield from write_table(path, table())

        self._window.task_queue.add(work(), lambda _nothing: self._say_done(path))

    def _write_figures(self, place: Path, page: Page, written: Written) -> None:
        done = partial(self._say_done, place, written.omissions)
        self._window.long_exports.draw(write_figures(written.figures, page), done)

    def _say_done(self, place: Path, omissions: Sequence[str] = ()) -> None:
        self._window.say(_("Exported to {place}").format(place=place))
        if omissions:
            self._window.banner.say("\n".join(omissions))

    def _ask_for_page(self, several: bool) -> list[str]:
        dialog = PageDialog(self._window, self._page, self._formats[several], several)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return []
        self._page, self._formats[several] = dialog.page, dialog.formats
        return dialog.formats

    def _ask_for_file(self, key: str, formats: Mapping[str, str], stem: str = "") -> Path | None:
        name = f"{stem or self._window.document.project.study_id}-{key.replace('_', '-')}"
        return ask_to_write(self._window, _("Export"), name, formats)
