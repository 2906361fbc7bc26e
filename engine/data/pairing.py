"""Whether one table is the test table of another, and what that says of the response."""

import re

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.settings.base import Changes

_TEST_NAME = re.compile(r"(?i:(?<![a-z])(test|valid|hold.?out))|Test|테스트|검증|평가")


def lacking_columns(training: TableSource, test: DataTable) -> list[str]:
    """The training table's columns that the test table lacks, or leaves empty."""
    pairs = ((each, test.find(each.name)) for each in training.table.variables)
    return [
        own.name
        for own, other in pairs
        if own.missing < len(own.values) and (other is None or other.missing == len(test))
    ]


def looks_like_test_table(training: TableSource, other: TableSource) -> bool:
    """It has most of the columns and at most one more, and lacks some or is named as a test."""
    lacking, table = lacking_columns(training, other.table), training.table
    added = sum(table.find(each.name) is None for each in other.table.variables)
    shared = len(table.variables) - len(lacking)
    if added > 1 or shared < max(len(lacking), 1):
        return False
    is_named_so = _TEST_NAME.search(other.title) and not _TEST_NAME.search(training.title)
    # Under another name, one that also adds a column is a relative and not a part.
    return bool(is_named_so) or (bool(lacking) and not added and shared > len(lacking))


def implied_response(training: TableSource, test: DataTable) -> Changes:
    """The one column that a test table lacks is what to predict, unless the user has said."""
    lacking = [name for name in lacking_columns(training, test) if name not in training.unusable]
    is_free = not training.target and len(lacking) == 1 and lacking[0] not in training.features
    return {"target": lacking[0]} if is_free else {}
