"""The cells of a column, gathered block by block before anything is made of them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import TypeAlias

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.dates import date_text
from learnscope.engine.data.tables.limits import LONGEST_FOOTER, check_shape

Cell: TypeAlias = str | float
Row: TypeAlias = Sequence[Cell]
BLOCK = 5_000
"""How many cells Python may work through between two yields."""


def cell_text(cell: Cell) -> str:
    """A cell as text, without the spaces and invisible marks around it."""
    if not isinstance(cell, str):
        return f"{cell:.15g}" if float(f"{cell:.15g}") == cell else repr(float(cell))
    if cell.isascii():
        return cell.strip()
    bare = cell.strip().strip("\ufeff\u200b\u200e\u200f").strip()
    return unicodedata.normalize("NFC", bare.replace("\u00a0", " "))


def datetime_text(iso: str) -> str:
    """An ISO date and time as a level, without the time if it is midnight."""
    return iso.replace("T", " ").removesuffix(" 00:00:00")


class Cells:
    """A column's raw cells. Each is one of `numbers`, or else the word that its code names.

    Word 0 is blank. Rules are applied once to each distinct word, however often it occurs.
    Once `clock` is set, `numbers` are dates, with that offset from UTC or NaN for none.
    """

    def __init__(self) -> None:
        self.words = [""]
        self.numbers: Floats = np.empty(0)
        self.codes: Ints = np.empty(0, np.int32)
        self.clock: float | None = None
        self._code_of = {"": 0}
        self._blocks: list[tuple[Floats | None, Ints | None]] = []

    def code(self, word: str) -> int:
        """A word's index in `words`, to which a new one is added."""
        if (code := self._code_of.get(word)) is not None:
            return code
        word = cell_text(word)
        code = self._code_of.setdefault(word, len(self.words))
        if code == len(self.words):
            self.words.append(word)
        return code

    def coded(self, words: Iterable[str]) -> Ints:
        return np.fromiter(map(self.code, words), np.int32)

    def add(self, cells: Row) -> None:
        numbers = np.array([np.nan if isinstance(cell, str) else cell for cell in cells], float)
        self.add_block(numbers, self.coded(c if isinstance(c, str) else "" for c in cells))

    def add_block(self, numbers: Floats | None, codes: Ints | None) -> None:
        """Either may be None, for a block that has no numbers or no words."""
        self._blocks.append((numbers, codes))

    def join(self) -> None:
        """Bring `numbers` and `codes` up to date."""
        if not self._blocks:
            return
        parts, self._blocks = [(self.numbers, self.codes), *self._blocks], []
        sizes = [next(len(side) for side in part if side is not None) for part in parts]
        # Zeros that are never written take no memory.
        self.numbers, self.codes = np.empty(sum(sizes)), np.zeros(sum(sizes), np.int32)
        for (numbers, codes), stop, size in zip(parts, accumulate(sizes), sizes, strict=True):
            self.numbers[stop - size : stop] = np.nan if numbers is None else numbers
            if codes is not None:
                self.codes[stop - size : stop] = codes

    def keep(self, rows: Bools) -> None:
        self.numbers, self.codes = self.numbers[rows], self.codes[rows]

    def text(self, row: int) -> str:
        number = self.numbers[row]
        if np.isnan(number):
            return str(self.words[self.codes[row]])
        return cell_text(number) if self.clock is None else date_text(number)

    def rename(self, word: str, new: str) -> None:
        """Give every cell that has one word another."""
        self.codes[self.equal_to(word)] = self.code(new)

    def counts(self) -> Ints:
        """How often each word occurs. Word 0 is not counted."""
        worded = self.codes != 0
        few = 2 * np.count_nonzero(worded) < len(worded)
        counts = np.bincount(self.codes[worded] if few else self.codes, minlength=len(self.words))
        counts[0] = 0
        return counts

    def blank(self) -> Bools:
        return (self.codes == 0) & np.isnan(self.numbers)

    def equal_to(self, word: str) -> Bools:
        return self.codes == self._code_of.get(word, -1)

    def has(self, word: str) -> bool:
        return word in self._code_of and bool(self.equal_to(word).any())

    def where(self, holds: Callable[[str], object]) -> Bools:
        """A mask of the cells whose word satisfies `holds`."""
        chosen = np.fromiter((bool(holds(word)) for word in self.words), bool)
        return chosen[self.codes] if chosen.any() else np.zeros(len(self.codes), bool)


def add_rows(columns: Sequence[Cells], rows: Iterable[Row]) -> Iterator[int]:
    """Add rows, with blanks where one is short. Yield their count after each block."""
    rows, count = iter(rows), 0
    while block := list(islice(rows, max(BLOCK // len(columns), 10))):
        count += len(block)
        check_shape(count, len(columns), LONGEST_FOOTER)
        for index, cells in enumerate(columns):
            cells.add([row[index] if index < len(row) else "" for row in block])
        yield count
