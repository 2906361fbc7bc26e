"""The list of a report's items, beside the selected one's text or picture."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QListWidget, QMenu, QPlainTextEdit, QPushButton, QWidget

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.export.report_items import figures_of, names_of, origin, with_item
from learnscope.engine.project.outline import Outline, ReportItem
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.progress import Task, final_result
from learnscope.gui.export.figures import figure_image
from learnscope.gui.export.report.layout import FIGURE
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import column, label, row
from learnscope.gui.tasks.worker import Job, Report, State, Worker

_SIDE_WIDTH = 50 * GAP
_LONGEST_TITLE = 60


class ItemList(QWidget):
    """Adds, orders, edits and removes the `items`. `offers` are the current tab's, by title."""

    changed = Signal()

    def __init__(self, project: Project, offers: Mapping[str, ReportItem[Project]]) -> None:
        super().__init__()
        self._project, self.items = project, list(project.outline.items)
        self.worker = Worker(self)
        self.worker.reported.connect(self._show_picture)
        self.list = QListWidget()
        self.list.setAccessibleName(_("Items of the report"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_current)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName(_("Text"))
        self.text.setPlaceholderText(_("Your text. Start a line with “# ” for a heading."))
        self.text.textChanged.connect(self._take_text)
        self.about, self.picture = label(role="quiet", wrap=True), label()
        self.picture.setAlignment(Qt.AlignmentFlag.AlignTop)

        self.menu = QMenu(self)
        for title, item in {_("Text"): ReportItem("text", ""), **offers}.items():
            shown = shortened(title, _LONGEST_TITLE).replace("&", "&&")
            self.menu.addAction(shown, partial(self._add, item))
        self.add_button = QPushButton(_("Add"), autoDefault=False)
        self.add_button.setMenu(self.menu)
        self.up_button = self._button(_("Up"), "Ctrl+Up", partial(self._move, -1))
        self.down_button = self._button(_("Down"), "Ctrl+Down", partial(self._move, 1))
        self.remove_button = self._button(_("Remove"), "Del", self._remove)
        buttons = row(self.add_button, None, self.up_button, self.down_button, self.remove_button)
        side = QWidget()
        side.setFixedWidth(scaled(_SIDE_WIDTH))
        side.setLayout(parts := column(self.text, self.about, self.picture))
        parts.setStretchFactor(self.picture, 1)
        self.setLayout(row(column(self.list, buttons), side, gap=2 * GAP))
        self._refresh(len(self.items) - 1)

    def _button(self, title: str, keys: str, act: Callable[[], None]) -> QPushButton:
        button = QPushButton(title, autoDefault=False)
        button.setToolTip(keys)
        button.clicked.connect(act)
        shortcut = QShortcut(QKeySequence(keys), self.list, button.click)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        return button

    def _add(self, item: ReportItem[Project]) -> None:
        """After the selected item."""
        try:
            *items, _last = with_item(Outline(items=tuple(self.items)), item, self._project).items
        except InputError as error:
            self.about.setText(error.message)
            self.about.show()
            return
        place = self.list.currentRow() + 1 + len(items) - len(self.items)
        self.items = [*items[:place], item, *items[place:]]
        self._refresh(place)
        (self.list if item.state else self.text).setFocus()

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        self.items.insert(place + by, self.items.pop(place))
        self._refresh(place + by)

    def _remove(self) -> None:
        del self.items[place := self.list.currentRow()]
        self._refresh(min(place, len(self.items) - 1))

    def _take_text(self) -> None:
        place = self.list.currentRow()
        self.items[place] = item = replace(self.items[place], text=self.text.toPlainText())
        self.list.item(place).setText(_entry(_("Text"), item))

    def _refresh(self, place: int) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems(list(map(_entry, names_of(self.items), self.items)))
        self.list.setCurrentRow(place)
        self.list.blockSignals(False)
        self._show_current(place)
        self.changed.emit()

    def _show_current(self, place: int) -> None:
        item = self.items[place] if place >= 0 else None
        state = item.state if item else None
        self.up_button.setEnabled(place > 0)
        self.down_button.setEnabled(0 <= place < len(self.items) - 1)
        self.remove_button.setEnabled(item is not None)
        is_text = item is not None and state is None
        self.text.blockSignals(True)
        self.text.setPlainText(item.text if item and is_text else "")
        self.text.blockSignals(False)
        self.text.setVisible(is_text)
        self.about.setVisible(not is_text)
        self.picture.setVisible(not is_text)
        self.picture.clear()
        frozen = _("It keeps the settings and the data that it had when you added it.")
        hint = _("Click Add, or choose Add to Report in the menu of any plot or table.")
        self.about.setText(f"{origin(state)}\n{frozen}" if state else hint)
        self.worker.stop()
        if item and item.kind == "plot":
            self.worker.submit(Job(partial(self._figure, item), item))

    def _figure(self, item: ReportItem[Project]) -> Task[Plot]:
        assert item.state is not None
        return figures_of(item, (yield from final_result(item.state.run())))[0]

    def _show_picture(self, report: Report) -> None:
        place = self.list.currentRow()
        if place < 0 or report.job.subject is not self.items[place]:
            return
        if report.error:
            self.about.setText(report.error.message)
        elif report.state == State.FINISHED:
            ratio = self.devicePixelRatioF()
            picture = QPixmap(figure_image(report.value, FIGURE.changed({"dpi": 150})))
            width = round(ratio * scaled(_SIDE_WIDTH))
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            self.picture.setPixmap(picture)


def _entry(name: str, item: ReportItem[Project]) -> str:
    words = item.text[: 4 * _LONGEST_TITLE] or (origin(item.state) if item.state else "")
    return f"{name}: {' '.join(words.split())}" if words.strip() else name
