"""The controls of the export dialog, which show as soon as something is typed."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox

from learnscope.engine.core.i18n import _
from learnscope.engine.export.edits import has_range, is_among, series_of
from learnscope.engine.project.page import LONGEST_TEXT, Page
from learnscope.engine.results.dates import date_cells
from learnscope.engine.results.result import Axis, Plot
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.choice_controls import ChoiceControl
from learnscope.gui.form.control import FIELD_WIDTH, Control
from learnscope.gui.form.form import control_for
from learnscope.gui.form.text_controls import EntryControl, LineEdit
from learnscope.gui.style.theme import scaled
from learnscope.gui.style.widgets import elided, label, row

_SHARED = ("size", "width", "height", "dpi", "font", "font_size", "colours", "background", "legend")
_TYPING_PAUSE_MS = 200
_MOST_SERIES = 100


def shared_controls() -> dict[str, Control]:
    """For the size and the look, by key."""
    kinds = Page.kinds()
    return {key: (_FontControl if key == "font" else control_for)(kinds[key]) for key in _SHARED}


def own_controls(plot: Plot) -> dict[str, Control]:
    """For whatever of its words, ranges and series this plot has, by key."""
    kinds, words = Page.kinds(), {"title": plot.title, "caption": plot.caption}
    axes = {"x": plot.x, "y": plot.y}
    words |= {f"{name}_label": a.label for name, a in axes.items() if plot.has_axes or a.label}
    controls: dict[str, Control] = {k: _WordingControl(kinds[k], own) for k, own in words.items()}
    for name, axis in axes.items():
        if has_range(plot, name):
            for key, end in {f"{name}_min": axis.low, f"{name}_max": axis.high}.items():
                controls[key] = _EndControl(kinds[key], axis, end)
    if series := series_of(plot):
        controls["hide"] = _SeriesControl(kinds["hide"], series[:_MOST_SERIES])
    return controls


class _WordingControl(Control):
    """Starts with the figure's own words, to change or to delete."""

    def __init__(self, kind: Kind, own: str) -> None:
        super().__init__(kind)
        self._own, self.entry = own, LineEdit()
        self.entry.setMaxLength(max(LONGEST_TEXT, len(own)))
        self.entry.setFixedWidth(scaled(FIELD_WIDTH + 44))
        self.entry.setPlaceholderText(_("none"))
        self.entry.entered.connect(lambda text: self.edited.emit(None if text == own else text))
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(self._show_typed)
        self.entry.textEdited.connect(lambda: pause.start())
        self._lay_out(row(self._caption(self.entry), self.entry))

    def show_value(self, value: str | None, state: ControlState) -> None:
        self.entry.show_text(self._own if value is None else value)

    def _show_typed(self) -> None:
        """The field stays modified, so that its text and cursor are left alone."""
        if self.entry.isModified():
            self.entry.entered.emit(self.entry.text())


class _EndControl(EntryControl):
    """One end of an axis. While it is empty, it shows the plot's own."""

    def __init__(self, kind: Kind, axis: Axis, own: float) -> None:
        super().__init__(kind)
        self._is_date = axis.is_date
        self.entry.setFixedWidth(scaled(FIELD_WIDTH + 44))
        self.entry.setPlaceholderText(self._text(round(own)) if axis.is_date else f"{own:.4g}")

    def show_value(self, value: float | None, state: ControlState) -> None:
        self.entry.show_text(self._text(value))

    def _text(self, value: float | None) -> str:
        if self._is_date and value is not None:
            return str(date_cells([value])[0])
        return self.kind.text(value)


class _FontControl(ChoiceControl):
    """The installed fonts, and the chosen one even where it is missing."""

    def show_value(self, value: str, state: ControlState) -> None:
        families = [f for f in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(f)]
        options = {"": _("As on screen")} | {name: name for name in [*families, value] if name}
        super().show_value(value, ControlState(options=options))

    def title(self, text: str) -> str:
        return text


class _SeriesControl(Control):
    """A check box for each entry of the legend. Its value is those that are not ticked."""

    def __init__(self, kind: Kind, series: list[str]) -> None:
        super().__init__(kind)
        self.boxes = {name: QCheckBox() for name in series}
        for name, box in self.boxes.items():
            box.setText(elided(box, name, scaled(240)).replace("&", "&&"))
            box.setAccessibleName(name)
            box.clicked.connect(self._emit)
        self._lay_out(label(_(kind.label)), *self.boxes.values())

    def show_value(self, value: Any, state: ControlState) -> None:
        for name, box in self.boxes.items():
            box.setChecked(not is_among(name, value))

    def _emit(self) -> None:
        self.edited.emit([name for name, box in self.boxes.items() if not box.isChecked()])
