"""A figure as it will be exported, at whatever size there is room for."""

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.export.page import Page
from learnscope.engine.results.result import Plot
from learnscope.gui.export.figures import painted_image

_PAUSE_MS = 30
# Twice the dots keep thin lines as faint as they will be in print.
_OVERSAMPLING = 2


class Preview(QWidget):
    """Draws with the export's own code, once for a burst of changes."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._figure: tuple[Plot, Page] | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._draw)
        self.setAccessibleName(_("Preview"))
        self.setMinimumSize(200, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_figure(self, plot: Plot, page: Page) -> None:
        if (plot, page) != self._figure:
            self._figure = plot, page
            self._pause.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pause.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        area = self._fitted(QSizeF(self.image.size()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.image)
            painter.setPen(self.palette().mid().color())
            painter.drawRect(area)

    def _fitted(self, shape: QSizeF) -> QRectF:
        room = QRectF(self.rect()).adjusted(1, 1, -2, -2)
        area = QRectF(room.topLeft(), shape.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(room.center())
        return QRectF(area.toRect())

    def _draw(self) -> None:
        if self._figure:
            plot, page = self._figure
            size = self._fitted(QSizeF(page.width, page.height)).size()
            dots = size * max(self.devicePixelRatioF(), _OVERSAMPLING)
            self.image = painted_image(plot, page, dots.toSize())
            self.update()
