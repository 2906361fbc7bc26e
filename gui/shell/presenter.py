"""Presenter mode: full screen, with type large enough for a projector."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from learnscope.gui.style.theme import Appearance

DESIGN_SIZE = 1280, 720
"""The size of window that the layout is designed for, in pixels."""

_MIN_SCALE = 1.25


class PresenterMode(QObject):
    """Scales the application until `DESIGN_SIZE` fills the screen, and restores it afterwards."""

    toggled = Signal()
    """The scale has changed, so the window must rebuild its widgets."""

    def __init__(self, window: QWidget, appearance: Appearance) -> None:
        super().__init__(window)
        self._window, self._appearance = window, appearance
        self._previous_state = window.windowState()
        self.is_active = False

    def toggle(self) -> None:
        if self.is_active:
            self._leave()
        else:
            self._enter()

    def toggle_full_screen(self) -> None:
        """Full screen alone, at the current scale."""
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def restore_window_state(self) -> None:
        self._window.setWindowState(self._previous_state)

    def _enter(self) -> None:
        screen, (width, height) = self._window.screen().size(), DESIGN_SIZE
        scale = min(screen.width() / width, screen.height() / height)
        self.is_active, self._previous_state = True, self._window.windowState()
        self._appearance.set_scale(max(scale, _MIN_SCALE))
        self._window.showFullScreen()
        self.toggled.emit()

    def _leave(self) -> None:
        self.is_active = False
        self._appearance.set_scale(1)
        # The large widgets go first, or their minimum size would keep the window large.
        self.toggled.emit()
        self.restore_window_state()
