"""A whole plot in a graphics scene: its title, legend, axis labels and panels."""

import math
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine.results import Plot
from gui.plot.axes import TICK_SIZE, from_view, limits
from gui.plot.items import Paper
from gui.plot.legend import Legend
from gui.plot.panel import Panel, Range
from gui.theme import Theme

_MARGIN = 10
_BETWEEN_PANELS = 14
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Figure(pg.GraphicsWidget):
    """`title_inset` keeps the right end of the title clear, for buttons."""

    zoomed = Signal(bool)

    def __init__(self, theme: Theme, exporting: bool = False, title_inset: float = 0) -> None:
        super().__init__()
        self.theme = theme
        self.plot: Plot | None = None
        self.panels: list[Panel] = []
        self._exporting, self._title_inset = exporting, title_inset
        self._zoom: Range | None = None
        self._legend = Legend((), 0, theme)
        self._title_area, self._caption_area, self._area = QRectF(), QRectF(), QRectF()
        self._left_margin = 0.0
        self._frame: object = None
        self._fonts = theme.font(13, bold=True), theme.font(12), theme.font(TICK_SIZE)
        self._line, self._ticks = theme.scaled(18), theme.scaled(19)
        """The heights of a label, and of the numbers under an axis."""
        self.geometryChanged.connect(self._arrange)

    def show_plot(self, plot: Plot, keep_range: bool = False) -> None:
        before, self.plot = self.plot, plot
        same = before is not None and _subject(before) == _subject(plot)
        if not same:
            self._set_zoom(None)
        view = self.panels[0].range if same and keep_range else self._zoom or self._home
        facets, paper = plot.panels, Paper(plot.x, plot.y, self.theme, self._exporting)
        while len(self.panels) > len(facets):
            self.panels.pop().remove()
        while len(self.panels) < len(facets):
            self.panels.append(self._new_panel())
        for panel, facet in zip(self.panels, facets, strict=True):
            panel.title = facet.title
            panel.show_axes(plot.has_axes, zooms=plot.has_axes and not _has_own_axes(plot))
            home = limits(facet.x or plot.x), limits(facet.y or plot.y)
            panel.look_at(home if _has_own_axes(plot) else view, home)
            panel.show_marks(facet.marks, replace(paper, x=facet.x or plot.x, y=facet.y or plot.y))
        labels = [(mark.label, mark.colour) for facet in facets for mark in facet.marks]
        frame = (
            plot.title,
            plot.caption,
            plot.x,
            plot.y,
            view,
            labels,
            [(f.title, f.x, f.y) for f in facets],
        )
        if frame != self._frame:
            self._frame = frame
            self._arrange()

    def set_theme(self, theme: Theme) -> None:
        self.theme, self._frame = theme, None
        while self.panels:
            self.panels.pop().remove()
        if self.plot:
            self.show_plot(self.plot)

    def reset_zoom(self) -> None:
        self._set_zoom(None)
        if self.plot:
            self.show_plot(self.plot)

    def as_seen(self, plot: Plot) -> Plot:
        """The plot with its axes where the user has zoomed or panned to."""
        if self._zoom is None:
            return plot
        x, y = (
            replace(axis, low=from_view(axis, low), high=from_view(axis, high))
            for axis, (low, high) in zip((plot.x, plot.y), self._zoom, strict=True)
        )
        return replace(plot, x=x, y=y)

    def panel_at(self, position: QPointF) -> Panel | None:
        return next((p for p in self.panels if p.box.geometry().contains(position)), None)

    def paint(self, painter: QPainter, *_unused: object) -> None:
        if self.plot is None:
            return
        title_font, label_font, small_font = self._fonts
        area = self._area
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._legend.paint(painter, self._caption_area.bottomLeft() + QPointF(0, 2))
        painter.setFont(small_font)
        painter.setPen(QColor(self.theme.muted))
        painter.drawText(self._caption_area, Qt.TextFlag.TextWordWrap, self.plot.caption)
        painter.setPen(QColor(self.theme.text))
        painter.setFont(title_font)
        painter.drawText(self._title_area, Qt.TextFlag.TextWordWrap, self.plot.title)
        for panel in self.panels:
            above = panel.box.geometry().translated(0, -self._line)
            above.setHeight(self._line)
            _draw_fitting(painter, above, panel.title, label_font)
        below = QRectF(area.left(), area.bottom() + self._ticks, area.width(), self._line)
        if not self.plot.has_axes:
            below.moveBottom(area.top())
        _draw_fitting(painter, below, self.plot.x.label, label_font)
        painter.translate(area.left() - self._left_margin - self._line, area.bottom())
        painter.rotate(-90)
        _draw_fitting(
            painter, QRectF(0, 0, area.height(), self._line), self.plot.y.label, label_font
        )

    @property
    def _home(self) -> Range:
        assert self.plot is not None
        return limits(self.plot.x), limits(self.plot.y)

    def _new_panel(self) -> Panel:
        panel = Panel(self, self.theme)
        panel.box.sigRangeChangedManually.connect(lambda: self._follow(panel))
        return panel

    def _follow(self, leader: Panel) -> None:
        self._set_zoom(leader.range)
        for panel in self.panels:
            panel.look_at(leader.range, self._home)
        self._arrange()

    def _set_zoom(self, zoom: Range | None) -> None:
        self._zoom = zoom
        self.zoomed.emit(zoom is not None)

    def _arrange(self) -> None:
        if self.plot is None or not self.panels:
            return
        plot = self.plot
        free = self.rect().adjusted(_MARGIN, _MARGIN - 2, -_MARGIN - 2, -_MARGIN + 6)
        self._title_area = _room_for(
            plot.title, self._fonts[0], free.adjusted(0, 0, -self._title_inset, 0)
        )
        free.setTop(self._title_area.bottom() + bool(plot.caption))
        self._caption_area = _room_for(plot.caption, self._fonts[2], free)
        marks = (mark for panel in self.panels for mark in panel.marks)
        self._legend = Legend(marks, free.width(), self.theme)
        free.setTop(self._caption_area.bottom() + self._legend.height + 8)
        if plot.has_axes:
            free.setBottom(free.bottom() - self._ticks - self._line)
            self._left_margin = self._width_of_numbers(plot, free.height())
            free.setLeft(free.left() + self._line + self._left_margin - 4)
        else:
            self._left_margin = 0
            free.adjust(self._line * bool(plot.y.label), self._line * bool(plot.x.label), 0, 0)
        self._place_panels(plot, free)
        self.update()

    def _width_of_numbers(self, plot: Plot, height: float) -> float:
        self.panels[0].left.axis = plot.y
        texts = [text for _position, text in self.panels[0].left.labelled(max(height, 1))]
        widest = max(map(QFontMetricsF(self._fonts[2]).horizontalAdvance, texts), default=0)
        return max(self.theme.scaled(30), math.ceil(widest) + self.theme.scaled(9))

    def _place_panels(self, plot: Plot, free: QRectF) -> None:
        count, heading = len(self.panels), self._line if plot.facets else 0
        (left, right), (bottom, top) = self.panels[0].range
        facets, own_y = plot.facets or plot.panels, any(facet.y for facet in plot.facets)
        between_rows = 6 + (self._ticks + 4) * any(facet.x for facet in facets)
        between = self.theme.scaled(_BETWEEN_PANELS) + (self._left_margin - 6) * own_y
        shape = (right - left) / (top - bottom) if plot.equal_scales else 1.1

        def size(columns: int) -> tuple[float, float]:
            rows = math.ceil(count / columns)
            width = (free.width() - between * (columns - 1)) / columns
            return max(width, 1), max(
                (free.height() - between_rows * (rows - 1)) / rows - heading, 1
            )

        even = [c for c in range(1, count + 1) if count % c == 0 or -count % c < c - 1]
        columns = max(even, key=lambda c: min(size(c)[0], size(c)[1] * shape) - 20 * (-count % c))
        rows, (width, height) = math.ceil(count / columns), size(columns)
        if plot.equal_scales:
            width, height = min(width, height * shape), min(height, width / shape)
        across, down = round(width) + between, round(height) + heading + between_rows
        self._area = QRectF(0, 0, columns * across - between, rows * down - between_rows)
        self._area.moveCenter(free.center())
        self._area.moveTopLeft(self._area.topLeft().toPoint())
        for index, panel in enumerate(self.panels):
            row, column = divmod(index, columns)
            grid = not plot.equal_scales and plot.has_axes
            panel.left.show_axis(
                facets[index].y or plot.y, column == 0 or own_y, grid and not plot.y.ticks
            )
            x = facets[index].x or plot.x
            panel.bottom.show_axis(
                x, x is not plot.x or index + columns >= count, grid and not x.ticks
            )
            corner = self._area.topLeft() + QPointF(column * across, row * down + heading)
            area = QRectF(corner.x(), corner.y(), max(round(width), 1), max(round(height), 1))
            panel.place(area, self._left_margin, self._ticks)


def _has_own_axes(plot: Plot) -> bool:
    return any(facet.x or facet.y for facet in plot.facets)


def _subject(plot: Plot) -> tuple[object, ...]:
    """What must stay the same for a zoom to remain meaningful."""
    return plot.key, plot.x.label, plot.y.label, plot.x.log, plot.x.ticks, plot.has_axes


def _room_for(text: str, face: QFont, free: QRectF) -> QRectF:
    """The top of the free area, as far down as the text reaches."""
    height = QFontMetricsF(face).boundingRect(free, Qt.TextFlag.TextWordWrap, text).height()
    return QRectF(free.left(), free.top(), free.width(), math.ceil(height) + 1 if text else 0)


def _draw_fitting(painter: QPainter, area: QRectF, text: str, face: QFont) -> None:
    painter.setFont(face)
    fitting = QFontMetricsF(face).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, _CENTRED, fitting)
