"""The controls that pick models. They offer the kept ones too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QLayout, QListWidgetItem, QWidget

from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.models.entries import ModelEntry, ModelList
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.choice_controls import ChoiceControl
from learnscope.gui.form.data_controls import NamesControl
from learnscope.gui.style.theme import GAP, font, scaled
from learnscope.gui.style.widgets import plain_tooltip, row, small_button

_LONGEST_LINE = 60
_MOST_LINES = 16


class ModelControl(ChoiceControl):
    """A choice of model, led by the kept models that suit. Picking one takes all its settings."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._listed: object = None

    def _list(self, state: ControlState) -> None:
        if self._listed == (state.options, state.kept):
            return
        self._listed, self._options = (state.options, state.kept), {}
        super()._list(state)
        if not state.kept:
            return
        items = self.box.model()
        assert isinstance(items, QStandardItemModel)
        items.insertRow(0, _heading(_("All models")))
        for entry in reversed(state.kept):
            self.box.insertItem(0, shortened(entry.name, _LONGEST_LINE), entry.name)
            items.item(0).setToolTip(_about(entry))
        items.insertRow(0, _heading(_("Kept models")))


class MainModelControl(ModelControl):
    """The tab's own model, with the button that keeps it. Another lists the kept ones, if any."""

    keep_requested = Signal()
    list_requested = Signal(QWidget)

    def _lay_out(self, *parts: QWidget | QLayout) -> None:
        self.keep_button, self.kept_button = small_button(_("Keep")), small_button()
        about = _("Keep this model with its settings, to compare it, vote with it or return to it.")
        self.keep_button.setToolTip(plain_tooltip(about))
        self.keep_button.clicked.connect(self.keep_requested)
        self.kept_button.setToolTip(plain_tooltip(_("Rename, update or remove kept models.")))
        self.kept_button.clicked.connect(lambda: self.list_requested.emit(self.kept_button))
        self.kept_button.hide()
        self._count = 0
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        line = row(self.keep_button, self.kept_button, None, self.remark, gap=GAP // 2)
        super()._lay_out(parts[0], line)

    def show_count(self, count: int) -> None:
        if count != self._count:
            self._count = count
            self.kept_button.setText(_("{count} kept…").format(count=count))
            self.kept_button.setVisible(count > 0)


class ModelListControl(NamesControl):
    """Check boxes for the kept models, then for any other entries and the plain models.

    An entry that does not suit the response is not shown, and stays in the list.
    """

    kind: ModelList

    def __init__(self, kind: ModelList) -> None:
        super().__init__(kind)
        self._entries: dict[str, ModelEntry] = {}
        self._listed: tuple[ModelEntry, ...] = ()
        self._left_out: tuple[ModelEntry, ...] = ()
        self._shown: object = None

    def show_value(self, value: Sequence[Any], state: ControlState) -> None:
        # When its menu closes, the base class hands back what it was given below.
        if state is not self._shown:
            self._listed = self.kind.parse(value)
            automatic = self.kind.parse(state.automatic)
            plain = self.kind.parse([k for k in state.options or () if k in self.kind.options])
            suited = [each for each in self._listed if each not in state.left_out]
            entries = sorted([*state.kept, *suited, *automatic, *plain], key=lambda e: not e.name)
            # The lines of an open menu must not move under the pointer.
            held = self._entries if self.menu.isVisible() else {}
            self._entries = held | {each.text(): each for each in entries}
            options = {text: each.label for text, each in self._entries.items()}
            value = self.kind.json(tuple(suited))
            self._shown = state = replace(
                state, options=options, automatic=self.kind.json(automatic)
            )
            self._left_out = state.left_out
        super().show_value(value, state)

    def _title(self, name: str) -> str:
        return self._entries[name].label

    def _fill(self) -> None:
        super()._fill()
        for place, entry in enumerate(self._entries.values()):
            _describe(self.list.item(place), entry, self.list)
        lines = min(self.list.count(), _MOST_LINES)
        width = self.list.sizeHintForColumn(0) + scaled(3 * GAP)
        self.list.setFixedSize(max(width, scaled(220)), lines * self.list.sizeHintForRow(0) + 4)
        if page := self.list.parentWidget():
            page.adjustSize()

    def _apply(self, names: list[str]) -> None:
        self._checked = names
        if names:
            ticked = [self._entries[name] for name in names]
            staying = [each for each in self._listed if each in ticked or each in self._left_out]
            self.edited.emit([*staying, *(each for each in ticked if each not in staying)])


def _describe(item: QListWidgetItem, entry: ModelEntry, owner: QWidget) -> None:
    """Kept models stand out in bold, since one may bear the name of its kind."""
    owner.blockSignals(True)
    item.setText(shortened(entry.label, _LONGEST_LINE))
    item.setToolTip(_about(entry))
    bold = item.font()
    bold.setBold(bool(entry.name))
    item.setFont(bold)
    owner.blockSignals(False)


def _about(entry: ModelEntry) -> str:
    return plain_tooltip("\n".join(dict.fromkeys([entry.title, entry.unnamed.text()])))


def _heading(text: str) -> QStandardItem:
    item = QStandardItem(text)
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    item.setFont(font(11))
    return item
