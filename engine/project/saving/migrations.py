"""What makes an older file mean what it meant when it was saved."""

from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles


def from_version_1(source: Source) -> Source:
    """Version 1 took every number at face value: none was a missing code, a counter or a class.

    It always wrote `missing`, so that setting's new default does not reach it.
    """
    if not isinstance(source, TableSource):
        return source
    table = source.table
    guessed = [each.name for each in table.variables if roles.is_named_as_classes(each)]
    guessed += [table.variables[0].name] if roles.has_counter(table) else []
    numeric = [*source.numeric, *(name for name in guessed if name not in source.categorical)]
    return source.changed({"detect_codes": False, "numeric": numeric})
