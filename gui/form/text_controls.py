"""Controls that are typed into: numbers, with or without a slider, lists and free text."""

import math
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QLineEdit, QSlider

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import ControlState, Kind, ListOf, Number, Text
from learnscope.gui.form.choice_controls import ComboBox
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.style.theme import scaled
from learnscope.gui.style.widgets import icon_button, row

_POSITIONS = 1000
_TYPING_PAUSE_MS = 600


class LineEdit(QLineEdit):
    """Emits `entered` on Enter or on losing the focus. Until then, typed text is not replaced."""

    entered = Signal(object)
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.editingFinished.connect(self.commit)

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def show_text(self, text: str) -> None:
        if not self.isModified() and text != self.text().strip():
            self.setText(text)
            self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key())):
            self.commit()
            self.stepped.emit(direction)
        super().keyPressEvent(event)


class Slider(QSlider):
    """A linear or logarithmic slider that snaps to round numbers."""

    moved = Signal(object)
    gesture_changed = Signal(bool)
    stepped = Signal(int)

    def __init__(self, kind: Number) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, _POSITIONS)
        self.setPageStep(_POSITIONS // 10)
        self._kind = kind
        self.low, self.high = kind.slider or (kind.low, kind.high)
        self.actionTriggered.connect(self._handle_action)
        self.sliderPressed.connect(lambda: self.gesture_changed.emit(True))
        self.sliderReleased.connect(lambda: self.gesture_changed.emit(False))

    def unit(self, near: float) -> float:
        """The size of one step near a value: 1 for whole numbers, or else a power of ten."""
        if self._kind.whole or self.high <= self.low:
            return 1
        if self._kind.log:
            return 10.0 ** (math.floor(math.log10(max(near, self.low))) - 1)
        return 10.0 ** math.floor(math.log10((self.high - self.low) / 25))

    def show_value(self, value: float, span: tuple[float, float] | None) -> None:
        low, high = self._kind.slider or (self._kind.low, self._kind.high)
        self.low, self.high = (max(low, span[0]), min(high, span[1])) if span else (low, high)
        self.setEnabled(self.low < self.high)
        if self.isEnabled() and not self.isSliderDown():
            start, end = self._scaled(self.low), self._scaled(self.high)
            at = self._scaled(min(max(value, self.low), self.high))
            self.setValue(round(_POSITIONS * (at - start) / (end - start)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the form must not change whichever setting passes under the pointer.
        event.ignore()

    def _scaled(self, value: float) -> float:
        return math.log(value) if self._kind.log else value

    def _handle_action(self, action: int) -> None:
        steps = QAbstractSlider.SliderAction
        direction = {steps.SliderSingleStepAdd: 1, steps.SliderSingleStepSub: -1}.get(steps(action))
        if direction:
            self.setSliderPosition(self.value())
            self.stepped.emit(direction)
            return
        start, end = self._scaled(self.low), self._scaled(self.high)
        at = start + (end - start) * self.sliderPosition() / _POSITIONS
        exact = math.exp(at) if self._kind.log else at
        value = round(exact / self.unit(exact)) * self.unit(exact)
        self.moved.emit(min(max(float(f"{value:.12g}"), self.low), self.high))


class NumberControl(Control):
    """A number field, with a slider if the setting declares one."""

    def __init__(self, kind: Number) -> None:
        super().__init__(kind)
        self._kind, self._value = kind, 0.0
        self._limits = (kind.low, kind.high)
        self.entry = LineEdit()
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.entry.setFixedWidth(scaled(72))
        self.entry.entered.connect(self.edited)
        self.entry.stepped.connect(self._step)
        self._line = row(self._caption(self.entry), self.entry)
        self.slider = Slider(kind) if kind.slider else None
        if self.slider is None:
            self._lay_out(self._line)
            return
        self._set_accessible_name(self.slider)
        self.slider.moved.connect(self.edited)
        self.slider.stepped.connect(self._step)
        self.slider.gesture_changed.connect(self.gesture_changed)
        self._lay_out(self._line, self.slider)

    def show_value(self, value: float | None, state: ControlState) -> None:
        self._limits = state.span or (self._kind.low, self._kind.high)
        self._value = next(
            v for v in (value, state.automatic, sum(self._limits) / 2) if v is not None
        )
        self.entry.show_text(self.kind.text(value))
        if self._kind.optional:
            self.entry.setPlaceholderText(
                f"{state.automatic:.3g}" if state.automatic else _(self._kind.optional)
            )
        if self.slider:
            self.slider.show_value(self._value, state.span)

    def _step(self, direction: int) -> None:
        unit = self.slider.unit(self._value) if self.slider else 1
        value = float(f"{self._value + direction * unit:.12g}")
        self.edited.emit(min(max(value, self._limits[0]), self._limits[1]))


class SeedControl(NumberControl):
    """A number field with a button that takes the next seed."""

    def __init__(self, kind: Number) -> None:
        super().__init__(kind)
        self.entry.setFixedWidth(scaled(104))
        self.redraw = icon_button("redraw", _("Draw again"), lambda: self._step(1))
        self._line.addWidget(self.redraw)


class EntryControl(Control):
    """Any value that is typed on one line, such as a list."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.entry = LineEdit()
        self.entry.setFixedWidth(scaled(FIELD_WIDTH))
        self.entry.setPlaceholderText(_(kind.placeholder) if isinstance(kind, ListOf) else "")
        self.entry.entered.connect(self.edited)
        self._lay_out(row(self._caption(self.entry), self.entry))

    def show_value(self, value: Any, state: ControlState) -> None:
        self.entry.show_text(self.kind.text(value))


class ExamplesControl(Control):
    """Applies what is typed after a short pause, and lists examples to pick from."""

    def __init__(self, kind: Text) -> None:
        super().__init__(kind)
        self.entry, self.examples = LineEdit(), ComboBox()
        self.examples.setLineEdit(self.entry)
        self.examples.setCompleter(None)  # type: ignore[arg-type]
        self.examples.setInsertPolicy(ComboBox.InsertPolicy.NoInsert)
        for name, text in kind.examples.items():
            self.examples.addItem(f"{_(name)}:  {text}", text)
        self.examples.activated.connect(self._pick)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._commit_unless_example)
        self.entry.textEdited.connect(lambda: self._pause.start())
        self.entry.entered.connect(self.edited)
        self._kind = kind
        self._lay_out(self._caption(self.examples), self.examples)

    def show_value(self, value: str, state: ControlState) -> None:
        self.entry.show_text(value)

    def _pick(self, index: int) -> None:
        self.entry.setText(self.examples.itemData(index))
        self.edited.emit(self.entry.text())

    def _commit_unless_example(self) -> None:
        # "step" may be on its way to "step(x)", so an example's name waits for Enter.
        if self.entry.text().strip().lower() not in self._kind.examples:
            self.entry.commit()
