"""The list in which kept models are renamed, updated and removed. Each edit is one undo step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.entries import LONGEST_NAME, ModelEntry
from learnscope.engine.project.kept import renamed, updated_to
from learnscope.engine.project.project import Project
from learnscope.gui.form.text_controls import LineEdit
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import (
    column,
    commit_pending_edit,
    icon_button,
    label,
    plain_tooltip,
    row,
)
from learnscope.gui.tasks.document import Document

_WIDTH = 520
_MOST_ROWS = 12


class KeptRow(QWidget):
    """One kept model: its name to type over, and its buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.name = LineEdit()
        self.name.setAccessibleName(_("Name"))
        self.name.setMaxLength(LONGEST_NAME)
        self.use_button, self.update_button = QPushButton(_("Use")), QPushButton(_("Update"))
        self.use_button.setToolTip(_("Fit it to all training rows, and open it."))
        self.update_button.setToolTip(_("Replace its settings with those of this tab’s model."))
        self.remove_button = icon_button("close", _("Remove"))
        buttons = self.use_button, self.update_button, self.remove_button
        self.setLayout(row(self.name, *buttons, gap=GAP // 2))

    def show_entry(self, entry: ModelEntry) -> None:
        self.name.show_text(entry.name)
        self.name.setCursorPosition(0)
        self.name.setToolTip(plain_tooltip(f"{entry.name}\n{entry.unnamed.text()}"))


class KeptModelsPopup(QFrame):
    """Drops down from a button, and closes at Escape or a click elsewhere."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self._document = document
        self.rows: list[KeptRow] = []
        self._lines, page = column(gap=GAP // 2), QWidget()
        page.setLayout(column(self._lines, None, gap=0))
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setWidget(page)
        self.problem = label(role="problem", wrap=True)
        about = _("Kept models are the rivals in Resampling and the voters in a vote.")
        hint = label(about + " " + _("Type over a name to change it."), "quiet", wrap=True)
        self.setLayout(column(self._scroller, self.problem, hint, margin=GAP))
        self.setFixedWidth(scaled(_WIDTH))

    def open_under(self, button: QWidget) -> None:
        self._show_entries()
        place, screen = button.mapToGlobal(QPoint(0, button.height())), button.screen()
        place.setY(min(place.y(), screen.availableGeometry().bottom() - self.height()))
        self.move(place)
        self.show()

    def hideEvent(self, event: QHideEvent) -> None:
        commit_pending_edit(self)

    def _show_entries(self, problem: str = "") -> None:
        kept = self._document.project.kept
        while len(self.rows) < len(kept):
            self.rows.append(self._new_row(len(self.rows)))
        for place, line in enumerate(self.rows):
            line.setVisible(place < len(kept))
            if place < len(kept):
                line.show_entry(kept[place])
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        step = self.rows[0].sizeHint().height() + GAP // 2
        self._scroller.setFixedHeight(step * min(len(kept), _MOST_ROWS))
        self.setFixedHeight(self.heightForWidth(self.width()))
        if not kept:
            self.hide()

    def _new_row(self, place: int) -> KeptRow:
        line = KeptRow()
        line.name.entered.connect(lambda name: self._edit(place, partial(_rename, name)))
        line.update_button.clicked.connect(lambda: self._edit(place, _update))
        line.remove_button.clicked.connect(lambda: self._edit(place, _remove))
        line.use_button.clicked.connect(lambda: self._use(place))
        self._lines.addWidget(line)
        return line

    def _use(self, place: int) -> None:
        if self._edit(place, Project.using):
            self.hide()

    def _edit(self, place: int, edit: Callable[[Project, ModelEntry], Project]) -> bool:
        project, problem = self._document.project, ""
        try:
            if place < len(project.kept):
                self._document.commit(edit(project, project.kept[place]))
        except InputError as error:
            problem = error.message
        self._show_entries(problem)
        return not problem


def _rename(name: str, project: Project, entry: ModelEntry) -> Project:
    return project.with_successors({entry.name: renamed(project.kept, entry, name)})


def _update(project: Project, entry: ModelEntry) -> Project:
    return project.with_successors({entry.name: updated_to(project.kept, entry, project.entry)})


def _remove(project: Project, entry: ModelEntry) -> Project:
    return project.with_successors({entry.name: None})
