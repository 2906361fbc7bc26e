"""The base class of the widgets that edit one setting."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QLayout, QSizePolicy, QWidget

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.style.widgets import column, label, plain_tooltip

FIELD_WIDTH = 168


class Control(QWidget):
    """Shows one setting, and emits `edited` with the user's raw input, which may be invalid."""

    edited = Signal(object)
    gesture_changed = Signal(bool)
    """True when a drag or playback begins, and False when it ends."""
    command_requested = Signal(str)

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind = kind
        self.showing: tuple[Any, ControlState] | None = None
        """The value and state on display, so that the form can skip an unchanged control."""
        # After an edit the widgets may differ from the value, even if the value stays.
        self.edited.connect(lambda: setattr(self, "showing", None))
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        self.setToolTip(plain_tooltip(_(kind.help)))

    def show_value(self, value: Any, state: ControlState) -> None:
        """Display a value without emitting `edited`."""
        raise NotImplementedError

    def show_data(self, data: Source) -> None:
        """Take whatever a control needs of the data, beyond its state."""

    def show_error(self, error: InputError | None) -> None:
        """Show its message. A control that can, points at the mistake too."""
        self.show_problem(error.message if error else "")

    def show_problem(self, message: str) -> None:
        """Show an error under the control. An empty message hides it."""
        if message != self.problem.text():
            self.problem.setText(message)
            self.problem.setVisible(bool(message))

    def _caption(self, field: QWidget) -> QLabel:
        self._set_accessible_name(field)
        caption = label(_(self.kind.label), wrap=True)
        caption.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        caption.setBuddy(field)
        return caption

    def _set_accessible_name(self, field: QWidget) -> None:
        field.setAccessibleName(_(self.kind.label))
        field.setAccessibleDescription(_(self.kind.help))
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def _lay_out(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts, self.problem, gap=2))
