"""All the labels and formulas of a panel as one item, which makes them fit where room is short."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QTransform

from learnscope.engine.core.arrays import Floats
from learnscope.engine.results.marks import Equation, Label
from learnscope.gui.plot.items import FillsPanel, Paper
from learnscope.gui.plot.typeset import Box, typeset, typeset_in_two
from learnscope.gui.style.static_text import fitted, lettered

_SMALLEST = 8
_FORMULA_SIZE = 13
_PADDING = np.array([4.0, 3.0])


class Writing(FillsPanel, pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self._labels: list[Label] = []
        self._equations: list[Equation] = []
        self._sizes: dict[object, int] = {}
        """Type that has had to shrink. It stays so, which keeps it still during a drag."""
        self._sized_for: object = None

    def show_mark(self, marks: Sequence[Label | Equation], paper: Paper) -> None:
        self._labels = [
            m for m in marks if isinstance(m, Label) and m.text and math.isfinite(m.x + m.y)
        ]
        self._equations = [mark for mark in marks if isinstance(mark, Equation)]
        self._paper, self._keys = paper, [mark.key for mark in marks]
        self.update()

    def paint(self, painter: QPainter, *_unused: object) -> None:
        to_page = painter.transform()
        page = to_page.mapRect(self.boundingRect())
        if (page, self._keys) != self._sized_for:
            self._sized_for, self._sizes = (page, self._keys), {}
        painter.resetTransform()
        rooms = self._rooms(to_page, page)
        for equation, room in zip(self._equations, rooms, strict=True):
            self._draw_equation(painter, equation, room)
        if self._labels:
            x, y = np.array([(label.x, label.y) for label in self._labels], dtype=float).T
            places = np.column_stack(self._paper.place(x, y))
            places = places * (to_page.m11(), to_page.m22()) + (to_page.dx(), to_page.dy())
            anchors = np.array([label.anchor for label in self._labels], dtype=float)
            places += _PADDING * (1 - 2 * anchors)
            if self._paper.is_board or len(set(y)) < len(y):
                self._shrink_labels(places, anchors, rooms, page)
            self._draw_labels(painter, places, page)

    def _rooms(self, to_page: QTransform, page: QRectF) -> list[QRectF]:
        """Where each formula goes. They all give some way to the labels on their lines."""
        ends = [
            to_page.map(QPointF(label.x, 0)).x()
            + lettered(label.text, self._paper.theme.font(label.size, label.bold)).width
            for label in self._labels
            if any(label.x < e.x and abs(label.y - e.y) < 0.25 for e in self._equations)
        ]
        start = min(max(ends) + 12, page.left() + 0.38 * page.width()) if ends else page.left()
        rooms = [to_page.mapRect(QRectF(e.x, e.y - 0.5, e.right - e.x, 1)) for e in self._equations]
        return [room.adjusted(max(start - room.left(), 0), 0, 0, 0) for room in rooms]

    def _size(self, label: Label) -> int:
        return self._sizes.get(_style(label), label.size)

    def _draw_labels(self, painter: QPainter, places: Floats, page: QRectF) -> None:
        theme, style, right = self._paper.theme, None, page.right()
        for label, (x, y) in zip(self._labels, places.tolist(), strict=True):
            if style != (style := (_style(label), label.colour, label.opacity)):
                face = theme.font(self._size(label), label.bold)
                painter.setFont(face)
                painter.setPen(theme.colour(label.colour, label.opacity))
            across, down = label.anchor
            runs_on = self._paper.is_board and not across
            words = fitted(label.text, face, right - x) if runs_on else lettered(label.text, face)
            corner = QPointF(x - across * words.width, y - down * words.height)
            painter.drawStaticText(corner, words.text)

    def _shrink_labels(
        self, places: Floats, anchors: Floats, formulas: Sequence[QRectF], page: QRectF
    ) -> None:
        theme = self._paper.theme
        set_in = [lettered(m.text, theme.font(self._size(m), m.bold)) for m in self._labels]
        extents = np.array([(words.width, words.height) for words in set_in])
        # A line of type is taller than its letters, and words need a little air between them.
        slack = extents * (0, 0.15) - (2, 0)
        slack[:, 0] -= 0.06 * extents[:, 0] * (anchors[:, 0] == 0.5)
        before, after = anchors * extents - slack, (1 - anchors) * extents - slack
        edges = np.minimum(
            (places[:, 0] - page.left()) / before[:, 0], (page.right() - places[:, 0]) / after[:, 0]
        )
        if not self._paper.is_board:
            # Labels of data may meet by chance. Only those set on one line are meant to be apart.
            edges[:] = 1
            places = places * (1, 1e6)
        if formulas:
            half = theme.scaled(_FORMULA_SIZE)
            places = np.vstack([places, [(room.left(), room.center().y()) for room in formulas]])
            before = np.vstack([before, [(2, half)] * len(formulas)])
            after = np.vstack([after, [(room.width(), half) for room in formulas]])
        shares = np.minimum(_shares_that_part(places, before, after)[: len(edges)], edges)
        wanted = [(m, int(self._size(m) * s)) for m, s in zip(self._labels, shares, strict=True)]
        for label, size in wanted:
            if size < self._size(label):
                self._sizes[_style(label)] = max(size, _SMALLEST)

    def _draw_equation(self, painter: QPainter, equation: Equation, room: QRectF) -> None:
        size, box = self._fitting(equation, room)
        self._sizes[equation.key] = size
        painter.setFont(self._paper.theme.font(size))
        painter.setPen(QPen(self._paper.theme.colour(equation.colour), 1))
        box.draw(painter, room.left(), round(room.center().y()) + 0.5)

    def _fitting(self, equation: Equation, room: QRectF) -> tuple[int, Box]:
        """The largest type that fits. Two lines are better than very small type."""
        for size in range(self._sizes.get(equation.key, _FORMULA_SIZE), 3, -1):
            face = self._paper.theme.font(size)
            box = typeset(equation.terms, face)
            if box.width > room.width() and size <= _FORMULA_SIZE - 2:
                box = typeset_in_two(equation.terms, face)
            if box.width <= room.width() and box.above + box.below <= room.height():
                break
        return size, box


def _style(label: Label) -> object:
    """Labels of one style shrink together."""
    return label.size, label.bold or label.anchor


def _shares_that_part(places: Floats, before: Floats, after: Floats) -> Floats:
    """For each box, the share of their sizes at which it overlaps no other, and at most 1.

    A box reaches `before` and `after` its place along each axis. All are shaped (boxes, 2).
    """
    shares = np.zeros((len(places), len(places)))
    for at, back, on in zip(places.T, before.T, after.T, strict=True):
        onwards = (at - at[:, None]) / np.maximum(on[:, None] + back, 1e-6)
        shares = np.maximum(shares, np.maximum(onwards, onwards.T))
    # Boxes that share their place cannot be parted by shrinking.
    return np.where(shares > 0.3, shares, 1).min(axis=1)
