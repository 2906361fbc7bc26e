"""From files to tables. `reader.read_table` is the way in."""

from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.parsed import Reading
from learnscope.engine.data.reading.reader import SUFFIXES, read_table

__all__ = ["SUFFIXES", "ReadOptions", "Reading", "read_table"]
