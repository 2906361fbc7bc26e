"""Paragraphs and formulas on screen."""

import html
import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QVBoxLayout, QWidget

from learnscope.engine.teaching.prose import Block, DisplayMath, Paragraph
from learnscope.gui.style.theme import GAP, SIDE_PANEL_WIDTH, scaled
from learnscope.gui.style.widgets import column, delete_widget

MARGIN = GAP + 4
TEXT_WIDTH = SIDE_PANEL_WIDTH - 2 * MARGIN - GAP - 1


class ProseView(QWidget):
    """A column of paragraphs and formulas. Widgets are reused, so that nothing flickers."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: Sequence[Block] = ()
        self._views: list[_ParagraphView | _FormulaView] = []
        self._layout = column()
        self.setLayout(self._layout)

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        if list(map(type, blocks)) != list(map(type, self.blocks)):
            while self._views:
                delete_widget(self._views.pop())
            for block in blocks:
                self._views.append(
                    _FormulaView() if isinstance(block, DisplayMath) else _ParagraphView()
                )
                self._layout.addWidget(self._views[-1])
        self.blocks = blocks
        for view, block in zip(self._views, blocks, strict=True):
            view.show_block(block)
        self.setVisible(bool(blocks))


def scroll_area(layout: QVBoxLayout) -> QScrollArea:
    """A frameless area that scrolls a layout vertically."""
    page, scroller = QWidget(), QScrollArea(widgetResizable=True)
    page.setLayout(layout)
    scroller.setWidget(page)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return scroller


class _ParagraphView(QLabel):
    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFixedWidth(scaled(TEXT_WIDTH))

    def heightForWidth(self, width: int) -> int:
        # A layout asks with its own width, at which the text may take a line less.
        return super().heightForWidth(self.maximumWidth())

    def show_block(self, block: Block) -> None:
        assert isinstance(block, Paragraph)
        is_heading = block.role == "heading"
        spans = "".join(
            f'<span style="font-weight: {600 if span.is_bold or is_heading else 400}">'
            f"{html.escape(span.text)}</span>"
            for span in block.spans
        )
        self.setContentsMargins(0, scaled(GAP // 2) * is_heading, 0, 0)
        self.setText(f'<p style="line-height: 112%">{spans}</p>')


class _FormulaView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._svg, self._area = "", QRectF()

    def show_block(self, block: Block) -> None:
        assert isinstance(block, DisplayMath)
        room = scaled(TEXT_WIDTH)
        scale = min(room / TEXT_WIDTH, room / max(block.width, 1), room / max(block.height, 1))
        width, height = block.width * scale, block.height * scale
        self._svg, self._area = block.svg, QRectF((room - width) / 2, 1, width, height)
        self.setFixedSize(room, math.ceil(height) + 2)
        self.setAccessibleName(block.text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        coloured = self._svg.replace("currentColor", self.palette().text().color().name())
        with QPainter(self) as painter:
            QSvgRenderer(coloured.encode()).render(painter, self._area)
