"""The sources of data in a project, by name. Built-in ones are there without being listed."""

from collections.abc import Mapping

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.naming import first_free
from learnscope.engine.data import catalogue
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source, project_key
from learnscope.engine.data.tables.table import DataTable
from learnscope.engine.settings.base import Changes

Sources = Mapping[str, Source]


def find_source(sources: Sources, name: str) -> Source:
    return sources.get(name) or catalogue.built_in(name)


def source_titles(sources: Sources) -> dict[str, str]:
    """Of every source that can be picked."""
    return catalogue.titles() | {name: source.title for name, source in sources.items()}


def with_free_name(sources: Sources, source: Source) -> Source:
    """The source, with a number after its name if that is taken."""
    taken = source_titles(sources)
    name = first_free(source.id, lambda n: f"{source.id} ({n})", lambda each: each not in taken)
    return source if name == source.id else source.named(name)


def table_of(source: Source | None) -> DataTable | None:
    return source.table if is_table(source) else None


def change_source(source: Source, changes: Changes) -> tuple[Source, Changes]:
    """The changed source, and the earlier values of settings that gave way, by project key."""
    if is_table(source) and "target" in changes and "derived" not in changes:
        # A formula's transformed response lasts only as long as it is the response.
        stale = {*source.formula_responses} - {str(changes["target"]).strip()}
        changes = {**changes, "derived": source.derived_without(stale)} if stale else changes
    try:
        due = {key: raw for key, raw in source.corrections(changes).items() if key not in changes}
        changed = source.changed({**due, **changes})
    except InputError as error:
        raise error.at(project_key(error.field)) from None
    overruled = {project_key(key): was for key in due if (was := getattr(source, key))}
    if is_table(source) and is_table(changed):
        # Even a response that was never chosen is not replaced without a word.
        response = source.response.name
        if "target" not in changes and not changed.name_now(response, source):
            overruled["target"] = response
    return changed, overruled
