"""The dialog that asks for an export's size and formats."""

from collections.abc import Collection

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QRadioButton,
    QWidget,
)

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.page import FIGURE_FORMATS, TABLE_FORMATS, Page
from learnscope.engine.settings.fields import ControlState
from learnscope.gui.form.form import control_for, resolve_state
from learnscope.gui.style.theme import GAP
from learnscope.gui.style.widgets import column, label

_KEYS = ("size", "width", "height", "dpi", "background")


class PageDialog(QDialog):
    """Asks for a page and for one figure format, or for several formats of any kind."""

    def __init__(
        self, parent: QWidget, page: Page, formats: Collection[str], several: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Export the whole tab") if several else _("Export the figure"))
        self.setMinimumWidth(44 * GAP)
        self.page = page
        self._problems: dict[str, str] = {}
        self.format_buttons, grid = {}, QGridLayout()
        groups = [FIGURE_FORMATS, TABLE_FORMATS] if several else [FIGURE_FORMATS]
        button_kind = QCheckBox if several else QRadioButton
        for line, group in enumerate(groups):
            for place, (suffix, title) in enumerate(group.items()):
                button = self.format_buttons[suffix] = button_kind(title)
                button.setChecked(suffix in formats)
                button.toggled.connect(self._refresh)
                grid.addWidget(button, line, place)
        self.controls = {
            key: control_for(kind) for key, kind in page.kinds().items() if key in _KEYS
        }
        for key, control in self.controls.items():
            control.edited.connect(lambda raw, key=key: self._edit(key, raw))
        self._size = label(role="quiet", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export_button = buttons.addButton(_("Export…"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(
            column(grid, *self.controls.values(), self._size, None, buttons, margin=2 * GAP)
        )
        self._refresh()

    @property
    def formats(self) -> list[str]:
        return [suffix for suffix, button in self.format_buttons.items() if button.isChecked()]

    def _edit(self, key: str, raw: object) -> None:
        try:
            self.page = self.page.changed({key: raw})
            self._problems.pop(key, None)
        except InputError as error:
            self._problems[key] = error.message
        self._refresh()

    def _refresh(self) -> None:
        problems, size = dict(self._problems), ""
        try:
            if "png" in self.formats:
                size = _("A PNG will have {:,} × {:,} pixels.").format(*self.page.pixels())
        except InputError as error:
            problems[error.field] = error.message
        self._size.setText(size)
        for key, kind, value in self.page.walk():
            if key not in _KEYS:
                continue
            self.controls[key].show_problem(problems.get(key, ""))
            if key not in self._problems:
                self.controls[key].show_value(value, resolve_state(kind, ControlState()))
        self.export_button.setEnabled(bool(self.formats) and not problems)
