"""The window's export commands. Each exports the finished result, never an interim one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from learnscope.engine.core.i18n import _
from learnscope.engine.export.command import command_for
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.page import FIGURE_FORMATS, TABLE_FORMATS, Page
from learnscope.engine.export.report import (
    REPORT_FORMATS,
    Chapter,
    ReportOptions,
    chapters,
    omissions_of,
    usual_tabs,
)
from learnscope.engine.results.result import Plot, Result, Table
from learnscope.engine.runtime.progress import Task, as_task, final_result
from learnscope.gui.export.bundle import WrittenData, write_data, write_figures
from learnscope.gui.export.clipboard import clipboard_text
from learnscope.gui.export.file_dialogs import ask_for_folder, ask_to_write
from learnscope.gui.export.files import write_table
from learnscope.gui.export.page_dialog import PageDialog
from learnscope.gui.export.report.dialog import ReportDialog
from learnscope.gui.plot.card import PlotAction, PlotCard
from learnscope.gui.results.table import TableAction, TableCard
from learnscope.gui.results.view import ResultTab
from learnscope.gui.tasks.context import CommandContext


class ExportCommands:
    """Exports and copies what the current tab shows, and remembers the answers to its dialogs."""

    def __init__(self, context: CommandContext, current_tab: Callable[[], ResultTab]) -> None:
        self._context, self._document, self._current_tab = context, context.document, current_tab
        self._page, self._outline, self._report_suffix = Page(), ReportOptions(), "pdf"
        self._formats = {False: ["png"], True: ["png", "pdf", "csv"]}
        """Those last chosen for one figure (False) and for a whole tab (True)."""

    def export_plot(self, action: PlotAction, card: PlotCard | None = None) -> None:
        """Export or copy a card's plot, by default the one with the focus or else the main one."""
        if not (card := card or self._current_tab().results.current_card()):
            return
        key, with_zoom = card.plot.key, card.view.figure.with_zoom
        if action == "copy":
            self._with_result(lambda result: self._copy_figure(with_zoom(result.plot(key))))
        elif action == "numbers":
            if path := self._ask_for_file(key, TABLE_FORMATS):
                self._with_result(
                    lambda result: self._write_table(path, lambda: plot_table(result.plot(key)))
                )
        elif target := self._ask_for_figure_file(key):
            write = partial(self._write_figures, target, self._page)
            self._with_result(
                lambda result: write(WrittenData({target: with_zoom(result.plot(key))}, []))
            )

    def export_animation(self, card: PlotCard | None = None) -> None:
        """Export a slider or a player of the current tab as a GIF or a web page."""
        from learnscope.gui.export.animation.command import export_animation

        if card := card or self._current_tab().results.current_card():
            export_animation(self._context, self._current_tab(), card, self._announce)

    def export_table(self, action: TableAction, card: TableCard | None = None) -> None:
        """Export or copy a card's table, by default the current one."""
        if not (card := card or self._current_tab().results.current_table()):
            return
        shown = card.view.whole_table()

        def with_table(then: Callable[[Table], object]) -> None:
            if card.shows_result:
                self._with_result(lambda result: then(result.table(shown.key)))
            else:
                then(shown)

        if action == "copy":
            with_table(self.copy_table)
        elif path := self._ask_for_file(shown.key, TABLE_FORMATS):
            with_table(lambda table: self._write_table(path, lambda: table))

    def copy_table(self, table: Table) -> None:
        self._copy(clipboard_text(table), lambda _text: _("Copied the table."))

    def export_tab(self) -> None:
        project = self._current_tab().shown
        if project is None or not (formats := self._ask_for_page(several=True)):
            return
        if not (parent := ask_for_folder(self._context, _("Export into"))):
            return
        names = (f"learnscope-{project.study_id}{f'-{n}' if n > 1 else ''}" for n in count(1))
        folder = next(path for name in names if not (path := parent / name).exists())
        work = write_data(project, project.views(), folder, formats)
        self._context.export_queue.add(work, partial(self._write_figures, folder, self._page))

    def export_report(self) -> None:
        """What was typed into the dialog is kept, even after Cancel. The ticked tabs are not."""
        project = self._document.project
        offered = self._outline.changed({"tabs": usual_tabs(project)})
        dialog = ReportDialog(self._context.parent, offered, self._report_suffix)
        accepted = dialog.exec()
        outline, suffix = self._outline, self._report_suffix = dialog.outline, dialog.suffix
        dialog.deleteLater()
        formats = {suffix: REPORT_FORMATS[suffix], **REPORT_FORMATS}
        if accepted and (path := self._ask_for_file("report", formats, "learnscope")):
            self._context.export_queue.add(
                chapters(project, outline), partial(self._write_report, path, outline)
            )

    def copy_command(self) -> None:
        """Copy the command line that reproduces the current result."""
        document, project = self._document, self._current_tab().shown
        saved = (document.path, document.saved) if document.path else None
        if project is not None:
            self._copy(
                as_task(partial(command_for, project, saved)),
                lambda line: _("Copied: {command}").format(command=line),
            )

    def _write_report(self, path: Path, outline: ReportOptions, written: list[Chapter]) -> None:
        from learnscope.gui.export.report.writing import write_report

        work = write_report(path, outline, written)
        self._context.export_queue.draw(work, partial(self._announce, path, omissions_of(written)))

    def _ask_for_figure_file(self, key: str) -> Path | None:
        if not (formats := self._ask_for_page(several=False)):
            return None
        return self._ask_for_file(key, {formats[0]: FIGURE_FORMATS[formats[0]], **FIGURE_FORMATS})

    def _with_result(self, then: Callable[[Result], object]) -> None:
        tab = self._current_tab()
        project, finished = tab.shown, tab.results.result if tab.is_finished else None
        if project is not None:
            work = as_task(lambda: finished) if finished else final_result(project.run())
            self._context.task_queue.add(work, then)

    def _copy(self, text: Task[str], message: Callable[[str], str]) -> None:
        def copy(content: str) -> None:
            QGuiApplication.clipboard().setText(content)
            self._context.messages.inform(message(content))

        self._context.task_queue.add(text, copy)

    def _copy_figure(self, plot: Plot) -> None:
        from learnscope.gui.export.figures import figure_image

        QGuiApplication.clipboard().setImage(figure_image(plot, self._page))
        self._context.messages.inform(_("Copied the figure."))

    def _write_table(self, path: Path, table: Callable[[], Table]) -> None:
        def work() -> Task[None]:
            yield from write_table(path, table())

        self._context.task_queue.add(work(), lambda _nothing: self._announce(path))

    def _write_figures(self, path: Path, page: Page, written: WrittenData) -> None:
        done = partial(self._announce, path, written.omissions)
        self._context.export_queue.draw(write_figures(written.figures, page), done)

    def _announce(self, path: Path, omissions: Sequence[str] = ()) -> None:
        self._context.messages.inform(_("Exported to {place}").format(place=path))
        if omissions:
            self._context.messages.warn("\n".join(omissions))

    def _ask_for_page(self, several: bool) -> list[str]:
        dialog = PageDialog(self._context.parent, self._page, self._formats[several], several)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return []
        self._page, self._formats[several] = dialog.page, dialog.formats
        return dialog.formats

    def _ask_for_file(self, key: str, formats: Mapping[str, str], stem: str = "") -> Path | None:
        name = f"{stem or self._document.project.study_id}-{key.replace('_', '-')}"
        return ask_to_write(self._context, _("Export"), name, formats)
