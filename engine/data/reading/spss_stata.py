"""The data files of SPSS and Stata."""

import codecs
import json
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import SECONDS_IN_A_DAY
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.cells import cell_text
from learnscope.engine.data.reading.declared import (
    Coding,
    Decoder,
    date_variable,
    seconds_note,
    text_variable,
    with_dates_read,
)
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import no_data
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import ParsedFile
from learnscope.engine.data.reading.text import find_encoding
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.limits import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, check_shape
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.progress import Progress, Task

_PARSER = Path(__file__).with_name("readstat_process.py")
_BYTES_AS_TEXT = "ISO-8859-1"
_STATA_WITHOUT_ENCODING = re.compile(rb"[^<]|<stata_dta><header><release>117")
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_TIME = re.compile(r"[DM]?TIME[\d.]*")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_SPSS_EPOCH, _STATA_EPOCH = np.array(["1582-10-14", "1960-01-01"], "M8[D]").astype(float)
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
# The days that began after a leap second, which Stata's %tC counts.
_JANUARIES = (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)
_JULYS = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)
_LEAPS = sorted([*(f"{year}-01" for year in _JANUARIES), *(f"{year}-07" for year in _JULYS)])


def read_spss_or_stata(
    content: bytes, kind: str, options: ReadOptions, most_rows: int | None
) -> Task[ParsedFile]:
    """`kind` is "sav", "por" or "dta"."""
    undeclared = kind == "dta" and _STATA_WITHOUT_ENCODING.match(content)
    is_raw = kind != "por" and bool(undeclared or options.encoding != "auto")
    parsed = yield from _parsed(content, kind, _BYTES_AS_TEXT if is_raw else "", most_rows)
    columns, notes, details = parsed["columns"], list[str](), list[str]()
    encoding = options.encoding
    if is_raw:
        texts = (
            t for c in columns for t in (c["name"], *(c["words"] or ()), *c["labels"].values())
        )
        sample = "\n".join(texts).encode(_BYTES_AS_TEXT)
        encoding = yield from find_encoding(sample or b" ", encoding, details)
    text = _decoding(encoding) if is_raw else cell_text
    names, unnamed = distinct_names([text(column["name"]) for column in columns], notes)
    decoder, variables = Decoder(), []
    for name, column in zip(names, columns, strict=True):
        variable = _variable(name, column, text, decoder, notes)
        if column["words"] and not column["labels"]:
            variable = yield from with_dates_read(variable, notes)
        variables.append(variable)
        yield Progress(len(variables), len(columns))
    table = DataTable(tuple(variables), (*decoder.notes(), *notes), unnamed, details=tuple(details))
    applicable = () if kind == "por" else ("encoding",)
    return ParsedFile(table, replace(options, encoding=encoding), applicable)


def _parsed(content: bytes, kind: str, encoding: str, most_rows: int | None) -> Task[Any]:
    """The answer of the parser's process, which ends if this task is stopped."""
    if not find_spec("pyreadstat"):  # which would otherwise pass for a damaged file
        raise InputError(_("SPSS and Stata files need the Python package pyreadstat. Install it."))
    numbers = map(str, (most_rows or 0, MOST_ROWS, MOST_COLUMNS, MOST_CELLS))
    with TemporaryFile() as source, TemporaryFile() as answer:
        source.write(content)
        source.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", str(_PARSER), kind, encoding, *numbers],
            stdin=source,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while process.returncode is None:
                yield Progress(0, 1)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
        finally:
            process.kill()
            process.wait()
        answer.seek(0)
        parsed = {} if process.returncode else json.loads(answer.readline())
        for column in parsed.get("columns", ()):
            column.update(values=np.load(answer), labels=dict(column["labels"]))
    if parsed.get("undecodable"):
        message = _("The file’s text is not in the encoding that it declares. Choose its encoding.")
        raise InputError(message, "" if kind == "por" else "encoding")
    if "shape" not in parsed:
        message = _("The file is not {program} data, or is damaged or cut off.")
        raise InputError(message.format(program="Stata" if kind == "dta" else "SPSS"))
    check_shape(*parsed["shape"])
    if not all(parsed["shape"]):
        raise no_data()
    return parsed


def _decoding(encoding: str) -> Callable[[str], str]:
    def text(raw: str) -> str:
        try:
            # A column's width may cut its last letter in two, which this decoder drops.
            decoder = codecs.getincrementaldecoder(encoding)()
            return cell_text(decoder.decode(raw.encode(_BYTES_AS_TEXT)))
        except UnicodeError:
            message = _("The file has text that is not {encoding}. Choose its encoding.")
            raise InputError(message.format(encoding=encoding), "encoding") from None

    return text


def _variable(
    name: str, column: Any, text: Callable[[str], str], decoder: Decoder, notes: list[str]
) -> Variable:
    is_text = column["words"] is not None
    code: Callable[[Any], Any] = text if is_text else float
    coding = Coding(
        {code(k): text(v) for k, v in column["labels"].items() if isinstance(k, str) == is_text},
        [(code(low), code(high)) for low, high in column["missing"]],
    )
    if is_text:
        variable = text_variable(name, column["values"], list(map(text, column["words"])))
    else:
        variable = Variable(name, finite(name, column["values"], notes))
    variable = decoder.without_missing(variable, coding, [f".{tag}" for tag in column["tags"]])
    if not is_text and (days := _days(variable.values, column["format"])) is not None:
        return date_variable(name, days, notes)
    if _SPSS_TIME.fullmatch(column["format"]):
        notes.append(seconds_note(name))
    return decoder.labelled(variable, coding)


def _days(values: Floats, display: str) -> Floats | None:
    """Days since 1970, if the display format is a date's. A period gives its first day."""
    if _SPSS_DATE.fullmatch(display):
        return (values + _SPSS_EPOCH * SECONDS_IN_A_DAY) / SECONDS_IN_A_DAY
    if not (match := _STATA_DATE.match(display)):
        return None
    unit = match[1] or "d"
    if unit == "d":
        return values + _STATA_EPOCH
    if unit == "w":  # a year has 52 weeks, of which the last is longer
        years, weeks = np.divmod(np.floor(values), 52)
        return _first_days(12 * years) + 7 * weeks
    if unit in _MONTHS_IN:
        return _first_days(np.floor(values.clip(-1e9, 1e9)) * _MONTHS_IN[unit])
    seconds = values / 1000 + _STATA_EPOCH * SECONDS_IN_A_DAY
    if unit == "C":
        leaps = np.array(_LEAPS, "M8[s]").astype(float) + np.arange(1, len(_LEAPS) + 1)
        seconds -= np.searchsorted(leaps, seconds, "right")
    return seconds / SECONDS_IN_A_DAY


def _first_days(months: Floats) -> Floats:
    """The days on which months begin, which are counted from January 1960."""
    counted = np.datetime64("1960-01") + np.nan_to_num(months).clip(-1e9, 1e9).astype(int)
    return np.where(np.isnan(months), np.nan, counted.astype("M8[D]").astype(float))
