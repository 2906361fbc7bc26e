"""Corrections to the settings that a change of data makes invalid, shared by the studies."""

from collections.abc import Mapping, Sequence

from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource


def query_correction(query: Sequence[str], data: Source, before: Source) -> dict[str, object]:
    """The change, if any, that leaves each typed value with its own predictor."""
    kept = tuple(query)
    if not query or data is before:
        return {}
    if isinstance(data, TableSource) and isinstance(before, TableSource):
        names = (data.name_now(each.name, before) for each in before.predictors)
        typed = dict(zip(names, query, strict=False))
        texts = (typed.get(each.name, "") for each in data.predictors)
        kept = tuple(
            text if text and each.accepts(text) else ""
            for each, text in zip(data.predictors, texts, strict=True)
        )
    elif data.is_table != before.is_table or data.predictor_levels != before.predictor_levels:
        kept = ()
    return {} if kept == tuple(query) else {"query": kept if any(kept) else ()}


def column_corrections(
    named: Mapping[str, str], data: Source, before: Source, predictors_only: bool = False
) -> dict[str, object]:
    """The changes to settings that name a column which is renamed or gone."""
    if not data.is_table:
        return {}
    changes: dict[str, object] = {}
    for key, name in named.items():
        now = data.name_now(name, before) if name else ""
        if predictors_only and now not in data.predictor_levels:
            now = ""
        if now.casefold() != name.casefold():
            changes[key] = now
    return changes
