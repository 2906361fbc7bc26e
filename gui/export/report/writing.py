"""Writing a report as HTML or PDF."""

import base64
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import jinja2
from PySide6.QtCore import QBuffer, QPointF, QRectF
from PySide6.QtGui import QColor, QPageSize, QPainter
from PySide6.QtSvg import QSvgRenderer

from learnscope import resources
from learnscope.engine import __version__
from learnscope.engine.core.i18n import _, language
from learnscope.engine.export.report import Chapter, ReportOptions
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.gui.export.figures import figure_bytes, paint_figure, pdf_writer
from learnscope.gui.export.files import save
from learnscope.gui.export.paint_device import DPI
from learnscope.gui.export.report.layout import (
    FIGURE,
    HEIGHT,
    WIDTH,
    PageLine,
    TextRun,
    TextStyle,
    pages,
)
from learnscope.gui.style.theme import LIGHT


def write_report(path: Path, outline: ReportOptions, chapters: Sequence[Chapter]) -> Task[None]:
    """Write a PDF if the path ends in .pdf, or else HTML. It draws, so it needs the GUI thread."""
    write = _pdf if path.suffix.lower() == ".pdf" else _html
    save(path, (yield from write(outline, chapters)))


def _html(outline: ReportOptions, chapters: Sequence[Chapter]) -> Task[bytes]:
    plots, sources = [plot for each in chapters for plot in each.plots], dict[Plot, str]()
    for plot in plots:
        yield Progress(len(sources), len(plots))
        sources[plot] = _embedded(figure_bytes(plot, "svg", FIGURE))
    text = (resources.FOLDER / "report.html").read_text(encoding="utf-8")
    markup = jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        title=_title(outline),
        byline=_byline(outline),
        remarks=outline.remarks,
        chapters=chapters,
        sources=sources,
        figure=FIGURE.dots(DPI),
        theme=LIGHT,
        language=language(),
        embedded=_embedded,
    )
    return markup.encode(errors="replace")


def _embedded(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _pdf(outline: ReportOptions, chapters: Sequence[Chapter]) -> Task[bytes]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), _title(outline))
    laid_out = pages(_title(outline), _byline(outline), outline.remarks, chapters)
    quiet = TextStyle(11, LIGHT.muted)
    with QPainter(pdf) as painter:
        painter.translate((pdf.width() - WIDTH) / 2, (pdf.height() - HEIGHT) / 2)
        for done, lines in enumerate(laid_out):
            if done:
                pdf.newPage()
            number, top = f"{done + 1} / {len(laid_out)}", 0.0
            for line in lines:
                if line.plot:
                    yield Progress(done, len(laid_out))
                _paint(painter, line, top)
                top += line.height
            foot = TextRun((WIDTH - quiet.width(number)) / 2, number, quiet)
            _paint(painter, PageLine(70, [foot]), HEIGHT)
            yield Progress(done + 1, len(laid_out))
    return bytes(buffer.data().data())


def _paint(painter: QPainter, line: PageLine, top: float) -> None:
    area = QRectF(0, top, line.width, line.height)
    if line.background:
        painter.fillRect(area, QColor(line.background))
    if line.plot:
        paint_figure(line.plot, FIGURE, painter, area)
    if line.svg:
        QSvgRenderer(line.svg.replace("currentColor", LIGHT.text).encode()).render(painter, area)
    for left, text, style in line.runs:
        painter.setFont(style.font)
        painter.setPen(QColor(style.colour))
        # Capitals are about 0.7 of the type's size high, so this centres them.
        painter.drawText(QPointF(left, area.center().y() + 0.35 * style.size), text)


def _title(outline: ReportOptions) -> str:
    return outline.title or _("Learnscope report")


def _byline(outline: ReportOptions) -> str:
    parts = [outline.author, date.today().isoformat(), f"Learnscope {__version__}"]
    return " · ".join(filter(None, parts))
