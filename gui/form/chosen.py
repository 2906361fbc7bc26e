"""Controls that are picked from: lists of options and tick boxes."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QStyledItemDelegate

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import ControlState, Flag, Kind
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.style.theme import GAP, font, scaled
from learnscope.gui.style.widgets import label, row


class ComboBox(QComboBox):
    """Takes the width it is given, and opens a list as wide as its items."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(20)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default ignores the style sheet

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 3 * GAP)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the form must not change whichever setting passes under the pointer.
        event.ignore()


class ChoiceControl(Control):
    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._options: Mapping[str, str] = {}
        self.box = ComboBox()
        self.box.setFixedWidth(scaled(FIELD_WIDTH))
        self.box.activated.connect(lambda index: self.edited.emit(self.box.itemData(index)))
        self.remark = label(role="quiet")
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.remark.setFont(font(11))
        self._lay_out(row(self._caption(self.box), self.box), self.remark)

    def show_value(self, value: str, state: ControlState) -> None:
        if state.options is not None and state.options != self._options:
            self._options = state.options
            self.box.clear()
            for option, title in state.options.items():
                self.box.addItem(self.title(title), option)
        self.remark.setText(state.remark)
        self.remark.setVisible(bool(state.remark))
        is_automatic = state.automatic and (not value or value not in self._options)
        self.box.setCurrentIndex(self.box.findData(state.automatic if is_automatic else value))

    def title(self, text: str) -> str:
        return _(text)


class FlagControl(Control):
    def __init__(self, kind: Flag) -> None:
        super().__init__(kind)
        self.box = QCheckBox(_(kind.label))
        self._name(self.box)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))
        self._lay_out(self.box)

    def show_value(self, value: bool, state: ControlState) -> None:
        self.box.setChecked(value)
