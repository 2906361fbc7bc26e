"""The project that a command, or a call from Python, asks for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import _
from learnscope.engine.data import catalogue
from learnscope.engine.data.files import open_data, open_test_table
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.simulated.book import BookSample, download_book
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource, TestTable
from learnscope.engine.project.formulas import with_full_key
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import SUFFIX
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.project.sources import table_of
from learnscope.engine.project.tuned import take_tuned, with_tuned
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.registry import STUDIES

Syntax = Callable[[str, Any], str]
"""How the caller would write a setting and its value, for the hint in an error."""


def option_syntax(key: str, value: Any) -> str:
    """A setting as the command line takes it."""
    text = ",".join(value) if isinstance(value, tuple) else value
    return f"--data {text}" if key == "data" else f"--set {key}={text}"


def project_for(
    start: str,
    changes: Changes,
    *,
    study_id: str | None = None,
    preset_name: str | None = None,
    syntax: Syntax = option_syntax,
) -> Task[Project]:
    """Start from a study's name or a saved project, then apply the preset and the changes.

    Among the changes, `data` and `data.test` may be a built-in name, a file or a `TableSource`,
    and keys such as `data.separator` say how those files are read. Where the window would show
    its own example in place of unsuitable data, this raises `InputError`.
    """
    project = yield from _starting_project(start)
    if study_id and study_id not in STUDIES:
        raise _neither_file_nor(study_id, list(STUDIES))
    project, changes = project.on(study_id or project.study_id), with_full_key(changes)
    reading = {
        key: changes.pop(f"data.{key}") for key in ReadOptions.kinds() if f"data.{key}" in changes
    }
    data, test = changes.get("data"), changes.get("data.test")
    is_new = data is not None and data not in project.titles() and project.study.uses_data
    reads_file = (is_new and isinstance(data, str | Path)) or isinstance(test, str | Path)
    if reading and not reads_file:
        message = _("This says how to read a file, so give one with {option}.")
        raise InputError(message.format(option=syntax("data", "FILE")), f"data.{min(reading)}")
    with errors_within("data"):
        options = ReadOptions().changed(reading)
        if is_new:
            project = project.opened((yield from _source(changes["data"], project, options)))
            changes["data"] = project.source_id
        if test is not None:
            if training := table_of(project.sources.get(changes.get("data", project.source_id))):
                options = replace(options, usual_dates=training.date_order)
            changes["data.test"] = yield from _test_table(test, options)
    tuned = take_tuned(changes)
    if preset_name:
        project = preset(project.study_id, preset_name).applied(project, changes)
    else:
        project = project.changed(changes)
    if tuned:
        project = yield from with_tuned(project, tuned)
    # A saved project shows what its window showed, even if that is a tab's own example.
    if project.data_warning and (start in STUDIES or data is not None):
        raise _refusal(project.data_warning, syntax)
    return project


def _starting_project(start: str) -> Task[Project]:
    if start in STUDIES:
        return Project(start)
    if _exists(start) or start.lower().endswith(SUFFIX):
        return (yield from open_project(Path(start)))
    if _exists(start + SUFFIX):
        return (yield from open_project(Path(start + SUFFIX)))
    raise _neither_file_nor(start, list(STUDIES))


def _source(data: str | Path | Source, project: Project, options: ReadOptions) -> Task[Source]:
    if isinstance(data, Source):
        return data
    if data == BookSample.id:
        return (yield from download_book())
    if not _exists(data):
        raise _neither_file_nor(data, [*project.titles(), BookSample.id])
    return (yield from open_data(_origin(data, options)))


def _test_table(test: str | Path | Source, options: ReadOptions) -> Task[TestTable]:
    if isinstance(test, str) and test in catalogue.titles() and not _exists(test):
        test = catalogue.built_in(test)
    if not isinstance(test, Source):
        return (yield from open_test_table(_origin(test, options)))
    if not isinstance(test, TableSource):
        raise InputError(_("“{name}” is not a table.").format(name=_(test.title)), "test")
    return TestTable(id=test.id, title=test.title, table=test.table)


def _origin(file: str | Path, options: ReadOptions) -> Origin:
    return Origin(Path(file).name, Path(file), options)


def _exists(file: str | Path) -> bool:
    try:
        return bool(file) and Path(file).exists()
    except OSError:  # such as a text too long to be a file's name
        return False


def _neither_file_nor(name: str | Path, names: list[str]) -> InputError:
    message = _("“{name}” is neither a file nor one of {names}.")
    return InputError(message.format(name=name, names=", ".join(names)))


def _refusal(warning: Note, syntax: Syntax) -> InputError:
    remedies = [action for action in warning.actions.values() if not isinstance(action, str)]
    hints = [
        _("Try {hint}.").format(hint=syntax(key, value))
        for changes in remedies
        for key, value in changes.items()
    ]
    return InputError(" ".join([warning.refusal, *hints[:1]]))
