"""One of a tab's sliders, on a single line, for when the rest of its controls are folded away."""

from typing import Any

from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Number, Place
from learnscope.gui.form.choice_controls import ComboBox
from learnscope.gui.form.text_controls import NumberControl
from learnscope.gui.shell.tab import StudyTab
from learnscope.gui.style.theme import scaled
from learnscope.gui.style.widgets import delete_widget, row

_PICKER_WIDTH = 120
_ORDER = [Place.MODEL, Place.MEASURES, *Place]
"""A model's complexity or a threshold comes before the settings of the data."""


class _InlineControl(NumberControl):
    """The slider stands where the caption would."""

    def __init__(self, kind: Number) -> None:
        super().__init__(kind)
        assert self.slider
        self._line.insertWidget(0, self.slider, 1)

    def _caption(self, field: QWidget) -> QLabel:
        caption = super()._caption(field)
        caption.hide()
        return caption


class QuickSlider(QWidget):
    """A picker of the sidebar's sliders, and the picked one.

    It starts on the first, and moves to any that is changed alone, as by a lesson or in a plot.
    """

    def __init__(self, tab: StudyTab) -> None:
        super().__init__()
        self._tab = tab
        self._kinds: dict[str, Number] = {}
        self._values: dict[str, Any] = {}
        self._key = ""
        self.control: NumberControl | None = None
        self.picker = ComboBox()
        self.picker.setAccessibleName(_("Slider"))
        self.picker.setFixedWidth(scaled(_PICKER_WIDTH))
        self.picker.activated.connect(lambda index: self._show(self.picker.itemData(index)))
        self._line = row(self.picker)
        self.setLayout(self._line)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        tab.form_refreshed.connect(self._follow_form)
        self._follow_form()

    def step(self, direction: int) -> None:
        """Move the slider as an arrow key does."""
        if self.control and self.control.slider and self.control.slider.isEnabled():
            self.control.slider.stepped.emit(direction)

    def _follow_form(self) -> None:
        form = self._tab.form
        controls = {
            key: control
            for key, control in form.controls.items()
            if isinstance(control, NumberControl)
            and control.slider
            and form.sidebar.isAncestorOf(control)
        }
        keys = sorted(controls, key=lambda key: _ORDER.index(controls[key].kind.place))
        kinds = {key: kind for key in keys if isinstance(kind := controls[key].kind, Number)}
        values = {key: each.showing[0] for key, each in controls.items() if each.showing}
        moved = [key for key, value in values.items() if self._values.get(key, value) != value]
        is_held = bool(self.control and self.control.slider and self.control.slider.isSliderDown())
        key = moved[0] if len(moved) == 1 and not is_held else self._key
        if kinds != self._kinds:
            self.picker.clear()
            for each, kind in kinds.items():
                self.picker.addItem(_(kind.label), each)
            # Another model brings its own complexity, which is what a class came to watch.
            if keys and keys[0] not in self._kinds:
                key = keys[0]
        self._kinds, self._values = kinds, values
        self._show(key if key in kinds else next(iter(kinds), ""))

    def _show(self, key: str) -> None:
        kind = self._kinds.get(key)
        if self.control and (key, kind) != (self._key, self.control.kind):
            delete_widget(self.control)
            self.control = None
        self._key = key
        self.picker.setVisible(kind is not None)
        self.picker.setCurrentIndex(self.picker.findData(key))
        if kind is None:
            return
        if self.control is None:
            self.control = _InlineControl(kind)
            self.control.edited.connect(lambda raw: self._tab.edit({key: raw}))
            self.control.gesture_changed.connect(self._tab.form.gesture_changed)
            self._line.addWidget(self.control, 1)
        if showing := self._tab.form.controls[key].showing:
            self.control.show_value(*showing)
