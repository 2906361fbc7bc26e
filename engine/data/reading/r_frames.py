"""Data frames in R's own files.

rdata parses them. Its converter is passed by, since it merges columns of one name, reads dates
as bare numbers, and converts a whole workspace where one frame is wanted.
"""

from collections.abc import Iterator
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from rdata.parser import RData, RObject, RObjectType

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import FIRST_DAY, LAST_DAY, SECONDS_IN_A_DAY
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.categories import categorical
from learnscope.engine.data.reading.cells import BLOCK, Cell, Cells, cell_text
from learnscope.engine.data.reading.declared import (
    Coding,
    Decoder,
    date_variable,
    factor,
    with_dates_read,
)
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import no_data, quoted, sheet_notes
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import NoDataFrame, ParsedFile
from learnscope.engine.data.reading.r_objects import classes_of, parse_r, tagged, texts_of
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.progress import Progress, Task, blocks

_VECTORS = {RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR}


def read_r(content: bytes, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    """Read the chosen data frame of an .rda or .rds file, or else the first."""
    try:
        data = yield from parse_r(content)
        return (yield from _read(data, options, most_rows))
    except InputError:
        raise
    except RecursionError:
        message = _("The R file holds too many objects. Save the data frame alone, with saveRDS.")
        raise InputError(message) from None
    except NotImplementedError:
        message = _(
            "The R file is damaged, or holds a kind of object that cannot be read. "
            "Save the data frame alone, with saveRDS."
        )
        raise InputError(message) from None
    except Exception:  # rdata raises whatever a damaged file leads it to
        raise InputError(_("The file is not an R data file, or is damaged or cut off.")) from None


def _read(data: RData, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    items = tagged(data.object) or {"": data.object}
    frames = {name: item for name, item in items.items() if "data.frame" in classes_of(item)}
    if not frames:
        raise _no_data_frame(items)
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
    decoder, variables, ordered = Decoder(), [], []
    for name, (_given, column) in zip(names, columns, strict=True):
        start = replace(column, value=column.value[:most_rows])
        variables.append((yield from _variable(name, start, encoding, decoder, notes)))
        ordered += [name] if "ordered" in classes_of(column) else []
        yield Progress(len(variables), len(columns))
    message = _(
        "Ordered factors are compared with their first level: {names}. R’s default, polynomial "
        "contrasts, gives the same fit with other coefficients."
    )
    details = (message.format(names=quoted(ordered)),) if ordered else ()
    table = DataTable(tuple(variables), (*decoder.notes(), *notes), unnamed, details=details)
    applicable = ("sheet", "encoding") if sheets else ("encoding",)
    return ParsedFile(table, replace(options, sheet=sheet), applicable, sheets)


def _columns(frame: RObject, encoding: str, notes: list[str]) -> Iterator[tuple[str, RObject]]:
    attributes = tagged(frame.attributes)
    labels = attributes["row.names"]
    if labels.info.type is RObjectType.STR and not all(row.value.isdigit() for row in labels.value):
        yield "", labels
    unread = []
    for name, column in zip(
        texts_of(attributes["names"].value, encoding), frame.value, strict=True
    ):
        shape = tagged(column.attributes).get("dim")
        flat = shape is None or shape.value[0] == len(column.value)
        if column.info.type in _VECTORS and flat and "integer64" not in classes_of(column):
            yield name, column
        else:
            unread.append(name)
    if unread:
        message = _("Columns that are not plain numbers or text were left out: {names}.")
        notes.append(message.format(names=quoted(unread)))


def _no_data_frame(items: dict[str, RObject]) -> NoDataFrame:
    kinds = {name: classes_of(item)[0] for name, item in items.items() if name != ".Random.seed"}
    held = [f"{name} ({kind})" if name else kind for name, kind in kinds.items()]
    message = _(
        "The R file holds no data frame, only: {objects}. In R, make one with as.data.frame, "
        "or with model.frame from a fitted model, and save it with saveRDS."
    )
    return NoDataFrame(message.format(objects=listing(held) or "NULL"))


def _variable(
    name: str, column: RObject, encoding: str, decoder: Decoder, notes: list[str]
) -> Task[Variable]:
    values, classes, attributes = column.value, classes_of(column), tagged(column.attributes)
    tags: list[str] = []
    if column.info.type is RObjectType.STR:
        cells = Cells()
        for block in blocks(len(values), BLOCK):
            cells.add(texts_of(values[block], encoding))
            yield Progress(block.stop, len(values))
        cells.join()
        variable = yield from categorical(name, cells, "".__eq__, notes)
        if classes == ["character"]:
            return (yield from with_dates_read(variable, notes))
    else:
        numbers = finite(name, _numbers(values), notes)
        if "factor" in classes:
            levels = list(map(cell_text, texts_of(attributes["levels"].value, encoding)))
            return factor(name, numbers - 1, levels, levels)
        if column.info.type is RObjectType.LGL:
            return Variable(name, numbers, ("FALSE", "TRUE")).pruned()
        if "Date" in classes:
            return date_variable(name, numbers, notes)
        if "POSIXct" in classes:
            zone = texts_of(attributes["tzone"].value, encoding)[0] if "tzone" in attributes else ""
            seconds = _on_the_clock(numbers, zone, name, notes)
            return date_variable(name, seconds / SECONDS_IN_A_DAY, notes)
        variable = Variable(name, numbers)
        if column.info.type is RObjectType.REAL:
            tags = _missing_tags(values)
    coding = _coding(column, encoding)
    return decoder.labelled(decoder.without_missing(variable, coding, tags), coding)


def _numbers(values: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
        numbers = np.ma.filled(values.astype(float), np.nan)
        return np.where(np.isnan(numbers), np.nan, numbers)


def _missing_tags(values: Floats) -> list[str]:
    """Stata's codes such as .a, whose letter haven keeps in the fifth byte of an NA."""
    letters = np.unique(values[np.isnan(values)].view(np.uint64) >> 32 & 0xFF)
    return [f".{letter}" for letter in map(chr, letters.tolist()) if "a" <= letter <= "z"]


def _coding(column: RObject, encoding: str) -> Coding:
    """The value labels and missing codes that the packages haven and foreign attach."""
    attributes, is_text = tagged(column.attributes), column.info.type is RObjectType.STR

    def codes(vector: RObject | None) -> list[Cell]:
        if vector is None or vector.info.type not in _VECTORS:
            return []
        if (vector.info.type is RObjectType.STR) != is_text:
            return []
        if is_text:
            return list(map(cell_text, texts_of(vector.value, encoding)))
        return _numbers(vector.value).tolist()

    labels = attributes.get("labels") or attributes.get("value.labels")
    names = tagged(labels.attributes).get("names") if labels else None
    missing = [(code, code) for code in codes(attributes.get("na_values"))]
    if len(ends := codes(attributes.get("na_range"))) == 2:
        missing.append((ends[0], ends[1]))
    texts = texts_of(names.value, encoding) if names else []
    return Coding(dict(zip(codes(labels), texts, strict=False)), missing)


def _on_the_clock(seconds: Floats, zone: str, name: str, notes: list[str]) -> Floats:
    """Local times as R prints them. With no zone R uses the machine's, which would vary."""
    try:
        clock = ZoneInfo(zone)
    except (KeyError, OSError, ValueError):
        message = _("{name} has no known time zone, so its times are given in UTC.")
        notes.append(message.format(name=name))
        return seconds
    # An offset can only be looked up a day inside the years that Python knows.
    ends = np.array([FIRST_DAY + 1, LAST_DAY - 1]) * SECONDS_IN_A_DAY
    utc = np.floor(np.nan_to_num(seconds).clip(*ends)).astype(np.int64).astype("M8[s]")
    local = pd.DatetimeIndex(utc, tz="UTC").tz_convert(clock).tz_localize(None).to_numpy("M8[s]")
    return seconds + (local - utc).astype(float)
