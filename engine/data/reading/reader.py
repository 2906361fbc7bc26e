"""From the bytes of a file to a table. The readers, and pandas, load on first use."""

from collections.abc import Sequence
from pathlib import Path

from learnscope.engine.core.errors import InputError, cannot_open
from learnscope.engine.data.reading.cells import Cells
from learnscope.engine.data.reading.formats import FORMAT_OF, format_of
from learnscope.engine.data.reading.messages import no_data
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import ParsedFile
from learnscope.engine.data.reading.variables import ColumnParser
from learnscope.engine.data.tables.limits import MOST_BYTES, check_bytes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime.progress import Progress, Task, run_to_end

SUFFIXES = tuple(FORMAT_OF)


def load_bytes(path: Path) -> bytes:
    """A file's content. Raises InputError if it cannot be read or is too large."""
    try:
        check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(size or MOST_BYTES + 1)  # a pipe has no size to ask for
        check_bytes(len(content))
        return content
    except OSError as error:
        reason = error.strerror or str(error)
    except InputError as error:
        reason = error.message
    raise cannot_open(path.name, reason)


def read_table(
    content: bytes, suffix: str, options: ReadOptions, most_rows: int | None = None
) -> Task[ParsedFile]:
    """Parse a file's bytes in the format that they have. With `most_rows`, only its start."""
    yield Progress(0, 1)
    check_bytes(len(content))
    if not content:
        raise no_data()
    suffix = suffix.lower()
    kind = format_of(content, suffix)
    if kind == "workbook":
        from learnscope.engine.data.reading.workbook import read_workbook

        return (yield from read_workbook(content, options, most_rows))
    if kind == "r":
        from learnscope.engine.data.reading.r_frames import read_r

        return (yield from read_r(content, options, most_rows))
    if kind in ("sav", "por", "dta"):
        from learnscope.engine.data.reading.spss_stata import read_spss_or_stata

        return (yield from read_spss_or_stata(content, kind, options, most_rows))
    if kind == "arff":
        from learnscope.engine.data.reading.arff import read_arff

        return (yield from read_arff(content, options, most_rows))
    from learnscope.engine.data.reading.delimited import read_delimited

    return (yield from read_delimited(content, suffix, options, most_rows))


def typed_variable(name: str, texts: Sequence[str]) -> Variable:
    """The variable that these cells would make in a comma-separated file."""
    cells = Cells()
    cells.add(texts)
    column = ColumnParser(name, cells)
    run_to_end(column.infer_type("auto"))
    return run_to_end(column.variable(column.mark or "point"))
