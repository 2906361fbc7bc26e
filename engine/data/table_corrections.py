"""Keeping a table's settings valid when its columns are changed, renamed or removed."""

from learnscope.engine.data.expressions.definitions import definition_text
from learnscope.engine.data.source import Source, project_key
from learnscope.engine.data.table_roles import TableRoles
from learnscope.engine.data.table_settings import (
    ENTRY_LISTS,
    NAME_LISTS,
    NAMES,
    SPLIT_ROLES,
    headings_of,
)
from learnscope.engine.data.tables import baselines, entries, missing_codes, roles
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.settings.base import Changes


def corrections(data: TableRoles, changes: Changes) -> Changes:
    table = changes.get("table")
    due: dict[str, object] = {}
    if isinstance(table, DataTable) or "derived" in changes:
        derived = data.kinds()["derived"].parse(changes.get("derived", data.derived))
        due = _within(
            data, headings_of(table if isinstance(table, DataTable) else data.table, derived)
        )
    if data.baseline and "baseline" not in changes:
        typed = data.changed({**due, **changes, "baseline": ()}).typed
        if (valid := baselines.still_valid(typed, data.baseline)) != data.baseline:
            due["baseline"] = valid
    after = data.changed({**due, **changes})
    # The default response is the last column, and one that is added must not take its place.
    is_moved = after.response.name != data.response.name
    is_typed = table is not None and table.is_edited
    if is_moved and is_typed and after.table.find(data.response.name) and not data.target:
        due["target"] = data.response.name
        after = data.changed({**due, **changes})
    response = after.response
    # Predictors that were picked for one response, or one definition of it, must not leak
    # into the next.
    is_same = response.name == name_now(after, data.response.name, data)
    accepted = {name_now(after, name, data) for name in data.leaks} if is_same else set()
    unwanted = ({*after.leaks} - accepted) | {*(after.ignored if "ignored" in changes else ())}
    # A column that becomes the group stops being a predictor, unless it is picked again.
    unwanted |= {after.group} - {name_now(after, data.group, data) if data.group else ""}
    if unwanted & {*after.features}:
        due["features"] = tuple(name for name in after.features if name not in unwanted)
    if data.positive and _has_class(data, data.positive) and not _has_class(after, data.positive):
        due["positive"] = ""
    is_count = response.is_whole and response.name != data.exposure
    if data.exposure and response.name != data.response.name and not is_count:
        due["exposure"] = ""
    due |= {role: "" for role in SPLIT_ROLES if getattr(after, role) == response.name}
    return due


def name_now(data: TableRoles, name: str, before: Source) -> str:
    """What a column of `before` is called in `data`, even if it was renamed. Empty if gone."""
    if found := data.typed.find(name):
        return found.name
    if not isinstance(before, TableRoles):
        return ""
    if body := before.expressions.get(name):
        added = (n for n, text in data.expressions.items() if text == body)
        return next((n for n in added if n not in before.expressions), "")
    old = before.table.find(name)
    return next((v.name for v in data.table.variables if old and v.values is old.values), "")


def renaming(data: TableRoles, name: str, new_name: str) -> dict[str, object]:
    """The changes to the settings that name a column, once it has a new name."""
    lists: dict[str, object] = {
        f"data.{key}": [new_name if each == name else each for each in getattr(data, key)]
        for key in NAME_LISTS
    }
    for key in ENTRY_LISTS:
        moved = entries.renamed(getattr(data, key), name, new_name, data.typed.by_name)
        lists[f"data.{key}"] = list(moved)
    for key, texts in data.preparation.renaming(name, new_name).items():
        lists[f"data.{key}"] = texts
    if data.target in data.formula_responses and name != data.target:
        # A formula's response is named by its expression, which has just changed.
        own = data.preparation.expressions[data.target]
        body = own._replace(text=own.renamed(name, new_name)).body
        derived = (each.renamed(name, new_name) for each in data.preparation.expressions.values())
        lists["data.derived"] = [
            definition_text(body, body) if column == own.name else text
            for column, text in zip(data.expressions, derived, strict=True)
        ]
        lists["target"] = body
    return {**lists, **{project_key(k): new_name for k in NAMES if getattr(data, k) == name}}


def _within(data: TableRoles, table: DataTable) -> dict[str, object]:
    """The settings that name columns which this table lacks, without those names."""
    due: dict[str, object] = {
        key: "" for key in NAMES if getattr(data, key) and not table.find(getattr(data, key))
    }
    for key in NAME_LISTS:
        if (kept := tuple(filter(table.find, getattr(data, key)))) != getattr(data, key):
            due[key] = kept
    codes = [c for c in data.missing_codes if not missing_codes.is_dangling(c, table.by_name)]
    if len(codes) < len(data.missing_codes):
        due["missing_codes"] = tuple(codes)
    return due


def _has_class(data: TableRoles, name: str) -> bool:
    response = data.response
    levels = response.as_categories.levels if roles.holds_classes(response) else ()
    return name.casefold() in map(str.casefold, levels or ())
