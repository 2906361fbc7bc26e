"""Data frames in R's own files.

rdata parses them. Its converter is passed by, since it merges columns of one name, reads dates
as bare numbers, and converts a whole workspace where one frame is wanted.
"""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdata.conversion import convert_char
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectType, parse_data

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.categories import categorical
from learnscope.engine.data.reading.cells import BLOCK, Cells, datetime_text
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import dates_note, no_data, quoted, sheet_notes
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import NoDataFrame, ParsedFile
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.limits import check_cells, check_shape, check_unpacked
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.progress import Progress, Task, blocks

_PACKINGS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_VECTORS = {RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR}
_DAY = 86_400
# The years that Python knows, less a day at each end for time zones.
_FIRST_SECOND, _LAST_SECOND = np.array(["0001-01-02", "9999-12-31"], "M8[s]").astype(float)


def read_r(content: bytes, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    """Read the chosen data frame of an .rda or .rds file, or else the first."""
    try:
        unpacked = yield from _unpacked(content)
        return (yield from _read(_parsed(unpacked), options, most_rows))
    except InputError:
        raise
    except NotImplementedError:
        message = _(
            "The R file is damaged, or holds a kind of object that cannot be read, such as raw "
            "bytes. Save the data frame alone."
        )
        raise InputError(message) from None
    except Exception:  # rdata raises whatever a damaged file leads it to
        raise InputError(_("The file is not an R data file, or is damaged or cut off.")) from None


def _unpacked(content: bytes) -> Task[bytes]:
    """Unpack here, under a limit, all that rdata would unpack without one."""
    for signature, unpack in _PACKINGS.items():
        if content.startswith(signature):
            result = io.BytesIO()
            with unpack(source := io.BytesIO(content)) as stream:
                while result.write(stream.read(2**19)):
                    check_unpacked(result.tell(), len(content))
                    yield Progress(source.tell(), len(content))
            return result.getvalue()
    return content


def _parsed(unpacked: bytes) -> RData:
    # The serialisation starts with its format, after a line such as RDX3 in a workspace.
    serial = unpacked[unpacked.index(b"\n") + 1 :] if unpacked.startswith(b"RD") else unpacked
    if not serial.startswith((b"X\n", b"B\n", b"A\n", b"A\r\n")):
        raise ValueError
    total = 0

    def bounded(expand: Callable[[RObject], Any], state: RObject) -> Any:
        """R stores 1:n as three numbers, however large n is."""
        nonlocal total
        length, start, step = state.value
        total += max(int(length), 0)
        check_shape(int(length), 1)
        check_cells(total)
        # rdata's own values stop two short in a falling sequence, so it only gives their kind.
        kind, one = expand(replace(state, value=np.ones(3)))
        return kind, (start + step * np.arange(int(length))).astype(one.dtype)

    expanders = {
        name: partial(bounded, expand) if name.startswith(b"compact") else expand
        for name, expand in DEFAULT_ALTREP_MAP.items()
    }
    with warnings.catch_warnings(action="ignore"):  # about the suffix, which is not trusted
        return parse_data(serial, altrep_constructor_dict=expanders)


def _tagged(pairs: RObject | None) -> dict[str, RObject]:
    """The items of a pairlist, such as a workspace or an object's attributes."""
    items = {}
    while pairs is not None and pairs.info.type is RObjectType.LIST and pairs.tag is not None:
        symbol = pairs.tag.referenced_object or pairs.tag
        item, pairs = pairs.value
        items[symbol.value.value.decode(errors="replace")] = item
    return items


def _classes(item: RObject) -> set[bytes]:
    classes = _tagged(item.attributes).get("class")
    return {name.value for name in classes.value} if classes else set()


def _texts(strings: list[RObject], encoding: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # undecodable text comes back as bytes
        texts = [convert_char(string, default_encoding=encoding) or "" for string in strings]
    decoded = [text for text in texts if isinstance(text, str)]
    if len(decoded) < len(texts):
        message = _("The file has text that is not {encoding}. Choose its encoding.")
        raise InputError(message.format(encoding=encoding), "encoding")
    return decoded


def _read(data: RData, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    items = _tagged(data.object) or {"": data.object}
    frames = {name: item for name, item in items.items() if b"data.frame" in _classes(item)}
    if not frames:
        raise NoDataFrame(_("The R file holds no data frame."))
    sheets = tuple(filter(None, frames))
    sheet = options.sheet_among(sheets) if options.sheet and sheets else next(iter(frames))
    encoding = (data.extra.encoding or "utf-8") if options.encoding == "auto" else options.encoding
    notes = sheet_notes(sheet, sheets)
    columns = list(_columns(frames[sheet], encoding, notes))
    lengths = {len(column.value) for _name, column in columns}
    if not any(lengths):
        raise no_data()
    (length,) = lengths
    check_shape(length, len(columns))
    names, unnamed = distinct_names([name for name, _column in columns], notes)
    variables = []
    for name, (_given, column) in zip(names, columns, strict=True):
        variables.append((yield from _variable(name, column, most_rows, encoding, notes)))
        yield Progress(len(variables), len(columns))
    table = DataTable(tuple(variables), tuple(notes), unnamed)
    applicable = ("sheet", "encoding") if sheets else ("encoding",)
    return ParsedFile(table, replace(options, sheet=sheet), applicable, sheets)


def _columns(frame: RObject, encoding: str, notes: list[str]) -> Iterator[tuple[str, RObject]]:
    attributes = _tagged(frame.attributes)
    labels = attributes["row.names"]
    if labels.info.type is RObjectType.STR and not all(row.value.isdigit() for row in labels.value):
        yield "", labels
    unread = []
    for name, column in zip(_texts(attributes["names"].value, encoding), frame.value, strict=True):
        shape = _tagged(column.attributes).get("dim")
        flat = shape is None or shape.value[0] == len(column.value)
        if column.info.type in _VECTORS and flat and b"integer64" not in _classes(column):
            yield name, column
        else:
            unread.append(name)
    if unread:
        message = _("Columns that are not plain numbers or text were left out: {names}.")
        notes.append(message.format(names=quoted(unread)))


def _variable(
    name: str, column: RObject, most_rows: int | None, encoding: str, notes: list[str]
) -> Task[Variable]:
    values, classes = column.value[:most_rows], _classes(column)
    cells = Cells()
    if column.info.type is RObjectType.STR:
        for block in blocks(len(values), BLOCK):
            cells.add(_texts(values[block], encoding))
            yield Progress(block.stop, len(values))
    else:
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            numbers = np.ma.filled(values.astype(float), np.nan)
            numbers = finite(name, np.where(np.isnan(numbers), np.nan, numbers), notes)
        known = ~np.isnan(numbers)
        if b"factor" in classes:
            words = _texts(_tagged(column.attributes)["levels"].value, encoding)
            known &= numbers > 0
            places = numbers[known].astype(int) - 1
        elif column.info.type is RObjectType.LGL:
            words, places = ["FALSE", "TRUE"], numbers[known].astype(int)
        elif classes & {b"Date", b"POSIXct"}:
            known, datetimes = _datetimes(numbers, in_days=b"Date" in classes)
            notes.append(dates_note(name))
            if b"POSIXct" in classes:
                given = _tagged(column.attributes).get("tzone")
                zone = _texts(given.value, encoding)[0] if given else ""
                datetimes = _in_time_zone(datetimes, zone, name, notes)
            datetimes, places = np.unique(datetimes, return_inverse=True)
            words = list(map(datetime_text, np.datetime_as_string(datetimes).tolist()))
        else:
            return Variable(name, numbers)
        codes = np.zeros(len(numbers), np.int32)
        codes[known] = cells.coded(words)[places]
        cells.add_block(None, codes)
    cells.join()
    return (yield from categorical(name, cells, "".__eq__, notes))


def _datetimes(numbers: Floats, in_days: bool) -> tuple[Bools, NDArray[np.datetime64]]:
    """Which counts of days or seconds since 1970 lie within the calendar, and their moments."""
    unit = _DAY if in_days else 1
    known = (numbers >= _FIRST_SECOND / unit) & (numbers < _LAST_SECOND / unit)
    return known, (np.floor(numbers[known]).astype(np.int64) * unit).astype("M8[s]")


def _in_time_zone(
    datetimes: NDArray[np.datetime64], zone: str, name: str, notes: list[str]
) -> NDArray[np.datetime64]:
    """Local times as R prints them. With no zone R uses the machine's, which would vary."""
    try:
        clock = ZoneInfo(zone)
    except (KeyError, OSError, ValueError):
        message = _("{name} has no known time zone, so its times are given in UTC.")
        notes.append(message.format(name=name))
        return datetimes
    return (
        pd.DatetimeIndex(datetimes, tz="UTC").tz_convert(clock).tz_localize(None).to_numpy("M8[s]")
    )
