"""The rest of a long text file, once its head has settled how to read it. This is pandas' work."""

import io
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from engine.data.reading.assembly import LONGEST_FOOTER
from engine.data.reading.cells import Cells
from engine.data.reading.limits import check_shape
from engine.data.reading.numbers import MISSING
from engine.data.reading.separators import SIGNS, open_quote
from engine.data.reading.text import progress
from engine.errors import InputError
from engine.progress import Stage

_BLOCK_CELLS = 500_000
_BLOCK_ROWS = 50_000
# While no mark is proved, pandas gets one that no number has, and hands back 1.234 as text.
_MARKS = {"point": ".", "comma": ",", "": "\x1e"}


class LongRow(Exception):
    """Some row has more cells than there are columns."""


def read_rest(
    stream: io.TextIOWrapper,
    separator: str,
    columns: list[Cells],
    plain: Collection[int],
    mark: str,
) -> Stage[None]:
    """Add the stream's rows to `columns`. Those in `plain` are expected to be bare numbers."""
    width = len(columns)
    # pandas cuts a long row short if it is the first of a block. A spare column shows it.
    gaps = {index: sorted(MISSING) for index in plain} | {width: [""]}
    if len(plain) == width:  # one column must tell a row of NA from an empty row
        gaps[0] = [""]
    rows = len(columns[0].codes)
    try:
        with pd.read_csv(
            stream,
            sep=r"\s+" if separator == "space" else SIGNS[separator],
            header=None,
            names=range(width + 1),
            index_col=False,
            dtype={index: object for index in range(width) if index not in plain},
            decimal=_MARKS[mark],
            keep_default_na=False,
            na_values=gaps,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=min(_BLOCK_ROWS, _BLOCK_CELLS // width),
        ) as reader:
            while (frame := _next_block(reader)) is not None:
                rows += len(frame)
                check_shape(rows, width, LONGEST_FOOTER)
                *series, spare = (column.to_numpy() for _name, column in frame.items())
                if any(str(cell).strip() for cell in spare[pd.notna(spare)]):
                    raise LongRow
                for index, (cells, values) in enumerate(zip(columns, series, strict=True)):
                    _add(cells, values, index in plain and mark == "point")
                    if values.dtype == object:
                        yield progress(stream)
                yield progress(stream)
    except pd.errors.ParserWarning:
        raise LongRow from None
    except pd.errors.ParserError as error:
        if "fields in line" in str(error):
            raise LongRow from None
        raise (open_quote() if "EOF inside" in str(error) else InputError(str(error))) from None


def _next_block(reader: Any) -> Any:
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        return next(reader, None)


def _add(cells: Cells, values: Any, try_numbers: bool) -> None:
    if values.dtype.kind in "iuf":
        cells.add_block(values.astype(float, copy=False), np.broadcast_to(np.int32(0), len(values)))
        return
    codes = np.zeros(len(values), np.int32)
    numbers = np.full(len(values), np.nan)
    # pandas makes booleans of a block that has only true and false.
    if try_numbers and pd.api.types.infer_dtype(values) == "string":
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
    worded = np.isnan(numbers)
    places, words = pd.factorize(values if worded.all() else values[worded])
    codes[worded] = cells.coded([*map(str, words), ""])[places]  # a gap has the place −1
    cells.add_block(numbers, codes)
