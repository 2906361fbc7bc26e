"""A report as lines on pages.

QTextDocument would break words and numbers to fit a table, cannot keep a short table whole,
and may print a repeated header over the next table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, zip_longest
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF
from PySide6.QtSvg import QSvgRenderer

from learnscope.engine.export.page import Page
from learnscope.engine.export.report import Chapter, Passage, TextTable
from learnscope.engine.results.result import Plot
from learnscope.gui.export.paint_device import DPI
from learnscope.gui.style.theme import LIGHT

FIGURE = Page(width=170, height=94)
WIDTH, HEIGHT = FIGURE.dots(DPI)[0], round(257 / 25.4 * DPI)
"""The part of an A4 page inside its margins, in pixels."""

_TABLE_SIZES = (11, 10, 9, 8)
_COLUMN_GAP = 12
_WIDEST_WORD = 0.45 * WIDTH
_SHORT_TABLE = HEIGHT / 2
_FORMULA_SCALE = 0.8
_MARKED = {"right": LIGHT.accent_wash, "wrong": LIGHT.problem_wash}
_MIN_ROWS_AT_BREAK = 3
"""A long table leaves no fewer rows than this on its first or last page."""


class TextStyle(NamedTuple):
    """A font size in pixels, with its colour and weight."""

    size: int
    colour: str = LIGHT.text
    bold: bool = False

    @property
    def font(self) -> QFont:
        font = QFont(LIGHT.font(self.size, self.bold))
        # Hinting would round the widths of letters to the screen's pixels.
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def width(self, text: str) -> float:
        return _metrics(self).horizontalAdvance(text)


_QUIET = TextStyle(11, LIGHT.muted)


@cache
def _metrics(style: TextStyle) -> QFontMetricsF:
    return QFontMetricsF(style.font)


class TextRun(NamedTuple):
    """Text in one style, `left` pixels from the margin."""

    left: float
    text: str
    style: TextStyle


@dataclass(frozen=True)
class PageLine:
    """A horizontal strip of the page. `header` is repeated above it if it starts a page."""

    height: float
    runs: Sequence[TextRun] = ()
    plot: Plot | None = None
    svg: str = ""
    background: str = ""
    width: float = WIDTH
    keeps_with_next: bool = False
    header: Sequence["PageLine"] = ()


class _Cell(NamedTuple):
    text: str
    style: TextStyle
    left: float = 0
    width: float = WIDTH
    is_left_aligned: bool = True


def pages(
    title: str, byline: str, remarks: str, chapters: Sequence[Chapter]
) -> list[list[PageLine]]:
    """Lay a report out as pages of lines."""
    heading = [
        *_row([_Cell(title, TextStyle(24, bold=True))]),
        *_row([_Cell(byline, TextStyle(12, LIGHT.muted))], padding=6),
        *_allow_breaks(_row([_Cell(remarks, TextStyle(12))], padding=6) if remarks else []),
    ]
    sections = [heading]
    for chapter in chapters:
        if chapter.starts_page:
            sections.append([])
        sections[-1] += _chapter(chapter)
    return [page for section in sections for page in _paginated(section)]


def _paginated(lines: Sequence[PageLine]) -> Iterator[list[PageLine]]:
    page: list[PageLine] = []
    for group in _groups(lines):
        # What no page can hold has to break anyway, and may as well start here.
        is_moved = _height(page) + _height(group) > HEIGHT >= _height([*group[0].header, *group])
        for line in group:
            if is_moved or _height(page) + line.height > HEIGHT:
                yield page
                page, is_moved = list(line.header), False
            page.append(line)
    yield page


def _groups(lines: Sequence[PageLine]) -> Iterator[list[PageLine]]:
    group = []
    for line in lines:
        group.append(line)
        if not line.keeps_with_next or line is lines[-1]:
            yield group
            group = []


def _height(lines: Sequence[PageLine]) -> float:
    return sum(line.height for line in lines)


def _allow_breaks(lines: Sequence[PageLine]) -> list[PageLine]:
    """Lines that a page may end between."""
    return [replace(line, keeps_with_next=False) for line in lines]


def _allow_break_after(lines: Sequence[PageLine]) -> list[PageLine]:
    """Lines that a page may end after."""
    return [*lines[:-1], *_allow_breaks(lines[-1:])]


def _chapter(chapter: Chapter) -> Iterator[PageLine]:
    if chapter.title:
        yield from (_space(12), *_row([_Cell(chapter.title, TextStyle(18, bold=True))], padding=4))
    if chapter.caption:
        yield from (_space(12), *_row([_Cell(chapter.caption, _QUIET)], padding=2))
    yield from _values(chapter.values)
    if not chapter.settings:
        yield from (line for passage in chapter.passages for line in _passage(passage))
    notes = [(text, LIGHT.problem_wash) for text in chapter.omissions]
    for text, background in notes + [(text, LIGHT.accent_wash) for text in chapter.notes]:
        lines = _boxed(text, background)
        yield from lines if chapter.caption else _allow_break_after(lines)
    for plot in chapter.plots:
        yield from (_space(8), PageLine(FIGURE.dots(DPI)[1], plot=plot))
    for sheet in chapter.sheets:
        # An item's caption already parts the table from what is above it.
        yield from islice(_sheet(sheet), bool(chapter.caption), None)
    if chapter.settings:
        yield from _settings(chapter.settings_title, chapter.settings)
        yield from (line for passage in chapter.passages for line in _passage(passage))


def _passage(passage: Passage) -> list[PageLine]:
    if passage.svg:
        size = QSvgRenderer(passage.svg.encode()).viewBoxF().size()
        scale = min(_FORMULA_SCALE, WIDTH / max(size.width(), size.height(), 1))
        return [PageLine(scale * size.height(), svg=passage.svg, width=scale * size.width())]
    if passage.role == "heading":
        return _caption(passage.text)
    if background := _MARKED.get(passage.role):
        return _allow_break_after(_boxed(passage.text, background))
    style = _QUIET if passage.role == "quiet" else TextStyle(12)
    lines = _row([_Cell(passage.text, style)], padding=3)
    # No page starts or ends with a single line of a paragraph.
    middle = _allow_breaks(lines[2:-3])
    return _allow_break_after([*lines[:2], *middle, *lines[2 + len(middle) :]])


def _boxed(text: str, background: str) -> list[PageLine]:
    lines = _row([_Cell(text, TextStyle(11), 8, WIDTH - 16)], padding=4)
    return [_space(4), *(replace(line, background=background) for line in lines)]


def _values(values: Sequence[tuple[str, str]]) -> Iterator[PageLine]:
    """Labels over their numbers, as many to a row as fit."""
    small, large = _QUIET, TextStyle(16, bold=True)
    rows: list[list[tuple[_Cell, _Cell]]] = []
    left = float(WIDTH)
    for label, value in values:
        width = min(max(small.width(label), large.width(value)), WIDTH)
        if left + width > WIDTH:
            rows.append([])
            left = 0
        rows[-1].append((_Cell(label, small, left, width), _Cell(value, large, left, width)))
        left += width + 2 * _COLUMN_GAP
    for row in rows:
        labels, numbers = zip(*row, strict=True)
        yield from _allow_break_after([*_row(labels), *_row(numbers), _space(6)])


def _settings(title: str, settings: Sequence[tuple[str, str]]) -> list[PageLine]:
    label, value, half = _QUIET, TextStyle(11), WIDTH / 2
    lines = _caption(title)
    for start in range(0, len(settings), 2):
        cells = []
        for left, (name, text) in zip((0, half), settings[start : start + 2], strict=False):
            cells.append(_Cell(name, label, left, 0.4 * half - _COLUMN_GAP))
            cells.append(_Cell(text, value, left + 0.4 * half, 0.6 * half - _COLUMN_GAP))
        lines += _row(cells, padding=2)
    return _allow_break_after(lines)


def _sheet(sheet: TextTable) -> Iterator[PageLine]:
    """Set a table in the largest font that fits, or else in parts that repeat column one."""
    columns = list(zip(sheet.heads, *sheet.rows, strict=True))
    for size in _TABLE_SIZES:
        minimum = [_minimum_width(column, TextStyle(size)) for column in columns]
        if _fits(minimum):
            break
    parts = [[0]]
    for index in range(1, len(columns)):
        if not _fits([minimum[each] for each in (*parts[-1], index)]):
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        preferred = [max(map(TextStyle(size).width, columns[index])) for index in part]
        widths = _column_widths([minimum[index] for index in part], preferred)
        yield from _table(sheet, dict(zip(part, widths, strict=True)), size)


def _minimum_width(texts: Sequence[str], style: TextStyle) -> float:
    """That of the longest word, and enough that long text does not become a tower of words."""
    word = max((style.width(word) for text in texts for word in text.split()), default=0)
    return min(max(word, max(map(style.width, texts)) / 3), _WIDEST_WORD)


def _fits(widths: Sequence[float]) -> bool:
    return sum(widths) + _COLUMN_GAP * (len(widths) - 1) <= WIDTH


def _column_widths(minimum: Sequence[float], preferred: Sequence[float]) -> list[float]:
    """Spare room goes first to the columns that need little of it to avoid wrapping."""
    widths = list(minimum)
    spare = WIDTH - _COLUMN_GAP * (len(widths) - 1) - sum(widths)
    order = sorted(range(len(widths)), key=lambda index: preferred[index] - minimum[index])
    for served, index in enumerate(order):
        extra = min(preferred[index] - minimum[index], spare / (len(order) - served))
        widths[index] += extra
        spare -= extra
    return widths


def _table(sheet: TextTable, widths: dict[int, float], size: int) -> Iterator[PageLine]:
    gap = min((WIDTH - sum(widths.values())) / max(len(widths) - 1, 1), 4 * _COLUMN_GAP)
    lefts, left = {}, 0.0
    for index, width in widths.items():
        lefts[index], left = left, left + width + gap

    def row(texts: Sequence[str], style: TextStyle) -> list[PageLine]:
        cells = [_Cell(texts[k], style, lefts[k], widths[k], sheet.left[k]) for k in widths]
        return _row(cells, padding=2)

    rule = replace(_space(1), background=LIGHT.border, width=left - gap)
    header = [*_caption(sheet.title), *row(sheet.heads, TextStyle(size, LIGHT.muted)), rule]
    rows = [row(texts, TextStyle(size)) for texts in sheet.rows]
    if sheet.remark:
        rows[-1] += _row([_Cell(sheet.remark, _QUIET)], padding=4)
    is_long = _height(header) + sum(map(_height, rows)) > _SHORT_TABLE
    repeated = header if _height(header) < _SHORT_TABLE else ()
    yield from header
    for count, lines in enumerate(rows, 1):
        may_end = count == len(rows) or (
            is_long and _MIN_ROWS_AT_BREAK <= count <= len(rows) - _MIN_ROWS_AT_BREAK
        )
        yield from (
            replace(each, header=repeated)
            for each in (_allow_break_after(lines) if may_end else lines)
        )


def _caption(title: str) -> list[PageLine]:
    return [_space(14), *_row([_Cell(title, TextStyle(13, bold=True))], padding=2)]


def _space(height: float) -> PageLine:
    return PageLine(height, keeps_with_next=True)


def _row(cells: Sequence[_Cell], padding: float = 0) -> list[PageLine]:
    """Cells side by side, each wrapped in its own width. It is kept with whatever follows."""
    height = round(1.35 * max(cell.style.size for cell in cells))
    columns = [[_aligned_run(cell, text) for text in _wrapped(cell)] for cell in cells]
    lines = [
        PageLine(height, list(filter(None, runs)), keeps_with_next=True)
        for runs in zip_longest(*columns)
    ]
    return [_space(padding), *lines, _space(padding)]


def _aligned_run(cell: _Cell, text: str) -> TextRun:
    indent = 0 if cell.is_left_aligned else cell.width - cell.style.width(text)
    return TextRun(cell.left + indent, text, cell.style)


def _wrapped(cell: _Cell) -> Iterator[str]:
    """Lines end at spaces. Only a word that is wider than the whole cell is broken."""

    def fits(text: str) -> bool:
        return cell.style.width(text.rstrip()) <= cell.width + 0.1

    for paragraph in cell.text.expandtabs(4).splitlines():
        line = ""
        for word in re.findall(r"\S+\s*|\s+", paragraph):
            for piece in [word] if fits(word) else word:
                if line and not fits(line + piece):
                    yield line.rstrip()
                    line = ""
                line += piece
        yield line.rstrip()
