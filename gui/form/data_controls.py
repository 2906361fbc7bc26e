"""Controls that are filled from the user's data: its columns, a row of it, or a second file."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
    QWidgetAction,
)

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Attached, ControlState, Kind, RowValues
from learnscope.gui.form.choice_controls import ChoiceControl, ComboBox
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.form.text_controls import LineEdit
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import (
    ElidedLabel,
    column,
    delete_widget,
    elided,
    icon_button,
    plain_tooltip,
    row,
)

# Beyond these, a row is typed on one line, and a level is typed rather than picked.
_MAX_FIELDS, _MAX_LEVELS = 40, 200


class NameControl(ChoiceControl):
    """A choice among names from the user's data, which are never translated."""

    def title(self, text: str) -> str:
        return text


class NamesControl(Control):
    """A button that opens a list of check boxes. Each click applies at once."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._checked: list[str] = []
        self._state = ControlState()
        self.button, self.list = QPushButton(), QListWidget()
        self.button.setObjectName("picker")
        self.button.setFixedWidth(scaled(FIELD_WIDTH))
        self.list.setAccessibleName(_(kind.label))
        self.list.itemChanged.connect(self._toggle)
        default_button, clear_button = QPushButton(_("Default")), QPushButton(_("Clear"))
        default_button.clicked.connect(lambda: self.edited.emit(()))
        clear_button.clicked.connect(self._clear)
        page, self.menu = QWidget(), QMenu(self)
        self._buttons = row(default_button, clear_button)
        page.setLayout(column(self.list, self._buttons, gap=GAP // 2, margin=GAP // 2))
        action = QWidgetAction(self.menu)
        action.setDefaultWidget(page)
        self.menu.addAction(action)
        self.menu.aboutToShow.connect(self._fill)
        self.menu.aboutToHide.connect(lambda: self.show_value(self._value, self._state))
        self.button.setMenu(self.menu)
        self._value: Sequence[str] = ()
        self._lay_out(row(self._caption(self.button), self.button))

    def show_value(self, value: Sequence[str], state: ControlState) -> None:
        self._value, self._state = value, state
        self._checked = [
            name for name in value or state.automatic or () if name in (state.options or ())
        ]
        text = ", ".join(map(self._title, self._checked)) or _("none")
        room = scaled(FIELD_WIDTH - 4 * GAP)
        if elided(self.button, text, room) != text and len(self._checked) > 1:
            text = _("{count} of {total}").format(count=len(self._checked), total=len(self._names))
        text = elided(self.button, text, room).replace("&", "&&")
        # Qt ignores the padding of a button whose arrow is styled.
        self.button.setText(f"  {text}")
        if self.menu.isVisible():
            self._show_checks()

    @property
    def _names(self) -> list[str]:
        return list(self._state.options or ())

    def _title(self, name: str) -> str:
        title = (self._state.options or {})[name]
        return title if title == name else _(title)

    def _fill(self) -> None:
        self.list.clear()
        self.list.addItems([self._title(name) for name in self._names])
        self._show_checks()
        self.list.setFocus()

    def _show_checks(self) -> None:
        self.list.blockSignals(True)
        for place, name in enumerate(self._names[: self.list.count()]):
            item, checked = self.list.item(place), name in self._checked
            item.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)

    def _toggle(self, item: QListWidgetItem) -> None:
        clicked = self._names[self.list.row(item)]
        others = [name for name in self._checked if name != clicked]
        self._apply([*others, clicked] if item.checkState() == Qt.CheckState.Checked else others)

    def _clear(self) -> None:
        self._apply([])
        self._show_checks()

    def _apply(self, names: list[str]) -> None:
        self._checked = names
        # No names would mean the default ones, so an empty list waits for its first tick.
        if names or self._state.automatic is None:
            self.edited.emit(names)


class PredictorsControl(NamesControl):
    """Its list has a button that brings out the model's formula."""

    formula_requested = Signal()

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.formula_button = QPushButton(_("Formula…"))
        about = _("Interactions, transforms and splines, by clicks or in R’s notation.")
        self.formula_button.setToolTip(plain_tooltip(about))
        self.formula_button.clicked.connect(self.menu.close)
        self.formula_button.clicked.connect(self.formula_requested)
        self._buttons.addWidget(self.formula_button)
        self.setFocusProxy(self.button)


class RowControl(Control):
    """One field for each predictor. An empty one takes a typical value."""

    def __init__(self, kind: RowValues) -> None:
        super().__init__(kind)
        self.fields: list[LineEdit | ComboBox] = []
        self._parts: object = None
        self._texts: list[str] = []
        self._page = QWidget()
        self._holder = column(self._page)
        self._lay_out(self._holder)

    def show_value(self, value: Sequence[str], state: ControlState) -> None:
        if state.parts != self._parts:
            self._build(state.parts)
        on_one_line = len(state.parts) > _MAX_FIELDS
        self._texts = [*value, *[""] * len(state.parts)][: len(state.parts)]
        for field, text in zip(
            self.fields, [self.kind.text(value)] if on_one_line else self._texts, strict=True
        ):
            if isinstance(field, LineEdit):
                field.show_text(text)
            else:
                field.setCurrentIndex(max(field.findData(text), 0))

    def _build(self, parts: Sequence[tuple[str, Sequence[str] | None]]) -> None:
        self._parts, self.fields = parts, []
        delete_widget(self._page)
        self._page, lines = QWidget(), column(gap=GAP // 2)
        on_one_line = len(parts) > _MAX_FIELDS
        for place, (name, levels) in enumerate(
            [(_(self.kind.label), None)] if on_one_line else parts
        ):
            field = (
                self._picker(place, levels) if levels and len(levels) <= _MAX_LEVELS else LineEdit()
            )
            if isinstance(field, LineEdit):
                field.setPlaceholderText(_("typical"))
                field.entered.connect(
                    self.edited.emit if on_one_line else partial(self._set, place)
                )
            field.setAccessibleName(name)
            field.setFixedWidth(scaled(13 * GAP))
            self.fields.append(field)
            lines.addLayout(row(ElidedLabel(name), field))
        self._page.setLayout(lines)
        self._holder.addWidget(self._page)

    def _picker(self, place: int, levels: Sequence[str]) -> ComboBox:
        box = ComboBox()
        box.addItem(_("typical"), "")
        for level in levels:
            box.addItem(level, level)
        box.activated.connect(lambda index: self._set(place, box.itemData(index)))
        return box

    def _set(self, place: int, text: str) -> None:
        self._texts[place] = text
        self.edited.emit(list(self._texts))


class AttachedControl(Control):
    """Buttons that open and remove a test table."""

    def __init__(self, kind: Attached) -> None:
        super().__init__(kind)
        self.button = QPushButton()
        self.button.clicked.connect(lambda: self.command_requested.emit("open-test"))
        self.remove_button = icon_button("close", _("Remove"), lambda: self.edited.emit(None))
        buttons = QWidget()
        buttons.setFixedWidth(scaled(FIELD_WIDTH))
        buttons.setLayout(row(self.button, self.remove_button, gap=2))
        self._lay_out(row(self._caption(self.button), buttons))

    def show_value(self, value: Any, state: ControlState) -> None:
        text = (
            elided(self.button, value.title, scaled(FIELD_WIDTH - 6 * GAP)) if value else _("Open…")
        )
        self.button.setText(text.replace("&", "&&"))
        self.remove_button.setVisible(value is not None)
