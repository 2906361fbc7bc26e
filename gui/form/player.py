"""A player that steps through a run, at a pace that a class can follow."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import ControlState, Playhead
from learnscope.gui.form.control import Control
from learnscope.gui.form.text_controls import Slider
from learnscope.gui.style.theme import GAP, icon, scaled
from learnscope.gui.style.widgets import row


class Player(Control):
    """The value is the number of steps shown, and 0 shows them all."""

    def __init__(self, kind: Playhead) -> None:
        super().__init__(kind)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._shown, self._last = 0, 1
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        self.next_button = QPushButton(_(kind.next_label))
        self.next_button.clicked.connect(self._next)
        self.play_button = QPushButton(icon("play"), _("Play"))
        self.play_button.setCheckable(True)
        self.play_button.toggled.connect(self._play)
        self.all_button = QPushButton(_("All"))
        self.all_button.clicked.connect(lambda: self._jump(0))
        self.slider = Slider(replace(kind, slider=(1, kind.high), log=True))
        self.slider.setMinimumWidth(scaled(5 * GAP))
        self.slider.setMaximumWidth(scaled(18 * GAP))
        self._set_accessible_name(self.slider)
        self.slider.moved.connect(self._jump)
        self.slider.stepped.connect(lambda by: self._jump(max((self._shown or self._last) + by, 1)))
        self.slider.gesture_changed.connect(self.gesture_changed)
        self._lay_out(
            row(self.next_button, self.play_button, self.slider, self.all_button, gap=GAP - 2)
        )

    def show_value(self, value: int, state: ControlState) -> None:
        self._last = int(state.span[1]) if state.span else 1
        self._shown = min(value, self._last)
        self.slider.show_value(self._shown or self._last, state.span)
        self.all_button.setEnabled(value > 0)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def pause(self) -> None:
        self.play_button.setChecked(False)

    def _jump(self, step: float) -> None:
        self.pause()
        self.edited.emit(min(step, self._last))

    def _next(self) -> None:
        self._jump(self._shown % self._last + 1)

    def _play(self, playing: bool) -> None:
        self.play_button.setIcon(icon("pause" if playing else "play"))
        self.play_button.setText(_("Pause") if playing else _("Play"))
        self._timer.stop()
        self.gesture_changed.emit(playing)
        if playing:
            self._shown %= self._last
            self._advance()

    def _advance(self) -> None:
        """One step at a time at first, then faster as single steps matter less."""
        step = min(self._shown + 1 + self._shown // 30, self._last)
        self.edited.emit(step)
        if step == self._last:
            self.pause()
        else:
            self._timer.start(max(60, 500 // (1 + step // 3)))
