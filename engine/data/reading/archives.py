"""A check of an XLSX or ODS file, to refuse what would exhaust memory in calamine.

calamine lays out a sheet's whole rectangle, so two cells far apart in a tiny file are enough.
"""

import io
import re
import zipfile

from learnscope.engine.data.reading.header import LOOK_AHEAD
from learnscope.engine.data.tables.limits import check_shape, check_unpacked
from learnscope.engine.runtime.progress import Progress, Task

_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d{1,10})"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^<>]*)")
_REPEATS = re.compile(rb'-repeated="(\d{1,20})"')
_LONGEST_TAG = 2**16


def check_archive(content: bytes) -> Task[None]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        total = sum(part.file_size for part in archive.infolist())
        check_unpacked(total, len(content))
        done = 0
        for part in archive.infolist():
            extent, rest = _Extent(), b""
            # Reading to the end also checks that the part is no larger than it claims.
            with archive.open(part) as stream:
                while chunk := stream.read(2**18):
                    xml, end, rest = (rest[-_LONGEST_TAG:] + chunk).rpartition(b">")
                    if "worksheets/" in part.filename:
                        extent.add_xlsx(xml + end)
                    elif part.filename == "content.xml":
                        extent.add_ods(xml)
                    done += len(chunk)
                    yield Progress(done, total)


class _Extent:
    """How far the filled cells of a sheet reach."""

    def __init__(self) -> None:
        self._rows = self._columns = 0
        self._row = self._column = 0

    def add_xlsx(self, xml: bytes) -> None:
        """Each cell has an address, such as B7."""
        if cells := _FILLED_CELL.findall(xml):
            letters, numbers = zip(*cells, strict=True)
            self._reach(max(map(int, set(numbers))), max(map(_column_number, set(letters))))

    def add_ods(self, xml: bytes) -> None:
        """Rows and cells follow one another, and each may stand for a number of equal ones."""
        for kind, attributes in _ODS_TAG.findall(xml):
            count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
            if kind == b"table":
                self._rows = self._columns = self._row = 0
            elif kind == b"table-row":
                self._row, self._column = self._row + count, 0
            else:
                self._column += count
                if b"value" in attributes:
                    self._reach(self._row, self._column)

    def _reach(self, row: int, column: int) -> None:
        if row > self._rows or column > self._columns:
            self._rows, self._columns = max(self._rows, row), max(self._columns, column)
            check_shape(self._rows, self._columns, LOOK_AHEAD)


def _column_number(letters: bytes) -> int:
    return sum(
        (letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1][:4])
    )
