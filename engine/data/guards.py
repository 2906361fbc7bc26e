"""Telling a table from other data without loading the code for tables, which slows the start."""

from typing import TYPE_CHECKING, TypeGuard

from learnscope.engine.data.source import Source

if TYPE_CHECKING:
    from learnscope.engine.data.table_source import TableSource


def is_table(source: Source | None) -> TypeGuard["TableSource"]:
    return source is not None and source.is_table
