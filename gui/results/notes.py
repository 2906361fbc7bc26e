"""The notes under a result."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QScrollArea, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Note
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import WrappedLabel, column, delete_widget, row

_MAX_ROWS = 3
_MAX_HEIGHT = 190
_MAX_BUTTONS_SHARE = 0.45


def note_rows(notes: Sequence[Note], notices: Sequence[Note], is_brief: bool = False) -> list[Note]:
    """The notes that get a row, with the warnings first.

    To leave room for the plots, many mere remarks fold away behind the first. Warnings, notes with
    buttons and `notices` that a setting was changed always show, so that none is missed. The
    notices share a row, since one event is behind them. If `is_brief`, any two remarks fold.
    """
    notes = sorted(notes, key=lambda note: not note.is_warning)
    changed = {notice.text for notice in notices}
    if len(together := [note for note in notes if note.text in changed]) > 1:
        joined = Note(" ".join(note.text for note in together))
        notes = [joined if n is together[0] else n for n in notes if n not in together[1:]]
        changed = {joined.text}
    remarks = [n for n in notes if not (n.is_warning or n.actions or n.text in changed)]
    if (len(notes) <= _MAX_ROWS and not is_brief) or len(remarks) < 2:
        return notes
    more = {_("All {count} notes…").format(count=len(notes)): "notes"}
    return [*(note for note in notes if note not in remarks), replace(remarks[0], actions=more)]


class _NoteRow(QFrame):
    """A note's text, with its buttons beside it."""

    def __init__(self, text: WrappedLabel, buttons: Sequence[QPushButton], warning: bool) -> None:
        super().__init__()
        self.setObjectName("note")
        self.setProperty("warning", warning)
        self._buttons = row(*buttons, None)
        self._line = row(text, self._buttons, gap=3)
        self._line.setStretch(0, 1)
        self._line.setContentsMargins(GAP + 2, 2, 3, 2)
        self.setLayout(self._line)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Wide buttons go below, or they would squeeze the text into a tall column.
        is_wide = self._buttons.sizeHint().width() > _MAX_BUTTONS_SHARE * self.width()
        directions = QBoxLayout.Direction
        self._line.setDirection(directions.TopToBottom if is_wide else directions.LeftToRight)


class NoteList(QScrollArea):
    """A row for each note. Very many scroll, rather than push the window off the screen."""

    edited = Signal(object)
    command_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[WrappedLabel] = []
        self.is_brief = False
        self._built_for: Sequence[object] = []
        self._rows = column(gap=3)
        page = QWidget()
        page.setLayout(self._rows)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scroll area watches its page, and so learns when the rows need another height."""
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit_height()
        return super().eventFilter(watched, event)

    def show_notes(self, notes: Sequence[Note], notices: Sequence[Note]) -> None:
        rows = note_rows(notes, notices, self.is_brief)
        # New text goes into the old rows, since new rows would make the plots jump.
        if (shape := [(note.actions, note.is_warning) for note in rows]) != self._built_for:
            self._built_for = shape
            for old in self.findChildren(QFrame, "note"):
                delete_widget(old)
            self.labels = [self._add_row(note) for note in rows]
            self.setVisible(bool(rows))
        for label, note in zip(self.labels, rows, strict=True):
            label.setText(note.text)

    def _fit_height(self) -> None:
        needed, most = self._rows.minimumSize().height(), scaled(_MAX_HEIGHT)
        self.setFixedHeight(min(needed, most))
        # A bar that came and went by itself would wrap the text anew each time.
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policies.ScrollBarAlwaysOn if needed > most else policies.ScrollBarAlwaysOff
        )

    def _add_row(self, note: Note) -> WrappedLabel:
        label = WrappedLabel(note.text)
        buttons = []
        for title, action in note.actions.items():
            button = QPushButton(title.replace("&", "&&"))
            signal = self.command_requested if isinstance(action, str) else self.edited
            button.clicked.connect(lambda _on=False, s=signal, a=action: s.emit(a))
            buttons.append(button)
        frame = _NoteRow(label, buttons, note.is_warning)
        self._rows.addWidget(frame)
        frame.show()
        return label
