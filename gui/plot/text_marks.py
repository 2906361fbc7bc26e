"""The labels and equations of a panel, in type that shrinks until they fit."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QTransform

from learnscope.engine.core.arrays import Floats
from learnscope.engine.results.marks import Equation, Label
from learnscope.gui.plot.items import DrawContext, PanelBoundsMixin
from learnscope.gui.plot.typeset import Box, typeset, typeset_two_lines
from learnscope.gui.style.static_text import elided_text, static_text

_MIN_FONT_SIZE = 8
_FORMULA_SIZE = 13
_PADDING = np.array([4.0, 3.0])


class TextMarksItem(PanelBoundsMixin, pg.GraphicsObject):
    """One graphics item for all the `Label` and `Equation` marks, so that it can avoid overlaps."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[Label] = []
        self._by_room: dict[tuple[float, float], list[Label]] = {}
        self._equations: list[Equation] = []
        self._sizes: dict[object, int] = {}
        """Font sizes that had to shrink. They do not grow back, so text holds still in a drag."""
        self._sized_for: object = None

    def show_mark(self, marks: Sequence[Label | Equation], context: DrawContext) -> None:
        self._labels, self._by_room = [], {}
        for m in marks:
            if isinstance(m, Label) and m.text and math.isfinite(m.x + m.y):
                (self._by_room.setdefault(m.room, []) if m.room else self._labels).append(m)
        self._equations = [mark for mark in marks if isinstance(mark, Equation)]
        self._context, self._keys = context, [mark.key for mark in marks]
        self.update()

    def paint(self, painter: QPainter, *_unused: object) -> None:
        to_page = painter.transform()
        page = to_page.mapRect(self.boundingRect())
        if (page, self._keys) != self._sized_for:
            self._sized_for, self._sizes = (page, self._keys), {}
        painter.resetTransform()
        rects = self._equation_rects(to_page, page)
        for equation, rect in zip(self._equations, rects, strict=True):
            self._draw_equation(painter, equation, rect)
        if self._labels:
            positions, anchors = self._placed(self._labels, to_page)
            if self._context.is_diagram or len({m.y for m in self._labels}) < len(self._labels):
                self._shrink_labels(positions, anchors, rects, page)
            self._draw_labels(painter, self._labels, positions, page)
        for room, labels in self._by_room.items():
            if self._fit_into(to_page.mapRect(QRectF(0, 0, *room)), labels):
                self._draw_labels(painter, labels, self._placed(labels, to_page)[0], page)

    def _placed(self, labels: Sequence[Label], to_page: QTransform) -> tuple[Floats, Floats]:
        """The labels' positions on the page and their anchors, both shaped (labels, 2)."""
        x, y = np.array([(label.x, label.y) for label in labels], dtype=float).T
        positions = np.column_stack(self._context.to_view(x, y))
        positions = positions * (to_page.m11(), to_page.m22()) + (to_page.dx(), to_page.dy())
        anchors = np.array([label.anchor for label in labels], dtype=float)
        return positions + _PADDING * (1 - 2 * anchors), anchors

    def _fit_into(self, room: QRectF, labels: Sequence[Label]) -> bool:
        longest = max(labels, key=lambda label: len(label.text))
        font = self._context.theme.font(self._size(longest), longest.bold)
        laid_out = static_text(longest.text, font)
        return laid_out.width + 2 <= room.width() and laid_out.height <= room.height()

    def _equation_rects(self, to_page: QTransform, page: QRectF) -> list[QRectF]:
        """The rectangle of each equation, moved right to clear the labels on its line."""
        ends = [
            to_page.map(QPointF(label.x, 0)).x()
            + static_text(label.text, self._context.theme.font(label.size, label.bold)).width
            for label in self._labels
            if any(label.x < e.x and abs(label.y - e.y) < 0.25 for e in self._equations)
        ]
        start = min(max(ends) + 12, page.left() + 0.38 * page.width()) if ends else page.left()
        rects = [to_page.mapRect(QRectF(e.x, e.y - 0.5, e.right - e.x, 1)) for e in self._equations]
        return [rect.adjusted(max(start - rect.left(), 0), 0, 0, 0) for rect in rects]

    def _size(self, label: Label) -> int:
        return self._sizes.get(_size_group(label), label.size)

    def _draw_labels(
        self, painter: QPainter, labels: Sequence[Label], positions: Floats, page: QRectF
    ) -> None:
        theme, style, right = self._context.theme, None, page.right()
        for label, (x, y) in zip(labels, positions.tolist(), strict=True):
            if style != (style := (_size_group(label), label.colour, label.opacity)):
                font = theme.font(self._size(label), label.bold)
                painter.setFont(font)
                painter.setPen(theme.colour(label.colour, label.opacity))
            across, down = label.anchor
            is_elided = self._context.is_diagram and not across
            laid_out = (
                elided_text(label.text, font, right - x)
                if is_elided
                else static_text(label.text, font)
            )
            corner = QPointF(x - across * laid_out.width, y - down * laid_out.height)
            painter.drawStaticText(corner, laid_out.text)

    def _shrink_labels(
        self, positions: Floats, anchors: Floats, formulas: Sequence[QRectF], page: QRectF
    ) -> None:
        theme = self._context.theme
        texts = [static_text(m.text, theme.font(self._size(m), m.bold)) for m in self._labels]
        extents = np.array([(laid_out.width, laid_out.height) for laid_out in texts])
        # A line of type is taller than its letters, and words need a little air between them.
        slack = extents * (0, 0.15) - (2, 0)
        slack[:, 0] -= 0.06 * extents[:, 0] * (anchors[:, 0] == 0.5)
        before, after = anchors * extents - slack, (1 - anchors) * extents - slack
        edges = np.minimum(
            (positions[:, 0] - page.left()) / before[:, 0],
            (page.right() - positions[:, 0]) / after[:, 0],
        )
        if not self._context.is_diagram:
            # Labels of data may meet by chance. Only those set on one line are meant to be apart.
            edges[:] = 1
            positions = positions * (1, 1e6)
        if formulas:
            half = theme.scaled(_FORMULA_SIZE)
            positions = np.vstack(
                [positions, [(rect.left(), rect.center().y()) for rect in formulas]]
            )
            before = np.vstack([before, [(2, half)] * len(formulas)])
            after = np.vstack([after, [(rect.width(), half) for rect in formulas]])
        scales = np.minimum(_non_overlapping_scales(positions, before, after)[: len(edges)], edges)
        wanted = [(m, int(self._size(m) * s)) for m, s in zip(self._labels, scales, strict=True)]
        for label, size in wanted:
            if size < self._size(label):
                self._sizes[_size_group(label)] = max(size, _MIN_FONT_SIZE)

    def _draw_equation(self, painter: QPainter, equation: Equation, rect: QRectF) -> None:
        size, box = self._fit_equation(equation, rect)
        self._sizes[equation.key] = size
        painter.setFont(self._context.theme.font(size))
        painter.setPen(QPen(self._context.theme.colour(equation.colour), 1))
        box.draw(painter, rect.left(), round(rect.center().y()) + 0.5)

    def _fit_equation(self, equation: Equation, rect: QRectF) -> tuple[int, Box]:
        """The largest type that fits. Two lines are better than very small type."""
        for size in range(self._sizes.get(equation.key, _FORMULA_SIZE), 3, -1):
            font = self._context.theme.font(size)
            box = typeset(equation.terms, font)
            if box.width > rect.width() and size <= _FORMULA_SIZE - 2:
                box = typeset_two_lines(equation.terms, font)
            if box.width <= rect.width() and box.above + box.below <= rect.height():
                break
        return size, box


def _size_group(label: Label) -> object:
    """Labels of one style shrink together."""
    return label.size, label.bold or label.anchor


def _non_overlapping_scales(positions: Floats, before: Floats, after: Floats) -> Floats:
    """For each box, the largest scale up to 1 at which it overlaps no other. Shape (boxes,).

    A box extends `before` and `after` its position along each axis. All three are (boxes, 2).
    """
    scales = np.zeros((len(positions), len(positions)))
    for at, back, on in zip(positions.T, before.T, after.T, strict=True):
        onwards = (at - at[:, None]) / np.maximum(on[:, None] + back, 1e-6)
        scales = np.maximum(scales, np.maximum(onwards, onwards.T))
    # Boxes at the same position cannot be separated by shrinking.
    return np.where(scales > 0.3, scales, 1).min(axis=1)
