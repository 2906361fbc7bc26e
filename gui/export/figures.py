"""A plot as PNG, SVG or PDF."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontInfo,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from learnscope.engine.export.edits import on_page
from learnscope.engine.project.page import SCREEN_POINTS, Page
from learnscope.engine.results.result import Plot
from learnscope.gui.export.greyscale import in_greyscale
from learnscope.gui.export.paint_device import DPI, ForwardingPaintDevice, set_resolution
from learnscope.gui.plot.figure import Figure
from learnscope.gui.style.theme import DARK, LIGHT, Theme

_GENERIC_FAMILIES = {
    "serif": QFont.StyleHint.Serif,
    "sans-serif": QFont.StyleHint.SansSerif,
    "monospace": QFont.StyleHint.Monospace,
}


def figure_bytes(plot: Plot, suffix: str, page: Page) -> bytes:
    """The content of a file of the plot. `suffix` is "png", "svg" or "pdf"."""
    plot, buffer = on_page(plot, page), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == "png":
        figure_image(plot, page).save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        _paint(
            plot, page, _svg(plot, page, buffer) if suffix == "svg" else _pdf(plot, page, buffer)
        )
    content = bytes(buffer.data().data())
    if suffix == "svg":
        # A reader that lacks the font would otherwise fall back on a serif.
        content = re.sub(
            rb'(<(?:g|text)\b[^<>]* font-family="[^"]*)"', rb'\1, Arial, sans-serif"', content
        )
    return content


def figure_image(plot: Plot, page: Page, within: QRectF | None = None) -> QImage:
    """The plot as an image, at the page's size and resolution."""
    image = painted_image(plot, page, QSize(*page.pixels()), within)
    set_resolution(image, page.dpi)
    return image


def painted_image(plot: Plot, page: Page, pixels: QSize, within: QRectF | None = None) -> QImage:
    """The plot as it is laid out for the page, in an image of any size."""
    image = QImage(pixels, QImage.Format.Format_RGB32)
    _paint(plot, page, image, within)
    return image


def _svg(plot: Plot, page: Page, buffer: QBuffer) -> QSvgGenerator:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(DPI)
    svg.setSize(QSize(*page.dots(DPI)))
    svg.setViewBox(QRectF(0, 0, *page.dots(DPI)))
    svg.setTitle(plot.title)
    return svg


def _pdf(plot: Plot, page: Page, buffer: QBuffer) -> QPdfWriter:
    size = QSizeF(page.width, page.height)
    paper = QPageSize(size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    return pdf_writer(buffer, paper, plot.title)


def pdf_writer(buffer: QBuffer, paper: QPageSize, title: str) -> QPdfWriter:
    """A writer without margins, whose unit is a pixel at `DPI`."""
    pdf = QPdfWriter(buffer)
    pdf.setResolution(DPI)
    pdf.setPageSize(paper)
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    pdf.setCreator("Learnscope")
    return pdf


def _paint(plot: Plot, page: Page, device: QPaintDevice, within: QRectF | None = None) -> None:
    with QPainter(device) as target:
        paint_figure(plot, page, target, QRectF(0, 0, device.width(), device.height()), within)


def paint_figure(
    plot: Plot, page: Page, target: QPainter, target_rect: QRectF, within: QRectF | None = None
) -> None:
    """Lay the plot out for the page, and paint it scaled into `target_rect`.

    `within` is a `panel_room` to keep the panels to, so that they hold still from frame to frame.
    """
    with _laid_out(plot, page, within) as figure:
        scene, area = figure.scene(), figure.geometry()
        for item in scene.items():
            if hasattr(item, "setExportMode"):
                item.setExportMode(True, {"antialias": True})
        target.save()
        target.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
        )
        target.fillRect(target_rect.adjusted(0, 0, 1, 1), QColor(figure.theme.card))
        target.translate(target_rect.topLeft())
        target.scale(target_rect.width() / area.width(), target_rect.height() / area.height())
        device = ForwardingPaintDevice(target, area.size().toSize())
        scene.prepareForPaint()
        with QPainter(device) as painter:
            scene.render(painter, area, area)
        target.restore()


def panel_room(plot: Plot, page: Page) -> QRectF:
    """What the title, the legend and the axes leave for the panels."""
    with _laid_out(plot, page, None) as figure:
        return figure.room


def page_theme(page: Page) -> Theme:
    """The page's colours and font. Its sizes are those of the screen, before any magnifying."""
    width, height = _layout_size(page)
    markers = min(max(math.sqrt(width * height / math.prod(_layout_size(Page()))), 0.55), 1)
    return _theme(page.background, font_family(page) or Theme.family, round(markers, 2))


def font_family(page: Page) -> str:
    """The installed family that the page asks for, or an empty text if there is none."""
    if hint := _GENERIC_FAMILIES.get(page.font.lower()):
        font = QFont(page.font.lower())
        font.setStyleHint(hint)
        return QFontInfo(font).family()
    installed = QFontDatabase.families() if page.font else ()
    return next((name for name in installed if name.lower() == page.font.lower()), "")


@cache
def _theme(background: str, family: str, marker_scale: float) -> Theme:
    theme = DARK if background == "dark" else LIGHT
    return replace(theme, family=family, marker_scale=marker_scale, fewest_ticks=3)


def _layout_size(page: Page) -> tuple[int, int]:
    """Larger type is a smaller layout, magnified. So text, lines and markers scale as one."""
    return page.dots(DPI * SCREEN_POINTS / page.points)


@contextmanager
def _laid_out(plot: Plot, page: Page, within: QRectF | None) -> Iterator[Figure]:
    edited = on_page(plot, page)
    page, theme = edited.page, page_theme(edited.page)
    if page.colours == "grey":
        edited, theme = in_greyscale(edited, theme)
    view = pg.GraphicsView(background=None)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure = Figure(theme, exporting=True, legend=page.legend)
    figure.within = within
    view.setCentralItem(figure)
    view.resize(*_layout_size(page))
    view.show()
    try:
        figure.show_plot(edited)
        yield figure
    finally:
        view.close()
        view.deleteLater()
