"""CSV, TSV and other text with one row to a line."""

import io
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from statistics import mode

import numpy as np

from engine.arrays import Bools
from engine.data.reading.assembly import LONGEST_FOOTER, Assembly, assemble
from engine.data.reading.cells import BLOCK, Cells, add_rows
from engine.data.reading.header import LOOK_AHEAD, find_start, is_filled, rows_needed
from engine.data.reading.limits import check_shape
from engine.data.reading.numbers import is_number
from engine.data.reading.options import ReadOptions
from engine.data.reading.outcome import Reading, no_data, rows_named
from engine.data.reading.separators import SIGNS, find_separator, split
from engine.data.reading.text import find_encoding, lines, occurrences, opened, progress
from engine.data.reading.variables import Column
from engine.errors import InputError
from engine.i18n import _
from engine.progress import Progress, Stage, blocks

_HEAD_CELLS = 2_000


def read_delimited(
    content: bytes, suffix: str, options: ReadOptions, most_rows: int | None
) -> Stage[Reading]:
    notes: list[str] = []
    encoding = yield from find_encoding(content, options.encoding, notes)
    separator = options.separator
    if separator == "auto":
        with opened(content, encoding) as stream:
            above = int(options.header) - 1 if options.header.isdecimal() else 0
            sample = list(islice(lines(stream), above, above + LOOK_AHEAD))
        separator = find_separator(sample, suffix)
    commas_apply = separator == "comma" or (separator == "none" and suffix != ".tsv")
    options = replace(options, encoding=encoding, separator=separator)
    file = _File(content, options, "point" if commas_apply else "", notes, most_rows)
    made = yield from file.read(as_text=())
    # Numbers have lost their spelling by the time that their column turns out to be text.
    doubtful = [column.cells for column in made.columns if column.needs_spelling]
    if spoilt := [index for index in file.plain if file.columns[index] in doubtful]:
        made = yield from file.read(as_text=spoilt)
    table = replace(made.table, notes=(*made.table.notes, *(yield from file.short_rows(made.kept))))
    used = replace(options, header=file.start.option, numbers=made.numbers)
    return Reading(table, used, ("encoding", "separator", "header", "numbers"))


class _File:
    """Python reads the head of a file, which is all of a small one, and pandas the rest."""

    def __init__(
        self,
        content: bytes,
        options: ReadOptions,
        usual_mark: str,
        notes: list[str],
        most_rows: int | None,
    ) -> None:
        self.content = content
        self.options = options
        self.usual_mark = usual_mark
        self.notes = notes
        self.most_rows = most_rows

    def read(self, as_text: Collection[int]) -> Stage[Assembly]:
        with opened(self.content, self.options.encoding) as stream:
            head, self.whole = yield from self._head(split(lines(stream), self.options.separator))
            self.start = find_start(head, self.options.header)
            body = head[self.start.body :]
            notes = [*self.notes, *self.start.notes]
            names = self._names(body, notes)
            check_shape(0, self.width)
            for number, row in enumerate(body, self.start.body + 1):
                self._check_length(number, row)
            self.columns = [Cells() for _index in range(self.width)]
            for block in blocks(len(body), max(BLOCK // self.width, 10)):
                add_rows(self.columns, body[block])
                yield Progress(0, 1)
            self.plain: set[int] = set()
            if not self.whole and self.most_rows is None:
                yield from self._read_rest(stream, as_text)
        numbers = self.options.numbers
        return (
            yield from assemble(
                self.columns, names, notes, numbers, self.usual_mark, self.most_rows
            )
        )

    def _head(self, rows: Iterator[list[str]]) -> Stage[tuple[list[list[str]], bool]]:
        """The first rows, and whether they are all."""
        wanted = rows_needed(self.options.header) + (self.most_rows or 0)
        head, cells = [], 0
        for row in rows:
            head.append(row)
            if filled := is_filled(row):
                wanted -= 1
                cells += len(row)
            check_shape(len(head), len(row) - 1)
            if filled and wanted < 0 and cells > _HEAD_CELLS:
                return head, False
            if len(head) % 50 == 0:
                yield Progress(0, 1)
        return head, True

    def _names(self, body: list[list[str]], notes: list[str]) -> tuple[str, ...]:
        """The header, mended if it lacks a cell for row names. Also sets `width` and `usual`."""
        names = self.start.names
        rows = [row for row in body[: 10 * LOOK_AHEAD] if is_filled(row)]
        if not rows:
            raise no_data()
        self.usual = mode([len(row) for row in rows if len(row) > 1] or [1])
        full = [row for row in rows if len(row) == self.usual]
        short = names and self.usual == len(names) + 1 and any(row[-1].strip() for row in full)
        if short and 2 * len(full) > len(rows) and _are_row_names([row[0] for row in full]):
            notes.append(_("The header is one cell short, so the first column is row names."))
            names = ("", *names)
        self.width = len(names) or self.usual
        self.trailing = max(self.usual - self.width, 0)
        return names

    def _check_length(self, number: int, row: list[str]) -> None:
        if is_filled(row[self.width :]) and not row[0].startswith("# "):
            message = _(
                "Row {row} of the file has {cells:,} cells, but the table has {width:,} columns. "
                "Check the separator and the header row, and quote cells that hold a separator."
            )
            text = message.format(row=number, cells=len(row), width=self.width)
            raise InputError(text, "separator")

    def _read_rest(self, stream: io.TextIOWrapper, as_text: Collection[int]) -> Stage[None]:
        from engine.data.reading.bulk import Irregular, read_rest

        studied = []
        for cells in self.columns:
            studied.append(Column("", cells))
            yield from studied[-1].study(self.options.numbers)
        proved = [column.mark for column in studied if column.mark]
        mark = mode(proved) if proved else self.usual_mark
        if mark == "comma" == self.options.separator:
            mark = ""
        agreed = len(set(proved)) < 2
        self.plain = {
            index
            for index, column in enumerate(studied)
            if column.numeric and index not in as_text
            if column.mark == mark or (agreed and not column.mark)
        }
        columns = [*self.columns, *(Cells() for _index in range(self.trailing))]
        spaced = yield from self._is_spaced()
        try:
            yield from read_rest(stream, self.options.separator, columns, self.plain, mark, spaced)
            if any(len(cells.words) > 1 for cells in columns[self.width :]):
                raise Irregular
        except Irregular:
            yield from self._read_slowly()

    def _is_spaced(self) -> Stage[bool]:
        """Whether spaces may stand before a quoted cell, or are the habit of the file."""
        habit = f"{SIGNS[self.options.separator]} ".encode() in self.content[: 2**16]
        if habit or self.options.encoding == "utf-16":
            return True
        return b'"' in self.content and (yield from occurrences(self.content, ' "')) > 0

    def _body(self) -> Iterator[tuple[list[list[str]], Progress]]:
        with opened(self.content, self.options.encoding) as stream:
            rows = islice(split(lines(stream), self.options.separator), self.start.body, None)
            while block := list(islice(rows, max(BLOCK // self.width, 10))):
                yield block, progress(stream)

    def _read_slowly(self) -> Stage[None]:
        """Start again without pandas, which neither names a long row rightly nor forgives one."""
        self.plain = set()
        self.columns = [Cells() for _index in range(self.width)]
        count = 0
        for block, reached in self._body():
            for number, row in enumerate(block, self.start.body + count + 1):
                self._check_length(number, row)
            count += len(block)
            check_shape(count, self.width, LONGEST_FOOTER)
            add_rows(self.columns, block)
            yield reached

    def short_rows(self, kept: Bools) -> Stage[list[str]]:
        """Notes on rows that lack cells. If only an unfinished last line does, the file is cut."""
        last = next(cells for cells in reversed(self.columns) if len(cells.codes) == kept.sum())
        if not last.blank().any() or (not self.whole and (yield from self._has_all_signs(kept))):
            return []
        lengths: list[int] = []
        for block, reached in self._body():
            lengths += map(len, block)
            if len(lengths) >= len(kept):
                break
            yield reached
        short = np.array(lengths[: len(kept)]) < self.columns.index(last) + 1
        unfinished = not self.content.rstrip(b"\0").endswith((b"\n", b"\r"))
        alone = kept[-1] and short[-1] and short[kept].sum() == 1
        if unfinished and alone and self.options.separator != "tab":
            raise InputError(_("The file seems to be cut off: its last row stops short."))
        message = _("Cells are lacking, and count as missing from the right, in {rows}.")
        return [message.format(rows=rows_named(short[kept]))] if short[kept].any() else []

    def _has_all_signs(self, kept: Bools) -> Stage[bool]:
        """Whether the file has just the separators that full rows need, which saves a reading."""
        count = yield from occurrences(self.content, SIGNS[self.options.separator])
        return count == (int(kept.sum()) + bool(self.start.names)) * (self.usual - 1)


def _are_row_names(cells: list[str]) -> bool:
    """Different words or rising whole numbers, unlike halves of numbers split at their comma."""
    if all(cell.isdecimal() and len(cell) < 16 for cell in cells):
        return all(int(a) < int(b) for a, b in pairwise(cells))
    return len(set(cells)) == len(cells) and not all(map(is_number, cells))
