"""The editor of a derived column, the row filter and the test condition."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.core.quoting import BACKTICKED, unquoted
from learnscope.engine.data import edits
from learnscope.engine.data.assist import Preview, preview
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.settings.base import Changes
from learnscope.gui.form.expression_entry import ExpressionEntry
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import ElidedLabel, column, label, row

Edit = Callable[[TableSource], Changes]
Commit = Callable[[Sequence[Edit]], None]
"""Makes some edits in turn as one undo step, or none of them and raises InputError."""

_TYPING_PAUSE_MS = 200
_DEFINITION = re.compile(rf"\s*({BACKTICKED}|[^=`]*?)\s*(?<![<>!])=(.*)")
_KEYS = N_("Tab completes a name, and ↓ lists the columns and functions.")


class ExpressionDialog(QDialog):
    """Previews what is typed, and stays open for as long as that is refused."""

    def __init__(self, parent: QWidget, data: TableSource, key: str, commit: Commit) -> None:
        super().__init__(parent)
        self._data, self._key, self._commit = data, key, commit
        kind = data.kinds()[key.removeprefix("data.")]
        self.setWindowTitle(_(kind.label))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.entry = ExpressionEntry(data)
        self.entry.setAccessibleName(_("Expression"))
        self.entry.setAccessibleDescription(_(_KEYS))
        self.entry.setMinimumWidth(scaled(50 * GAP))
        self.summary, self.values = ElidedLabel(role="title"), ElidedLabel(role="quiet")
        self.problem = label(role="problem", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignTop)
        outcome = QWidget()
        outcome.setLayout(column(self.problem, self.summary, self.values, None, gap=GAP // 2))
        outcome.setMinimumHeight(scaled(8 * GAP))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._line, self._help = row(self.entry), label(_(kind.help), wrap=True)
        foot = row(label(_(_KEYS), "quiet"), None, buttons)
        self.setLayout(column(self._help, self._line, outcome, foot, margin=2 * GAP))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._show_preview)
        self.entry.textEdited.connect(self._wait_for_pause)

    def open_with(self, text: str) -> None:
        self.entry.setText(text)
        self._show_preview()
        self.entry.setFocus()
        self.open()
        # Opening selects the whole text, and the next key would replace it.
        self.entry.end(False)
        self.entry.select_mistake()

    def accept(self) -> None:
        self._pause.stop()
        try:
            self._commit(self._edits())
        except InputError as error:
            self._show_preview()
            if self.entry.mistake:
                self.entry.setFocus()
                self.entry.select_mistake()
            else:
                self._show_outcome(problem=error.message)
        else:
            super().accept()

    def _edits(self) -> list[Edit]:
        return [lambda _data: {self._key: self.entry.text()}]

    def _setting_text(self) -> str:
        """The setting as it would be, ending in the typed text."""
        return self.entry.text().strip()

    def _wait_for_pause(self) -> None:
        self.entry.show_mistake(None)
        self._pause.start()

    def _show_preview(self) -> None:
        typed = self.entry.text().rstrip()
        whole = self._setting_text() if typed else ""
        seen = preview(self._data, self._key, whole)
        if seen.problem and self.entry.popup.isVisible():
            seen = Preview()  # a name that is being completed is no mistake yet
        self._show_outcome(seen.summary, seen.values, seen.problem)
        start, stop = (end - len(whole) + len(typed) for end in seen.span)
        self.entry.show_mistake((start, stop) if seen.problem and start >= 0 else None)

    def _show_outcome(
        self, summary: str = "", values: Sequence[str] = (), problem: str = ""
    ) -> None:
        self.summary.setText(summary)
        self.values.setText(", ".join([*values, "…"]) if values else "")
        self.problem.setText(problem)
        for part in (self.problem, self.summary, self.values):
            part.setVisible(bool(part.text()))


class DerivedColumnDialog(ExpressionDialog):
    """Edits the derived column `name`, or with no name adds one."""

    def __init__(self, parent: QWidget, data: TableSource, name: str, commit: Commit) -> None:
        super().__init__(parent, data, "data.derived", commit)
        self.setWindowTitle(_("Derived column"))
        self._help.setText(_("A column that is computed from others, such as log(x) or x > 8."))
        self._name = name
        self.name_entry = QLineEdit(name)
        self.name_entry.setAccessibleName(_("Name"))
        self.name_entry.setPlaceholderText(_("Name"))
        self.name_entry.setFont(self.entry.font())
        self.name_entry.setFixedWidth(scaled(16 * GAP))
        self.name_entry.textEdited.connect(self._split_definition)
        self.name_entry.textEdited.connect(self._wait_for_pause)
        self._line.insertWidget(0, self.name_entry)
        self._line.insertWidget(1, label("="))
        QWidget.setTabOrder(self.name_entry, self.entry)

    def open_with(self, text: str) -> None:
        super().open_with(text)
        if not text:
            self.name_entry.setFocus()

    def accept(self) -> None:
        """Enter after the name goes on to the expression."""
        if self.entry.text().strip():
            super().accept()
        else:
            self.entry.setFocus()

    def _split_definition(self, text: str) -> None:
        """What is typed or pasted after an = in the name goes on in the expression."""
        if "=" in self._name or not (parts := _DEFINITION.fullmatch(text)):
            return
        name, expression = parts[1], parts[2].strip()
        self.name_entry.setText(unquoted(name) if name.startswith("`") else name)
        self.entry.setFocus()
        if expression:
            self.entry.setText(expression)
        else:
            self.entry.selectAll()

    def _edits(self) -> list[Edit]:
        name, expression = self.name_entry.text().strip(), self.entry.text()
        if not self._name:
            return [partial(edits.add_derived, expression=expression, name=name)]
        change = definition_edit(self._name, expression)
        rename = partial(edits.rename_column, name=self._name, new_name=name)
        return [change] if name == self._name else [change, rename]

    def _setting_text(self) -> str:
        texts = list(self._edits()[0](self._data)[self._key])
        place = list(self._data.expressions).index(self._name) if self._name else -1
        texts.append(texts.pop(place))
        return "; ".join(texts).rstrip()


def definition_edit(name: str, expression: str) -> Edit:
    """Give a derived column another expression, or with no name add a column."""
    define = edits.set_expression if name else edits.add_derived
    return partial(define, name=name, expression=expression)
