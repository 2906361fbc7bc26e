"""Controls with fixed options: combo boxes and check boxes."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QFont,
    QHelpEvent,
    QPaintEvent,
    QStandardItem,
    QStandardItemModel,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
)

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import ControlState, Flag, Kind
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.style.theme import GAP, font, scaled
from learnscope.gui.style.widgets import elided, label, plain_tooltip, row


class ComboBox(QComboBox):
    """Elides text that does not fit, with all of it as a tooltip. Its list is as wide as needed."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(24)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default ignores the style sheet

    def add_heading(self, text: str) -> None:
        """A row that names those after it. It cannot be picked, and the arrow keys pass it."""
        heading, bold, model = QStandardItem(text), QFont(), self.model()
        bold.setBold(True)
        heading.setFont(bold)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        assert isinstance(model, QStandardItemModel)
        model.appendRow(heading)

    def displayed_text(self) -> str:
        """The current text or the placeholder, elided to the width beside the arrow."""
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox,
            self._style_option(),
            QStyle.SubControl.SC_ComboBoxEditField,
            self,
        )
        return elided(self, self._full_text(), field.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        option = self._style_option()
        option.currentText = self.displayed_text()
        painter = QStylePainter(self)
        with painter:
            painter.setPen(self.palette().text().color())
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ToolTip
            and isinstance(event, QHelpEvent)
            and not self.isEditable()
            and self.displayed_text() != self._full_text()
        ):
            # The setting's help follows, since this tooltip takes the place of its control's.
            text = f"{self._full_text()}\n\n{self.accessibleDescription()}".strip()
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 3 * GAP)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the form must not change whichever setting passes under the pointer.
        event.ignore()

    def _full_text(self) -> str:
        return self.currentText() if self.currentIndex() >= 0 else self.placeholderText()

    def _style_option(self) -> QStyleOptionComboBox:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        return option


class ChoiceControl(Control):
    """A combo box, with the state's remark under it."""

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
        self._list(state)
        self.remark.setText(state.remark)
        self.remark.setVisible(bool(state.remark))
        is_automatic = state.automatic and (not value or value not in self._options)
        self.box.setCurrentIndex(self.box.findData(state.automatic if is_automatic else value))

    def title(self, text: str) -> str:
        return _(text)

    def _list(self, state: ControlState) -> None:
        if state.options is not None and state.options != self._options:
            self._options = state.options
            self.box.clear()
            for option, title in state.options.items():
                self.box.addItem(self.title(title), option)


class FlagControl(Control):
    """A check box."""

    def __init__(self, kind: Flag) -> None:
        super().__init__(kind)
        self.box = QCheckBox(_(kind.label))
        self._set_accessible_name(self.box)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))
        self._lay_out(self.box)

    def show_value(self, value: bool, state: ControlState) -> None:
        self.box.setChecked(value)
