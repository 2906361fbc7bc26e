"""A report as lines on pages.

QTextDocument would break words and numbers to fit a table, cannot keep a short table whole,
and may print a repeated header over the next table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF

from learnscope.engine.core.i18n import _
from learnscope.engine.export.page import Page
from learnscope.engine.export.report import Chapter, Sheet
from learnscope.engine.results.result import Plot
from learnscope.gui.export.relay import DPI
from learnscope.gui.style.theme import LIGHT

FIGURE = Page(width=170, height=94)
WIDTH, HEIGHT = FIGURE.dots(DPI)[0], round(257 / 25.4 * DPI)
"""The part of an A4 page inside its margins, in pixels."""

_TABLE_SIZES = (11, 10, 9, 8)
_BETWEEN_COLUMNS = 12
_WIDEST_WORD = 0.45 * WIDTH
_SHORT_TABLE = HEIGHT / 2
_FEWEST_ROWS = 3
"""A long table leaves no fewer rows than this on its first or last page."""


class Style(NamedTuple):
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


@cache
def _metrics(style: Style) -> QFontMetricsF:
    return QFontMetricsF(style.font)


class Words(NamedTuple):
    left: float
    text: str
    style: Style


@dataclass(frozen=True)
class Line:
    """A strip of the page. `header` goes above it if it starts a page."""

    height: float
    words: Sequence[Words] = ()
    plot: Plot | None = None
    ground: str = ""
    width: float = WIDTH
    keeps_with_next: bool = False
    header: Sequence["Line"] = ()


class _Cell(NamedTuple):
    text: str
    style: Style
    left: float = 0
    width: float = WIDTH
    to_left: bool = True


def pages(title: str, byline: str, remarks: str, chapters: Sequence[Chapter]) -> list[list[Line]]:
    sections = [list(_chapter(chapter)) for chapter in chapters]
    sections[0][:0] = [
        *_row([_Cell(title, Style(24, bold=True))]),
        *_row([_Cell(byline, Style(12, LIGHT.muted))], padding=6),
        *_released(_row([_Cell(remarks, Style(12))], padding=6) if remarks else []),
        Line(8),
    ]
    return [page for section in sections for page in _paginated(section)]


def _paginated(lines: Sequence[Line]) -> Iterator[list[Line]]:
    page: list[Line] = []
    for group in _groups(lines):
        # What no page can hold has to break anyway, and may as well start here.
        is_moved = _height(page) + _height(group) > HEIGHT >= _height([*group[0].header, *group])
        for line in group:
            if is_moved or _height(page) + line.height > HEIGHT:
                yield page
                page, is_moved = list(line.header), False
            page.append(line)
    yield page


def _groups(lines: Sequence[Line]) -> Iterator[list[Line]]:
    group = []
    for line in lines:
        group.append(line)
        if not line.keeps_with_next or line is lines[-1]:
            yield group
            group = []


def _height(lines: Sequence[Line]) -> float:
    return sum(line.height for line in lines)


def _released(lines: Sequence[Line]) -> list[Line]:
    """Lines that a page may end between."""
    return [replace(line, keeps_with_next=False) for line in lines]


def _closed(lines: Sequence[Line]) -> list[Line]:
    """Lines that a page may end after."""
    return [*lines[:-1], *_released(lines[-1:])]


def _chapter(chapter: Chapter) -> Iterator[Line]:
    yield from _row([_Cell(chapter.title, Style(18, bold=True))], padding=4)
    yield from _values(chapter.values)
    notes = [(text, LIGHT.problem_wash) for text in chapter.omissions]
    for text, ground in notes + [(text, LIGHT.accent_wash) for text in chapter.notes]:
        lines = _row([_Cell(text, Style(11), 8, WIDTH - 16)], padding=4)
        yield from _closed([_space(4), *(replace(line, ground=ground) for line in lines)])
    for plot in chapter.plots:
        yield from (_space(8), Line(FIGURE.dots(DPI)[1], plot=plot))
    for sheet in chapter.sheets:
        yield from _sheet(sheet)
    yield from _settings(chapter.settings)


def _values(values: Sequence[tuple[str, str]]) -> Iterator[Line]:
    """Labels over their numbers, as many to a row as fit."""
    small, large = Style(11, LIGHT.muted), Style(16, bold=True)
    rows: list[list[tuple[_Cell, _Cell]]] = []
    left = float(WIDTH)
    for label, value in values:
        width = min(max(small.width(label), large.width(value)), WIDTH)
        if left + width > WIDTH:
            rows.append([])
            left = 0
        rows[-1].append((_Cell(label, small, left, width), _Cell(value, large, left, width)))
        left += width + 2 * _BETWEEN_COLUMNS
    for row in rows:
        labels, numbers = zip(*row, strict=True)
        yield from _closed([*_row(labels), *_row(numbers), _space(6)])


def _settings(settings: Sequence[tuple[str, str]]) -> list[Line]:
    label, value, half = Style(11, LIGHT.muted), Style(11), WIDTH / 2
    lines = _caption(_("Settings"))
    for start in range(0, len(settings), 2):
        cells = []
        for left, (name, text) in zip((0, half), settings[start : start + 2], strict=False):
            cells.append(_Cell(name, label, left, 0.4 * half - _BETWEEN_COLUMNS))
            cells.append(_Cell(text, value, left + 0.4 * half, 0.6 * half - _BETWEEN_COLUMNS))
        lines += _row(cells, padding=2)
    return _closed(lines)


def _sheet(sheet: Sheet) -> Iterator[Line]:
    """In the largest type that fits, or else in parts, each led by the first column."""
    columns = list(zip(sheet.heads, *sheet.rows, strict=True))
    for size in _TABLE_SIZES:
        least = [_least_width(column, Style(size)) for column in columns]
        if _fits(least):
            break
    parts = [[0]]
    for place in range(1, len(columns)):
        if not _fits([least[each] for each in (*parts[-1], place)]):
            parts.append([0])
        parts[-1].append(place)
    for part in parts:
        most = [max(map(Style(size).width, columns[place])) for place in part]
        widths = _column_widths([least[place] for place in part], most)
        yield from _table(sheet, dict(zip(part, widths, strict=True)), size)


def _least_width(texts: Sequence[str], style: Style) -> float:
    """That of the longest word, and enough that long text does not become a tower of words."""
    word = max((style.width(word) for text in texts for word in text.split()), default=0)
    return min(max(word, max(map(style.width, texts)) / 8), _WIDEST_WORD)


def _fits(widths: Sequence[float]) -> bool:
    return sum(widths) + _BETWEEN_COLUMNS * (len(widths) - 1) <= WIDTH


def _column_widths(least: Sequence[float], most: Sequence[float]) -> list[float]:
    """Spare room goes first to the columns that need little of it to avoid wrapping."""
    widths = list(least)
    spare = WIDTH - _BETWEEN_COLUMNS * (len(widths) - 1) - sum(widths)
    order = sorted(range(len(widths)), key=lambda place: most[place] - least[place])
    for served, place in enumerate(order):
        extra = min(most[place] - least[place], spare / (len(order) - served))
        widths[place] += extra
        spare -= extra
    return widths


def _table(sheet: Sheet, widths: dict[int, float], size: int) -> Iterator[Line]:
    gap = min((WIDTH - sum(widths.values())) / max(len(widths) - 1, 1), 4 * _BETWEEN_COLUMNS)
    lefts, left = {}, 0.0
    for place, width in widths.items():
        lefts[place], left = left, left + width + gap

    def row(texts: Sequence[str], style: Style) -> list[Line]:
        cells = [_Cell(texts[k], style, lefts[k], widths[k], sheet.left[k]) for k in widths]
        return _row(cells, padding=2)

    rule = replace(_space(1), ground=LIGHT.border, width=left - gap)
    header = [*_caption(sheet.title), *row(sheet.heads, Style(size, LIGHT.muted)), rule]
    rows = [row(texts, Style(size)) for texts in sheet.rows]
    if sheet.remark:
        rows[-1] += _row([_Cell(sheet.remark, Style(11, LIGHT.muted))], padding=4)
    is_long = _height(header) + sum(map(_height, rows)) > _SHORT_TABLE
    repeated = header if _height(header) < _SHORT_TABLE else ()
    yield from header
    for count, lines in enumerate(rows, 1):
        may_end = count == len(rows) or (
            is_long and _FEWEST_ROWS <= count <= len(rows) - _FEWEST_ROWS
        )
        yield from (
            replace(each, header=repeated) for each in (_closed(lines) if may_end else lines)
        )


def _caption(title: str) -> list[Line]:
    return [_space(14), *_row([_Cell(title, Style(13, bold=True))], padding=2)]


def _space(height: float) -> Line:
    return Line(height, keeps_with_next=True)


def _row(cells: Sequence[_Cell], padding: float = 0) -> list[Line]:
    """Cells side by side, each wrapped in its own width. It is kept with whatever follows."""
    height = round(1.35 * max(cell.style.size for cell in cells))
    columns = [[_placed(cell, text) for text in _wrapped(cell)] for cell in cells]
    lines = [
        Line(height, list(filter(None, words)), keeps_with_next=True)
        for words in zip_longest(*columns)
    ]
    return [_space(padding), *lines, _space(padding)]


def _placed(cell: _Cell, text: str) -> Words:
    indent = 0 if cell.to_left else cell.width - cell.style.width(text)
    return Words(cell.left + indent, text, cell.style)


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
