"""Cells of a spreadsheet that are merged, and so share the value of the first."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from learnscope.engine.data.reading.cells import BLOCK, Cell, Row
from learnscope.engine.runtime.progress import Progress, Task

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class MergedRange(NamedTuple):
    """The indices of its first and last rows and columns."""

    top: int
    left: int
    bottom: int
    right: int


def filled_rows(rows: Iterable[Row], first: int, merged: Sequence[MergedRange]) -> Iterator[Row]:
    """The rows from index `first` on, with each range's value in all its cells.

    A range across an otherwise empty row is a heading or a footnote, and stays one cell.
    """
    waiting = sorted((area for area in merged if area.top >= first), reverse=True)
    begun: list[tuple[MergedRange, Cell]] = []
    for index, row in enumerate(rows, first):
        while waiting and waiting[-1].top == index:
            area = waiting.pop()
            is_alone = area.right > area.left and len(row) - row.count("") == 1
            if area.left < len(row) and not is_alone:
                begun.append((area, row[area.left]))
        begun = [(area, value) for area, value in begun if area.bottom >= index]
        if not (begun and row):
            yield row
            continue
        cells = list(row)
        for area, value in begun:
            span = slice(area.left, area.right + 1)
            cells[span] = [value] * len(cells[span])
        yield cells


def ods_ranges(content: bytes, sheet: str) -> Task[list[MergedRange]]:
    """The ranges of a sheet in an ODS file, which calamine does not give."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    ranges: list[MergedRange] = []
    if b"-spanned=" not in xml:
        return ranges
    row = 0
    for count, (_end, element) in enumerate(ElementTree.iterparse(io.BytesIO(xml))):
        if element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    ranges.append(MergedRange(row, column, row + down - 1, column + across - 1))
                column += _count(cell, "columns-repeated")
            row += _count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                return ranges
            ranges, row = [], 0
        if count % BLOCK == 0:
            yield Progress(0, 1)
    return []


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
