"""A paint device that passes drawing on to another painter, in a form that every format keeps.

pyqtgraph strokes with cosmetic pens in data coordinates. Those become hairlines in a large PNG
and blobs in an SVG, so this maps each shape to the page and strokes it with a plain pen.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTextItem,
)

DPI = 96
"""Figures are laid out in pixels of this size, whatever their final resolution."""


def set_resolution(image: QImage, dpi: int) -> None:
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))


class ForwardingPaintDevice(QPaintDevice):
    """A device of `size` pixels at `DPI`. What is painted on it is painted by `target`."""

    def __init__(self, target: QPainter, size: QSize) -> None:
        super().__init__()
        self._engine = _ForwardingEngine(target)
        self._metrics = QImage(size, QImage.Format.Format_Mono)
        set_resolution(self._metrics, DPI)

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._metrics.metric(metric)


class _ForwardingEngine(QPaintEngine):
    def __init__(self, target: QPainter) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target = target

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: Any) -> None:
        """Each drawing call reads the state from the painter instead."""

    def drawPath(self, path: QPainterPath, filled: bool = True) -> None:
        source = self.painter()
        pen, transform = QPen(source.pen()), source.combinedTransform()
        scale = 1.0 if pen.isCosmetic() else abs(transform.determinant()) ** 0.5
        pen.setWidthF((pen.widthF() or 1.0) * scale)
        pen.setCosmetic(False)
        with self._clipped() as target:
            target.setPen(pen)
            target.setBrush(source.brush() if filled else Qt.BrushStyle.NoBrush)
            if pen.color().alphaF() < 1 and target.brush().style() == Qt.BrushStyle.NoBrush:
                # Stroked apart, faint lines add up where they cross, as they do on screen.
                for subpath in path.toSubpathPolygons(transform):
                    target.drawPolyline(subpath)
            else:
                target.drawPath(transform.map(path))

    def drawPolygon(self, points: Any, mode: QPaintEngine.PolygonDrawMode) -> None:
        path, closed = QPainterPath(), mode != QPaintEngine.PolygonDrawMode.PolylineMode
        path.addPolygon(QPolygonF(points))
        if closed:
            path.closeSubpath()
        self.drawPath(path, closed)

    def drawTextItem(self, position: Any, text: QTextItem) -> None:
        with self._clipped() as target:
            target.setTransform(self.painter().combinedTransform(), combine=True)
            target.setPen(self.painter().pen().color())
            target.setFont(text.font())
            target.drawText(position, text.text())

    def drawImage(self, area: Any, image: QImage, part: Any, *flags: Any) -> None:
        with self._clipped() as target:
            target.setTransform(self.painter().combinedTransform(), combine=True)
            target.drawImage(area, image, part)

    def drawPixmap(self, area: Any, pixmap: Any, part: Any) -> None:
        self.drawImage(area, pixmap.toImage(), part)

    @contextmanager
    def _clipped(self) -> Iterator[QPainter]:
        source, target = self.painter(), self._target
        target.save()
        if source.hasClipping():
            # clipPath() would round to whole units of the data.
            target.setClipRect(source.combinedTransform().mapRect(source.clipBoundingRect()))
        yield target
        target.restore()
