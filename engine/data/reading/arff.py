"""Weka's ARFF, dense or sparse. Columns have the types that it declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.categories import categorical
from learnscope.engine.data.reading.cells import Cell, Cells, add_rows, cell_text
from learnscope.engine.data.reading.header import distinct_names
from learnscope.engine.data.reading.messages import no_data
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import ParsedFile
from learnscope.engine.data.reading.text import check_lines, find_encoding, lines, opened, progress
from learnscope.engine.data.reading.variables import finite
from learnscope.engine.data.tables.limits import check_shape
from learnscope.engine.data.tables.numbers import MISSING
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime.progress import Task

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf" *+((?:\d+ +)?(?:{_QUOTED})|[^,\t]*+) *+(?:\t*,\t*|\t+)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool = False
    levels: dict[str, None] = field(default_factory=dict)

    @property
    def zero(self) -> Cell:
        """The value of a cell that a sparse row omits."""
        return 0.0 if self.numeric else next(iter(self.levels), "")

    def read(self, value: str) -> Cell:
        text = _unquoted(value)
        if value == "?" or (
            text in MISSING and (self.numeric or self.levels) and text not in self.levels
        ):
            return ""
        if self.numeric:
            try:
                return float(text)
            except ValueError:
                message = _("{name} is declared numeric, but holds “{value}”.")
        elif not self.levels or text in self.levels:
            return text
        else:
            message = _("“{value}” is not among the declared levels of {name}.")
        raise InputError(message.format(name=self.name, value=text[:40]))


def read_arff(content: bytes, options: ReadOptions, most_rows: int | None) -> Task[ParsedFile]:
    notes: list[str] = []
    encoding = yield from find_encoding(content, options.encoding, notes)
    with opened(content, encoding) as stream:
        numbered = enumerate(map(_uncommented, lines(stream)), 1)
        statements = ((number, line) for number, line in numbered if line)
        attributes, above = _declarations(statements)
        rows = islice((_row(attributes, *statement) for statement in statements), most_rows)
        columns = [Cells() for _attribute in attributes]
        if most_rows is None:
            yield from check_lines(content, encoding, len(columns), above)
        for _count in add_rows(columns, rows):
            yield progress(stream)
    columns[0].join()
    if not (count := len(columns[0].codes)):
        raise no_data()
    check_shape(count, len(columns))
    names, unnamed = distinct_names([attribute.name for attribute in attributes], notes)
    variables = []
    for name, attribute, cells in zip(names, attributes, columns, strict=True):
        cells.join()
        if attribute.numeric:
            variables.append(Variable(name, finite(name, cells.numbers, notes)))
        else:
            variables.append((yield from categorical(name, cells, "".__eq__, notes)))
    table = DataTable(tuple(variables), tuple(notes), unnamed)
    return ParsedFile(table, replace(options, encoding=encoding), ("encoding",))


def _uncommented(line: str) -> str:
    before = "%" in line and _BEFORE_COMMENT.match(line)
    return (before[0] if before else line).strip()


def _values(text: str) -> list[str]:
    return [value.strip() for value in _VALUE.findall(text.strip() + ",")]


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])
    return cell_text(value)


def _declarations(statements: Iterator[tuple[int, str]]) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the line that says @data."""
    attributes: list[_Attribute] = []
    for number, line in statements:
        if line.lower() == "@data" and attributes:
            return attributes, number
        if line.lower().startswith("@relation"):
            continue
        if not (declared := _ATTRIBUTE.fullmatch(line)):
            message = _("Line {line} is no ARFF declaration: @attribute or @data was expected.")
            raise InputError(message.format(line=number))
        name, kind = _unquoted(declared[1]), declared[2]
        word = kind.split()[0].lower()
        if kind.startswith("{") and kind.endswith("}"):
            levels = dict.fromkeys(map(_unquoted, _values(kind[1:-1])))
            attributes.append(_Attribute(name, levels=levels))
        elif word in {"numeric", "real", "integer", "string", "date"}:
            attributes.append(_Attribute(name, numeric=word not in {"string", "date"}))
        else:
            message = _("Line {line}: attributes of the kind “{kind}” cannot be read.")
            raise InputError(message.format(line=number, kind=kind[:40]))
        check_shape(0, len(attributes))
    raise InputError(_("The file has no @data section: it is empty, cut off, or not ARFF."))


def _row(attributes: list[_Attribute], number: int, line: str) -> list[Cell]:
    try:
        if line.startswith("{") and line.endswith("}"):
            return _sparse_row(attributes, line[1:-1])
        values = _values(line.removesuffix(","))
        if len(values) != len(attributes):
            message = _("It has {given} values for {wanted} attributes. The file may be cut off.")
            raise InputError(message.format(given=len(values), wanted=len(attributes)))
        return [attribute.read(value) for attribute, value in zip(attributes, values, strict=True)]
    except InputError as error:
        message = _("Line {line}: {reason}")
        raise InputError(message.format(line=number, reason=error.message)) from None


def _sparse_row(attributes: list[_Attribute], text: str) -> list[Cell]:
    row = [attribute.zero for attribute in attributes]
    for entry in filter(None, _values(text)):
        index, _space, value = entry.partition(" ")
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(row) and value):
            message = _("“{entry}” is not an attribute’s number and a value.")
            raise InputError(message.format(entry=entry[:40]))
        row[int(index)] = attributes[int(index)].read(value.strip())
    return row
