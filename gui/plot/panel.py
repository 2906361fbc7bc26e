"""One pair of axes and the marks between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsItem

from learnscope.engine.core.arrays import Floats
from learnscope.engine.results.marks import Equation, Label, Mark
from learnscope.engine.results.result import Press
from learnscope.gui.plot.axes import from_view
from learnscope.gui.plot.items import ITEMS, Paper
from learnscope.gui.plot.writing import Writing

Range = tuple[tuple[float, float], tuple[float, float]]
_REACH = 10


class Panel:
    def __init__(self, parent: QGraphicsItem) -> None:
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.setParentItem(parent)
        self.box.disableAutoRange()
        self.box.setZValue(1)
        self.title = ""
        self.marks: Sequence[Mark] = ()
        self._items: dict[tuple[type, str], tuple[Any, Any]] = {}
        self._paper: Paper | None = None

    def show_marks(self, marks: Sequence[Mark], paper: Paper) -> None:
        old, self._items, moved = self._items, {}, paper != self._paper
        layers: list[tuple[tuple[type, str], Any]] = [
            ((ITEMS[type(mark)], mark.key), mark) for mark in marks if type(mark) in ITEMS
        ]
        if written := [mark for mark in marks if isinstance(mark, Label | Equation)]:
            layers.append(((Writing, ""), written))
        for depth, (key, mark) in enumerate(layers):
            shown, item = old.pop(key, (None, None))
            if item is None:
                item = key[0]()
                self.box.addItem(item, ignoreBounds=True)
            if mark != shown or moved:
                item.show_mark(mark, paper)
            if item.zValue() != depth:
                item.setZValue(depth)
            self._items[key] = (mark, item)
        for _mark, item in old.values():
            self.box.removeItem(item)
        if moved:
            self.box.invertX(paper.x.flipped)
            self.box.invertY(paper.y.flipped)
        self.marks, self._paper = marks, paper

    def allow_zoom(self, zooms: bool) -> None:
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

    def in_sight(self, x: Floats, y: Floats) -> NDArray[np.complex128]:
        """Those of these places that can be seen, as x + iy in drawing coordinates."""
        assert self._paper is not None
        (x, y), ((left, right), (bottom, top)) = self._paper.place(x, y), self.range
        seen = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
        return x[seen] + 1j * y[seen]

    def press_at(self, position: QPointF) -> Press:
        """A position in the scene as data, with the reach of a fingertip around it."""
        assert self._paper is not None
        here = self.box.mapSceneToView(position)
        near = self.box.mapSceneToView(position + QPointF(_REACH, _REACH) * self._paper.theme.scale)
        x, y = from_view(self._paper.x, here.x()), from_view(self._paper.y, here.y())
        reach_x = abs(from_view(self._paper.x, near.x()) - x)
        return Press(x, y, reach_x, abs(from_view(self._paper.y, near.y()) - y))

    def remove(self) -> None:
        self.box.scene().removeItem(self.box)
