"""Tuning for a command that asks for `tuned(forest)` where one model is needed."""

import re
from dataclasses import replace
from typing import Any

from learnscope.engine.core.errors import errors_within
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.project.picking import entries_in
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Changes, changes_under


def take_tuned(changes: dict[str, Any]) -> Changes:
    """Take out the changes that need a search first, and those that must come after them."""
    asked = [key for key in ("keep", "model", "use") if _asks_for_tuning(changes.get(key))]
    if not asked:
        return {}
    later = {"keep", "model", "use", "rivals", "view", "threshold", "grid"}
    return {key: changes.pop(key) for key in list(changes) if key.partition(".")[0] in later}


def with_tuned(project: Project, changes: Changes) -> Task[Project]:
    """Apply the changes, with each tuned model as it is chosen on all training rows."""
    changes = dict(changes)
    for key in ("keep", "model", "use"):
        if _asks_for_tuning(changes.get(key)):
            # Settings given beside the model are part of what is tuned.
            beside = changes_under(key, changes)
            changes = {k: raw for k, raw in changes.items() if not k.startswith(f"{key}.")}
            with errors_within(key):
                given = entries_in(changes[key], project.kept)
                entries = [replace(each, model=each.model.changed(beside)) for each in given]
            chosen = []
            for entry in entries:
                chosen.append((yield from _chosen(project, entry)) if entry.tuning else entry)
            changes[key] = chosen[0] if len(chosen) == 1 else chosen
    return project.changed(changes)


def _asks_for_tuning(raw: Any) -> bool:
    items = raw if isinstance(raw, list | tuple) else [raw]
    return any(isinstance(each, str) and re.search(r"(?i)\btuned\s*\(", each) for each in items)


def _chosen(project: Project, entry: ModelEntry) -> Task[ModelEntry]:
    """By the Resampling tab's method and measure."""
    from learnscope.engine.studies.resampling.runs import ResamplingRuns
    from learnscope.engine.studies.resampling.settings import ResamplingSettings

    data = {"data": project.data.id} if project.study.uses_data else {}
    tab = project.on("resampling").changed({**data, "model": entry}).tab
    assert isinstance(tab.study, ResamplingSettings)
    yield from entry.model.prepare()
    return replace(entry, model=(yield from ResamplingRuns(tab.study, tab.data).tuned(entry)))
