"""From a column's cells to a categorical variable."""

import heapq
from collections.abc import Callable
from itertools import islice

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import BLOCK, Cells, cell_text
from learnscope.engine.data.reading.messages import CASES_APART, quoted
from learnscope.engine.data.tables.levels import level_order
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.progress import Progress, Task, blocks


def categorical(
    name: str, cells: Cells, is_missing: Callable[[str], object], notes: list[str]
) -> Task[Variable]:
    """The levels that occur, sorted without regard to case, and then lower case first as in R."""
    codes = cells.codes.copy()
    numbered = np.flatnonzero(~np.isnan(cells.numbers))
    for block in blocks(len(numbered), BLOCK):
        rows = numbered[block]
        codes[rows] = cells.coded(map(cell_text, cells.numbers[rows].tolist()))
        yield Progress(block.stop, len(numbered))

    words = cells.words
    present = np.flatnonzero(np.bincount(codes))
    # One sort of a million names would hold the interpreter for seconds, so runs are merged.
    runs = []
    for block in blocks(len(present), 4 * BLOCK):
        kept = [code for code in present[block].tolist() if not is_missing(words[code])]
        runs.append(np.array(sorted(kept, key=lambda code: level_order(words[code])), int))
        yield Progress(block.stop, len(present))
    merged = heapq.merge(*runs, key=lambda code: level_order(words[code]))
    levels: list[str] = []
    numbers = np.full(len(words), np.nan)
    alike: dict[str, None] = {}
    while batch := list(islice(merged, BLOCK)):
        numbers[batch] = np.arange(len(levels), len(levels) + len(batch))
        for level in (words[code] for code in batch):
            if levels and level.casefold() == levels[-1].casefold():
                alike |= {levels[-1]: None, level: None}
            levels.append(level)
        yield Progress(len(levels), len(present))
    if alike:
        notes.append(_(CASES_APART).format(name=name, levels=quoted(list(alike))))
    return Variable(name, numbers.take(codes), tuple(levels))
