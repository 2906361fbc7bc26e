"""Opening a file, or pasted text, as a choice of data."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from learnscope.engine.core.errors import InputError, cannot_open
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.reading.parsed import NoDataFrame, ParsedFile
from learnscope.engine.data.reading.reader import load_bytes, read_table
from learnscope.engine.data.simulated.book import read_book
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.runtime.progress import Progress, Task


def read(origin: Origin, most_rows: int | None = None) -> Task[ParsedFile]:
    """Read a file or pasted text. Errors name the file."""
    yield Progress(0, 1)
    content = load_bytes(origin.place) if isinstance(origin.place, Path) else origin.place
    try:
        return (yield from read_table(content, origin.suffix, origin.options, most_rows))
    except InputError as error:
        raise type(error)(cannot_open(origin.name, error.message).message, error.field) from None


def open_data(origin: Origin) -> Task[Source]:
    """A file as a source of data: a table, or the book's mixture from its R file."""
    try:
        reading = yield from read(origin)
    except NoDataFrame:
        if isinstance(origin.place, Path):
            with suppress(InputError):
                return read_book(origin.place)
        raise
    for done, variable in enumerate(reading.table.variables):
        yield Progress(done, len(reading.table.variables))
        variable.with_summaries()
    origin = replace(origin, used=reading.used, applicable=tuple(reading.applicable))
    return TableSource(id=origin.name, title=origin.name, origin=origin, table=reading.table)


def open_test_table(origin: Origin) -> Task[TestTable]:
    reading = yield from read(origin)
    return TestTable(id=origin.name, title=origin.name, table=reading.table)
