"""The control for a grid to search: a line for each of the model's settings."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import ControlState, GridText
from learnscope.gui.form.control import Control
from learnscope.gui.form.text_controls import LineEdit
from learnscope.gui.style.theme import font, scaled
from learnscope.gui.style.widgets import column, delete_widget, label, plain_tooltip, row

_ENTRY_WIDTH = 132


class _SettingLine(QWidget):
    """A check box for whether the setting is searched, and a field for its values."""

    def __init__(self, key: str, title: str) -> None:
        super().__init__()
        self.box, self.entry = QCheckBox(title), LineEdit()
        self.box.setToolTip(plain_tooltip(key))
        self.entry.setFixedWidth(scaled(_ENTRY_WIDTH))
        self.entry.setAccessibleName(_("Values of {setting}").format(setting=title))
        self.setLayout(row(self.box, self.entry, gap=2))

    def show_values(self, values: str, suggested: str) -> None:
        self.box.setChecked(bool(values))
        self.entry.show_text(values)
        self.entry.setPlaceholderText(suggested)
        self.entry.setToolTip(plain_tooltip(values or suggested))


class GridControl(Control):
    """Ticking a setting adds it to the grid with suggested values, which can be typed over."""

    def __init__(self, kind: GridText) -> None:
        super().__init__(kind)
        self.lines: dict[str, _SettingLine] = {}
        self._values: dict[str, str] = {}
        self._titles: dict[str, str] = {}
        self._layout = column(gap=2)
        hint = label(_("Such as 1,5,15 or 1..30 or 5..50:5"), "quiet", wrap=True)
        hint.setFont(font(11))
        self._lay_out(label(_(kind.label)), self._layout, hint)

    def show_value(self, value: str, state: ControlState) -> None:
        if (titles := dict(state.options or {})) != self._titles:
            self._titles = titles
            for line in self.lines.values():
                delete_widget(line)
            self.lines = {key: self._new_line(key, _(title)) for key, title in titles.items()}
        suggested = {key: texts[0] for key, texts in state.parts if texts}
        parts = GridText.parts(value or state.automatic or "")
        named = ((GridText.key_for(name, titles), values) for name, values in parts)
        self._values = {key: values or suggested[key] for key, values in named if key}
        for key, line in self.lines.items():
            line.show_values(self._values.get(key, ""), suggested[key])

    def _new_line(self, key: str, title: str) -> _SettingLine:
        line = _SettingLine(key, title)
        line.box.clicked.connect(lambda: self._toggle(key))
        line.entry.entered.connect(partial(self._set_values, key))
        self._layout.addWidget(line)
        return line

    def _toggle(self, key: str) -> None:
        entry, is_on = self.lines[key].entry, self.lines[key].box.isChecked()
        entry.setText(entry.placeholderText() if is_on else "")
        self._set_values(key, entry.text())

    def _set_values(self, key: str, values: str) -> None:
        self._values[key] = values.strip()
        self.edited.emit(GridText.joined({k: text for k, text in self._values.items() if text}))
