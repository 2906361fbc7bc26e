"""A plot as PNG, SVG or PDF."""

import re

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from learnscope.engine.export.edits import on_page
from learnscope.engine.export.page import Page
from learnscope.engine.results.result import Plot
from learnscope.gui.export.paint_device import DPI, ForwardingPaintDevice, set_resolution
from learnscope.gui.plot.figure import Figure
from learnscope.gui.style.theme import DARK, LIGHT


def figure_bytes(plot: Plot, suffix: str, page: Page) -> bytes:
    """The content of a file of the plot. `suffix` is "png", "svg" or "pdf"."""
    buffer = QBuffer()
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


def figure_image(plot: Plot, page: Page) -> QImage:
    """The plot as an image, at the page's size and resolution."""
    image = painted_image(plot, page, QSize(*page.pixels()))
    set_resolution(image, page.dpi)
    return image


def painted_image(plot: Plot, page: Page, pixels: QSize) -> QImage:
    """The plot as it is laid out for the page, in an image of any size."""
    image = QImage(pixels, QImage.Format.Format_RGB32)
    _paint(plot, page, image)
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


def _paint(plot: Plot, page: Page, device: QPaintDevice) -> None:
    with QPainter(device) as target:
        paint_figure(plot, page, target, QRectF(0, 0, device.width(), device.height()))


def paint_figure(plot: Plot, page: Page, target: QPainter, target_rect: QRectF) -> None:
    """Lay the plot out at the page's size, and paint it scaled into `target_rect`."""
    theme, size = DARK if page.background == "dark" else LIGHT, QSize(*page.dots(DPI))
    view = pg.GraphicsView(background=None)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure = Figure(theme, exporting=True)
    view.setCentralItem(figure)
    view.resize(size)
    view.show()
    figure.show_plot(on_page(plot, page))
    for item in view.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    area = QRectF(0, 0, size.width(), size.height())
    target.save()
    target.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
    )
    target.fillRect(target_rect.adjusted(0, 0, 1, 1), QColor(theme.card))
    target.translate(target_rect.topLeft())
    target.scale(target_rect.width() / size.width(), target_rect.height() / size.height())
    device = ForwardingPaintDevice(target, size)
    view.scene().prepareForPaint()
    with QPainter(device) as painter:
        view.scene().render(painter, area, area)
    target.restore()
    view.close()
    view.deleteLater()
