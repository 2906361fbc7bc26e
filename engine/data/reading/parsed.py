"""What reading a file gives."""

from dataclasses import dataclass

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.tables.table import DataTable


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """A file's table, and how it was read.

    `used` holds the options with every "auto" resolved. `applicable` names those that matter to
    this format.
    """

    table: DataTable
    used: ReadOptions
    applicable: tuple[str, ...]
    sheets: tuple[str, ...] = ()


class NoDataFrame(InputError):
    """A valid R file that holds no data frame."""
