"""The notes under a result."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Note
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import WrappedLabel, column, delete_widget, row

_MAX_ROWS = 3
_MAX_INLINE_BUTTONS_WIDTH = 190


def note_rows(notes: Sequence[Note], notices: Sequence[Note]) -> list[Note]:
    """The rows to show, with the warnings first.

    To leave room for the plots, many notes without buttons share one row. Warnings, and `notices`
    that a setting was changed, stay in that row, so that none is missed. The rest fold away.
    """
    notes = sorted(notes, key=lambda note: not note.is_warning)
    if len(notes) <= _MAX_ROWS or not (plain := [note for note in notes if not note.actions]):
        return notes
    changed = {notice.text for notice in notices}
    kept = [note for note in plain if note.is_warning or note.text in changed] or plain[:1]
    more = {_("All {count} notes…").format(count=len(notes)): "notes"}
    shared = replace(
        kept[0],
        text=" ".join(note.text for note in kept),
        actions=more if len(plain) > len(kept) else {},
    )
    rows = [shared, *(note for note in notes if note.actions)]
    return sorted(rows, key=lambda note: not note.is_warning)


class NoteList(QWidget):
    """Rows of text, with a button for each of a note's actions."""

    edited = Signal(object)
    command_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[WrappedLabel] = []
        self._built_for: Sequence[object] = []
        self._rows = column(gap=GAP // 2)
        self.setLayout(self._rows)
        self.hide()

    def show_notes(self, notes: Sequence[Note], notices: Sequence[Note]) -> None:
        rows = note_rows(notes, notices)
        # New text goes into the old rows, since new rows would make the plots jump.
        if (shape := [(note.actions, note.is_warning) for note in rows]) != self._built_for:
            self._built_for = shape
            for old in self.findChildren(QFrame, "note"):
                delete_widget(old)
            self.labels = [self._add_row(note) for note in rows]
            self.setVisible(bool(rows))
        for label, note in zip(self.labels, rows, strict=True):
            label.setText(note.text)

    def _add_row(self, note: Note) -> WrappedLabel:
        label = WrappedLabel(note.text)
        buttons = row()
        for title, action in note.actions.items():
            button = QPushButton(title.replace("&", "&&"))
            signal = self.command_requested if isinstance(action, str) else self.edited
            button.clicked.connect(lambda _on=False, s=signal, a=action: s.emit(a))
            buttons.addWidget(button)
        # Wide buttons beside the text would squeeze it into a column taller than the window.
        is_wide = self.fontMetrics().horizontalAdvance("".join(note.actions)) > scaled(
            _MAX_INLINE_BUTTONS_WIDTH
        )
        line = column(label, row(buttons, None), gap=3) if is_wide else row(label, buttons)
        line.setStretch(0, 1)
        line.setContentsMargins(GAP + 2, 3, 3, 3)
        frame = QFrame()
        frame.setObjectName("note")
        frame.setProperty("warning", note.is_warning)
        frame.setLayout(line)
        self._rows.addWidget(frame)
        return label
