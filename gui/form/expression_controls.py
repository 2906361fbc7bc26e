"""Controls that list a table's expressions. They are typed in the `ExpressionDialog`."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import (
    column,
    delete_widget,
    elided,
    icon_button,
    plain_tooltip,
    row,
)

_LINE_WIDTH = 204


class ExpressionControl(Control):
    """A button that asks for the editor."""

    editor_requested = Signal(str)
    """With the name of a derived column, or else empty."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.button = _shrinking_button(_("Add…"))
        self.button.clicked.connect(lambda: self.editor_requested.emit(""))

    def _field(self, *parts: QWidget) -> QWidget:
        field = QWidget()
        field.setFixedWidth(scaled(FIELD_WIDTH))
        field.setLayout(row(self.button, *parts, gap=2))
        return field


class ConditionControl(ExpressionControl):
    """A condition on the rows, with a button that removes it."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.remove_button = icon_button("close", _("Remove"), lambda: self.edited.emit(""))
        self._lay_out(row(self._caption(self.button), self._field(self.remove_button)))

    def show_value(self, value: str, state: ControlState) -> None:
        _show_text(self.button, value or _("Add…"), FIELD_WIDTH - 6 * GAP)
        self.remove_button.setVisible(bool(value))


class DerivedControl(ExpressionControl):
    """A line for each derived column, with buttons that edit and remove it."""

    removal_requested = Signal(str)

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.lines: dict[str, QWidget] = {}
        self._expressions: list[tuple[str, str]] = []
        self._list = column(gap=2)
        self._lay_out(row(self._caption(self.button), self._field()), self._list)

    def show_value(self, value: object, state: ControlState) -> None:
        """The lines come from `show_data`, which has the definitions taken apart."""

    def show_data(self, data: Source) -> None:
        if not is_table(data) or list(data.expressions.items()) == self._expressions:
            return
        self._expressions = list(data.expressions.items())
        for line in self.lines.values():
            if line.isAncestorOf(self.window().focusWidget() or self):
                self.button.setFocus()
            delete_widget(line)
        self.lines = {name: self._add_line(name, text) for name, text in self._expressions}

    def _add_line(self, name: str, expression: str) -> QWidget:
        button = _shrinking_button()
        button.setObjectName("picker")
        button.clicked.connect(lambda: self.editor_requested.emit(name))
        _show_text(button, f"{name} = {expression}", _LINE_WIDTH)
        remove_button = icon_button(
            "close", _("Remove"), partial(self.removal_requested.emit, name)
        )
        remove_button.setAccessibleDescription(name)
        line = QWidget()
        line.setLayout(row(button, remove_button, gap=2))
        self._list.addWidget(line)
        return line


def _shrinking_button(text: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return button


def _show_text(button: QPushButton, text: str, width: int) -> None:
    shown = elided(button, text, scaled(width))
    button.setText(shown.replace("&", "&&"))
    button.setToolTip(plain_tooltip(text if shown != text else ""))
