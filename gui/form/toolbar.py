"""The view switch and the tools beside it, which wrap and then collapse in a narrow window."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QSizePolicy, QToolButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Choice, ControlState
from learnscope.gui.form.choice_controls import ComboBox
from learnscope.gui.form.control import Control
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import delete_widget, row

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class _Segment(QToolButton):
    """A button that loses its padding before its text when it is squeezed."""

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(scaled(10), 0)

    def minimumSizeHint(self) -> QSize:
        return super().sizeHint()


class _SegmentBar(QFrame):
    """The row of segments. It is one tab stop, and the arrow keys move along it."""

    stepped = Signal(int)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            event.ignore()


class SegmentedControl(Control):
    """A choice as a row of buttons, which collapses to a combo box where they do not fit."""

    def __init__(self, kind: Choice) -> None:
        super().__init__(kind)
        self.buttons: dict[str, QToolButton] = {}
        self._options: list[tuple[str, str]] = []
        self._chosen, self._row = "", row(gap=0, margin=1)
        self.strip, self.box = _SegmentBar(), ComboBox()
        self.strip.setObjectName("segments")
        self.strip.setLayout(self._row)
        self.strip.stepped.connect(self._step)
        self.box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.box.activated.connect(lambda index: self.edited.emit(self.box.itemData(index)))
        self.box.hide()
        self._set_accessible_name(self.box)
        self._set_accessible_name(self.strip)
        self.strip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._lay_out(self.strip, self.box)

    def show_value(self, value: str, state: ControlState) -> None:
        if state.options is not None and list(state.options.items()) != self._options:
            self._options = list(state.options.items())
            for button in self.buttons.values():
                delete_widget(button)
            self.box.clear()
            self.buttons = {name: self._add(name, _(text)) for name, text in state.options.items()}
        self._chosen = value if value in self.buttons else state.automatic
        self.box.setCurrentIndex(self.box.findData(self._chosen))
        self.strip.setAccessibleName(f"{_(self.kind.label)}: {self.box.currentText()}")
        for name, button in self.buttons.items():
            button.setChecked(name == self._chosen)

    def collapse_if_wider_than(self, width: int) -> None:
        fits = self.strip.minimumSizeHint().width() <= width
        shown, hidden = (self.strip, self.box) if fits else (self.box, self.strip)
        shown.show()
        if hidden.hasFocus():
            shown.setFocus()
        hidden.hide()

    def _add(self, option: str, title: str) -> QToolButton:
        self.box.addItem(title, option)
        button = _Segment()
        button.setCheckable(True)
        button.setText(title)
        button.setAccessibleName(f"{_(self.kind.label)}: {title}")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        button.clicked.connect(lambda: self.edited.emit(option))
        self._row.addWidget(button)
        button.show()
        return button

    def _step(self, by: int) -> None:
        self.edited.emit(self.box.itemData((self.box.currentIndex() + by) % self.box.count()))


class Toolbar(QWidget):
    """Takes whatever width it is given. Controls go into the layouts `views` and `tools`."""

    def __init__(self) -> None:
        super().__init__()
        self.views, self.tools = row(), row()
        self._box = row(self.views, None, self.tools, gap=GAP - 2)
        self._box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        for segments in self.findChildren(SegmentedControl):
            segments.collapse_if_wider_than(self.width())
        sides = self.views, self.tools
        wraps = sum(side.minimumSize().width() for side in sides) + GAP > self.width()
        direction = QBoxLayout.Direction.TopToBottom if wraps else QBoxLayout.Direction.LeftToRight
        if direction != self._box.direction():
            self._box.setDirection(direction)
            for side in sides:
                self._box.setAlignment(
                    side, Qt.AlignmentFlag.AlignLeft if wraps else Qt.AlignmentFlag(0)
                )
