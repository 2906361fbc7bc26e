"""One pair of axes and the marks between them."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QGraphicsItem

from engine.marks import Mark
from engine.results import Press
from gui.plot.axes import AxisItem, from_view
from gui.plot.items import ITEMS, Paper
from gui.theme import Theme

Range = tuple[tuple[float, float], tuple[float, float]]
_REACH = 10


class Panel:
    def __init__(self, parent: QGraphicsItem, theme: Theme) -> None:
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.setParentItem(parent)
        self.box.disableAutoRange()
        self.box.setZValue(1)
        self.left, self.bottom = AxisItem("left", theme), AxisItem("bottom", theme)
        for axis in (self.left, self.bottom):
            axis.setParentItem(parent)
            axis.linkToView(self.box)
        self.title = ""
        self.marks: Sequence[Mark] = ()
        self._items: dict[tuple[type[Mark], str], tuple[Mark | None, Any]] = {}
        self._paper: Paper | None = None

    def show_marks(self, marks: Sequence[Mark], paper: Paper) -> None:
        old, self._items, moved = self._items, {}, paper != self._paper
        for depth, mark in enumerate(marks):
            key = (type(mark), mark.key)
            shown, item = old.pop(key, (None, None))
            if item is None:
                item = ITEMS[type(mark)]()
                self.box.addItem(item, ignoreBounds=True)
            if mark is not shown or moved:
                item.show_mark(mark, paper)
            item.setZValue(depth)
            self._items[key] = (mark, item)
        for _mark, item in old.values():
            self.box.removeItem(item)
        if moved:
            self.box.invertX(paper.x.flipped)
            self.box.invertY(paper.y.flipped)
        self.marks, self._paper = marks, paper

    def show_axes(self, shown: bool, zooms: bool) -> None:
        self.left.setVisible(shown)
        self.bottom.setVisible(shown)
        if self.box.mouseEnabled() != [zooms, zooms]:
            self.box.setMouseEnabled(zooms, zooms)

    @property
    def range(self) -> Range:
        x, y = self.box.viewRange()
        return (x[0], x[1]), (y[0], y[1])

    def look_at(self, wanted: Range, home: Range) -> None:
        if wanted != self.range:
            (left, right), (bottom, top) = home
            width, height = right - left, top - bottom
            self.box.setLimits(
                minXRange=width / 1e5,
                maxXRange=width * 50,
                minYRange=height / 1e5,
                maxYRange=height * 50,
            )
            self.box.setRange(xRange=wanted[0], yRange=wanted[1], padding=0)

    def place(self, area: QRectF, left_margin: float, bottom_margin: float) -> None:
        if area != self.box.geometry() or left_margin != self.left.width():
            self.box.setGeometry(area)
            self.left.setWidth(left_margin)
            self.left.setGeometry(area.left() - left_margin, area.top(), left_margin, area.height())
            self.bottom.setHeight(bottom_margin)
            self.bottom.setGeometry(area.left(), area.bottom(), area.width(), bottom_margin)

    def press_at(self, position: QPointF) -> Press:
        """A position in the scene as data, with the reach of a fingertip around it."""
        assert self._paper is not None
        here = self.box.mapSceneToView(position)
        near = self.box.mapSceneToView(position + QPointF(_REACH, _REACH))
        x, y = from_view(self._paper.x, here.x()), from_view(self._paper.y, here.y())
        reach_x = abs(from_view(self._paper.x, near.x()) - x)
        return Press(x, y, reach_x, abs(from_view(self._paper.y, near.y()) - y))

    def remove(self) -> None:
        for axis in (self.left, self.bottom):
            axis.unlinkFromView()
        for item in (self.left, self.bottom, self.box):
            item.scene().removeItem(item)
