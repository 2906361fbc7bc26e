"""Drawing a figure inside someone else's Python program, which may or may not use Qt itself."""

import gc
import sys
import threading
from contextlib import suppress

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.page import Page
from learnscope.engine.results.result import Plot
from learnscope.gui.style.start import start_qt


def embedded_figure(plot: Plot, suffix: str, page: Page) -> bytes:
    """The figure's file. No Qt object but the application outlives the call."""
    _start_qt()

    from learnscope.gui.export.figures import figure_bytes

    try:
        return figure_bytes(plot, suffix, page)
    finally:
        destroy_closed_widgets()


def destroy_closed_widgets() -> None:
    """With no event loop they would go at exit, or on a worker's thread, and either can crash."""
    from PySide6.QtCore import QCoreApplication, QEvent

    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


def _start_qt() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise InputError(_("Figures can be drawn only on the main thread."))
    if core := sys.modules.get("PySide6.QtCore"):
        running = core.QCoreApplication.instance()
        if running and not running.inherits("QApplication"):
            raise InputError(_("Figures need a QApplication, and another kind is running."))
    # The program's own windows would share this application, so it takes a display if it can.
    with suppress(InputError):
        start_qt(with_display=True)
    start_qt(with_display=False)
