"""One pyqtgraph item for each kind of mark. Items are made once and then updated in place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsPathItem

from learnscope.engine.core.arrays import Floats
from learnscope.engine.results.marks import (
    Band,
    Bars,
    Boxes,
    Ink,
    Line,
    Mark,
    Points,
    Regions,
    Rule,
    Squares,
)
from learnscope.engine.results.result import Axis
from learnscope.gui.plot.axes import to_view
from learnscope.gui.style.theme import Theme

_DASHES = {"solid": None, "dashed": (3.5, 2.5), "dotted": (1.0, 1.6)}
_CLASS_SHAPES = ("o", "t1", "s", "d", "t", "p", "star", "h")
_SHAPES = {"ring": "o", "diamond": "d", "cross": "+"}
_SHADES = 64
_MOST_THICKENED = 400


@dataclass(frozen=True)
class Paper:
    """What a mark is drawn on."""

    x: Axis
    y: Axis
    theme: Theme
    exporting: bool
    is_board: bool
    """Whether it has no axes, and is read rather than zoomed."""

    def place(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        return to_view(self.x, x), to_view(self.y, y)


class FillsPanel:
    """Qt asks an item for its bounds many times a frame, and pyqtgraph works them out each time."""

    viewRect: Callable[[], QRectF | None]
    prepareGeometryChange: Callable[[], None]

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def viewTransformChanged(self) -> None:
        # pyqtgraph's curve skips this, and so keeps the `viewRect` of the data shown before.
        pg.GraphicsItem.viewTransformChanged(self)


def _pen(colour: QColor, width: float, theme: Theme) -> QPen:
    result = QPen(colour, width * theme.pixel_ratio)
    result.setCosmetic(True)
    return result


def _is_hairline(mark: Line | Rule) -> bool:
    """Qt is a hundred times quicker with a hairline, which a bundle of curves cannot do without."""
    return isinstance(mark, Line) and mark.width <= 1 and len(mark.x) > _MOST_THICKENED


def pen(mark: Line | Rule, theme: Theme) -> QPen:
    width = mark.width if _is_hairline(mark) else theme.thickened(mark.width)
    result = _pen(theme.colour(mark.colour, mark.opacity), width, theme)
    result.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashes := _DASHES[mark.stroke]:
        result.setDashPattern(dashes)
    return result


def symbol(mark: Points, theme: Theme) -> tuple[str, float, QPen, QBrush]:
    """The shape, size, outline and fill. Classes differ in shape as well as in colour."""
    colour = theme.colour(mark.colour, mark.opacity)
    usual = "o" if isinstance(mark.colour, Ink) else _CLASS_SHAPES[mark.colour % len(_CLASS_SHAPES)]
    shape, size = _SHAPES.get(mark.shape, usual), mark.size * theme.scale
    if mark.shape == "ring":
        return shape, size, _pen(colour, 1.6 * theme.scale, theme), QBrush()
    outline = _pen(QColor(theme.card), 0.7, theme) if mark.size > 5 else pg.mkPen(None)
    return shape, size * (1.0 if shape in "os+" else 1.15), outline, QBrush(colour)


class _LineItem(FillsPanel, pg.PlotCurveItem):
    _nudges: tuple[QTransform, ...] = ()

    def show_mark(self, mark: Line, paper: Paper) -> None:
        stroke, ratio, self._nudges = pen(mark, paper.theme), paper.theme.pixel_ratio, ()
        if _is_hairline(mark):
            # On a dense screen a hairline gets its ink by being darker, or else drawn side by side.
            ink = mark.opacity * ratio
            stroke.setWidthF(mark.width)
            stroke.setColor(paper.theme.colour(mark.colour, min(ink, 1)))
            if ink >= 1.5:
                nudge = QTransform.fromTranslate
                self._nudges = nudge(1 - 1 / ratio, 0), nudge(0, 1 - 1 / ratio)
        # Qt takes far longer over one wide path than over its segments.
        piecewise = stroke.widthF() > 1 and mark.stroke == "solid" and not paper.exporting
        if piecewise:
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
        self.opts["segmentedLineMode"] = "on" if piecewise else "off"
        self.setData(*paper.place(mark.x, mark.y), pen=stroke, connect="finite", antialias=True)

    def paint(self, painter: QPainter, *options: object) -> None:
        to_page = painter.transform()
        super().paint(painter, *options)
        for nudge in self._nudges:
            painter.setTransform(to_page * nudge)
            super().paint(painter, *options)


class _PointsItem(FillsPanel, pg.ScatterPlotItem):
    data: Any
    _look: tuple[object, ...] = ()

    def show_mark(self, mark: Points, paper: Paper) -> None:
        x, y = paper.place(mark.x, mark.y)
        look = (mark.colour, mark.opacity, mark.size, mark.shape)
        if look == self._look and mark.scales is None and len(self.data):
            # setData would look up the symbol of every point again.
            if len(x) != len(self.data):
                self.data = self.data[:1].repeat(len(x))
            self.data["x"], self.data["y"] = x, y
            self.update()
            return
        self._look = look if mark.scales is None else ()
        shape, size, outline, fill = symbol(mark, paper.theme)
        # Whole sizes keep the number of different symbols small.
        most = paper.theme.scaled(36)
        sizes = size if mark.scales is None else np.rint(size * np.sqrt(mark.scales)).clip(2, most)
        self.setData(x, y, symbol=shape, size=sizes, pen=outline, brush=fill)


class _BandItem(QGraphicsPathItem):
    def show_mark(self, mark: Band, paper: Paper) -> None:
        x, y = np.concatenate([mark.x, mark.x[::-1]]), np.concatenate([mark.low, mark.high[::-1]])
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(paper.theme.colour(mark.colour, mark.opacity))
        self.setPath(pg.arrayToQPath(*paper.place(x, y)))


class _SquaresItem(FillsPanel, pg.GraphicsObject):
    def show_mark(self, mark: Squares, paper: Paper) -> None:
        self._sides = np.column_stack([*paper.place(mark.x, mark.y), to_view(paper.y, mark.end)])
        self._fill = paper.theme.colour(mark.colour, mark.opacity)
        self._edge = QPen(paper.theme.colour(mark.colour, 0.7), 1)
        self.update()

    def paint(self, painter: QPainter, *_unused: object) -> None:
        to_page = painter.transform()
        painter.resetTransform()
        painter.setPen(self._edge)
        painter.setBrush(self._fill)
        for x, y, end in self._sides.tolist():
            corner = to_page.map(QPointF(x, y))
            side = to_page.map(QPointF(x, end)).y() - corner.y()
            painter.drawRect(QRectF(corner, QSizeF(-side, side)).normalized())


class _BoxesItem(QGraphicsPathItem):
    def show_mark(self, mark: Boxes, paper: Paper) -> None:
        path, half = QPainterPath(), mark.width / 2
        for x, (low, q1, median, q3, high) in zip(*paper.place(mark.x, mark.hinges), strict=True):
            path.addRect(QRectF(x - half, q1, mark.width, q3 - q1))
            strokes = (x - half, median, x + half, median), (x, low, x, q1), (x, q3, x, high)
            for x1, y1, x2, y2 in strokes:
                path.moveTo(x1, y1)
                path.lineTo(x2, y2)
        colour = paper.theme.colour(mark.colour, mark.opacity)
        self.setPen(_pen(colour, paper.theme.thickened(1.2), paper.theme))
        self.setPath(path)


class _RegionsItem(FillsPanel, pg.GraphicsObject):
    def paint(self, painter: QPainter, *_unused: object) -> None:
        # Smoothing the image's outer edge would take Qt off its quick path.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(self._area, self._image)

    def show_mark(self, mark: Regions, paper: Paper) -> None:
        classes = len(mark.names)
        if mark.share is None:
            strengths, cells = np.array([0.2]), mark.winner
        else:
            # From an even split, which is blank, to a unanimous vote.
            strengths = np.linspace(0, 0.42, _SHADES)
            lead = (mark.share - 1 / classes) * ((_SHADES - 1) / (1 - 1 / max(classes, 2)))
            cells = mark.winner * np.uint16(_SHADES) + np.rint(lead).astype(np.uint16)
        card = np.array(QColor(paper.theme.card).getRgb())
        inks = np.array([paper.theme.colour(label).getRgb() for label in range(classes)])
        shades = card + (inks[:, None] - card) * strengths[:, None]
        red, green, blue, _alpha = shades.reshape(-1, 4).round().astype(np.uint32).T
        # Qt stretches an image of the screen's own format several times as fast as any other.
        self._pixels = (0xFF000000 | red << 16 | green << 8 | blue).take(cells)
        self._image = QImage(
            self._pixels.data, len(mark.x), len(mark.y), QImage.Format.Format_RGB32
        )
        width, height = mark.x[1] - mark.x[0], mark.y[1] - mark.y[0]
        left, bottom = mark.x[0] - width / 2, mark.y[0] - height / 2
        self._area = QRectF(left, bottom, width * len(mark.x), height * len(mark.y))
        self.update()


class _RuleItem(pg.InfiniteLine):
    def show_mark(self, mark: Rule, paper: Paper) -> None:
        self.setAngle(90 if mark.axis == "x" else 0)
        self.setPen(pen(mark, paper.theme))
        self.setValue(float(to_view(paper.x if mark.axis == "x" else paper.y, mark.at)))


class _BarsItem(FillsPanel, pg.GraphicsObject):
    def show_mark(self, mark: Bars, paper: Paper) -> None:
        x, y = paper.place(np.array([mark.left, mark.right]), np.array([mark.bottom, mark.top]))
        sides = np.column_stack([x.min(axis=0), y.min(axis=0), abs(x[1] - x[0]), abs(y[1] - y[0])])
        strengths = np.ones(len(sides)) if mark.strengths is None else mark.strengths
        alike: dict[float, list[QRectF]] = {}
        for bar, strength in zip(sides.tolist(), strengths.tolist(), strict=True):
            if bar[3]:
                alike.setdefault(strength, []).append(QRectF(*bar))
        self._bars = [
            (paper.theme.colour(mark.colour, strength * mark.opacity), bars)
            for strength, bars in alike.items()
        ]
        self._theme, self._outline = paper.theme, paper.theme.thickened(2) if mark.hollow else 0
        self.update()

    def paint(self, painter: QPainter, *_unused: object) -> None:
        # Smoothed edges would leave seams between bars that touch.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for colour, bars in self._bars:
            outline = _pen(colour, self._outline, self._theme)
            painter.setPen(outline if self._outline else Qt.PenStyle.NoPen)
            painter.setBrush(Qt.BrushStyle.NoBrush if self._outline else colour)
            painter.drawRects(bars)


ITEMS: dict[type[Mark], Any] = {
    Line: _LineItem,
    Points: _PointsItem,
    Band: _BandItem,
    Boxes: _BoxesItem,
    Regions: _RegionsItem,
    Rule: _RuleItem,
    Bars: _BarsItem,
    Squares: _SquaresItem,
}
