"""A report's file. Figures are drawn, so these stages run on the GUI thread."""

import base64
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import jinja2
from PySide6.QtCore import QBuffer, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QTextDocument

import resources
from engine import __version__
from engine.i18n import _, language
from engine.progress import Progress, Stage
from engine.results import Plot
from gui.export.figures import figure_bytes, paint_figure, pdf_writer
from gui.export.files import save
from gui.export.page import Page
from gui.export.relay import DPI
from gui.report.contents import Chapter, Outline
from gui.theme import LIGHT

_FIGURE = Page(width=170, height=94)
_MARGIN = round(20 / 25.4 * DPI)
_GAP = "gap"


def write_report(path: Path, outline: Outline, chapters: Sequence[Chapter]) -> Stage[None]:
    write = _pdf if path.suffix.lower() == ".pdf" else _html
    save(path, (yield from write(outline, chapters)))


def _html(outline: Outline, chapters: Sequence[Chapter]) -> Stage[bytes]:
    plots, sources = _plots(chapters), dict[Plot, str]()
    for plot in plots:
        yield Progress(len(sources), len(plots))
        picture = base64.b64encode(figure_bytes(plot, "svg", _FIGURE)).decode()
        sources[plot] = f"data:image/svg+xml;base64,{picture}"
    return _markup(outline, chapters, sources, on_paper=False).encode(errors="replace")


def _pdf(outline: Outline, chapters: Sequence[Chapter]) -> Stage[bytes]:
    """Qt lays the text out around blank images, and the figures go over those as vectors."""
    plots, buffer = _plots(chapters), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), _title(outline))
    width, height = pdf.width() - 2 * _MARGIN, pdf.height() - 2 * _MARGIN
    document = _laid_out(_markup(outline, chapters, dict.fromkeys(plots, _GAP), on_paper=True))
    document.setPageSize(QSizeF(width, height))
    pages, gaps = document.pageCount(), list(zip(plots, _gaps(document), strict=True))
    with QPainter(pdf) as painter:
        for page in range(pages):
            if page:
                pdf.newPage()
            area = QRectF(0, page * height, width, height)
            painter.resetTransform()
            painter.translate(_MARGIN, _MARGIN - area.top())
            document.drawContents(painter, area)
            for plot, gap in gaps:
                if area.contains(gap.center()):
                    yield Progress(page, pages)
                    paint_figure(plot, _FIGURE, painter, gap)
            painter.setFont(document.defaultFont())
            painter.setPen(QColor(LIGHT.muted))
            foot = QRectF(0, area.bottom(), width, _MARGIN)
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{page + 1} / {pages}")
            yield Progress(page + 1, pages)
    return bytes(buffer.data().data())


def _laid_out(markup: str) -> QTextDocument:
    document, blank = QTextDocument(), QImage(1, 1, QImage.Format.Format_RGB32)
    blank.fill(QColor(LIGHT.card))
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_GAP), blank)
    document.setDefaultFont(LIGHT.font(12))
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(markup)
    return document


def _gaps(document: QTextDocument) -> Iterator[QRectF]:
    block = document.begin()
    while block.isValid():
        if any(part.format.isImageFormat() for part in block.textFormats()):
            corner = block.layout().position() + block.layout().lineAt(0).position()
            yield QRectF(corner, QSizeF(*_FIGURE.dots(DPI)))
        block = block.next()


def _plots(chapters: Sequence[Chapter]) -> list[Plot]:
    return [plot for chapter in chapters for plot in chapter.plots]


def _title(outline: Outline) -> str:
    return outline.title or _("Learnscope report")


def _markup(
    outline: Outline, chapters: Sequence[Chapter], sources: dict[Plot, str], on_paper: bool
) -> str:
    text = (resources.FOLDER / "report.html").read_text(encoding="utf-8")
    byline = [outline.author, date.today().isoformat(), f"Learnscope {__version__}"]
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        title=_title(outline),
        byline=" · ".join(filter(None, byline)),
        remarks=outline.remarks,
        chapters=chapters,
        sources=sources,
        on_paper=on_paper,
        figure=_FIGURE.dots(DPI),
        theme=LIGHT,
        language=language(),
        settings_title=_("Settings"),
    )
