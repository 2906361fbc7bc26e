"""From a command's arguments to the project that they describe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import _
from learnscope.engine.data.files import open_data, open_test_table
from learnscope.engine.data.reading import ReadOptions
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.simulated.book import BookSample, download_book
from learnscope.engine.data.source import Source
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import SUFFIX
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.cli import terminal

T = TypeVar("T")


def project_for(
    what: str, study: str | None, preset_name: str | None, data: str | None, changes: dict[str, Any]
) -> Project:
    project = _start(what)
    project, name = project.on(study or project.study_id), changes.pop("data", data)
    reading = {
        key: changes.pop(f"data.{key}") for key in ReadOptions.kinds() if f"data.{key}" in changes
    }
    if name is None or name in project.titles() or not project.study.uses_data:
        if reading and "data.test" not in changes:
            raise InputError(
                _("This says how to read a file, so give one with --data."), f"data.{min(reading)}"
            )
    else:
        project = project.opened(_source(name, project, reading))
        name = project.source_id
    if name is not None:
        changes["data"] = name
    if "data.test" in changes:
        changes["data.test"] = _read(open_test_table, Path(changes["data.test"]), reading)
    if preset_name:
        project = preset(project.study_id, preset_name).applied(project, changes)
    else:
        project = project.changed(changes)
    # A saved project shows what its window showed, even if that is a tab's own example.
    if project.data_warning and (what in STUDIES or name is not None):
        raise _refusal(project.data_warning)
    return project


def _start(what: str) -> Project:
    if what in STUDIES:
        return Project(what)
    path = Path(what if Path(what).exists() or what.lower().endswith(SUFFIX) else what + SUFFIX)
    if not path.exists() and path.name != Path(what).name:
        message = _("“{name}” is neither a file nor one of {names}.")
        raise InputError(message.format(name=what, names=", ".join(STUDIES)))
    return terminal.with_progress(open_project(path))


def _source(name: str, project: Project, reading: dict[str, Any]) -> Source:
    if name == BookSample.id:
        return terminal.with_progress(download_book())
    if not Path(name).exists():
        message = _("“{name}” is neither a file nor one of {names}.")
        names = ", ".join([*project.titles(), BookSample.id])
        raise InputError(message.format(name=name, names=names), "data")
    return _read(open_data, Path(name), reading)


def _read(reader: Callable[[Origin], Task[T]], path: Path, options: dict[str, Any]) -> T:
    with errors_within("data"):
        return terminal.with_progress(
            reader(Origin(path.name, path, ReadOptions().changed(options)))
        )


def _refusal(data_warning: Note) -> InputError:
    cures = [cure for cure in data_warning.actions.values() if not isinstance(cure, str)]
    hints = [
        _("Try {hint}.").format(
            hint=f"--set {key}={','.join(raw) if isinstance(raw, tuple) else raw}"
        )
        for cure in cures
        for key, raw in cure.items()
    ]
    return InputError(" ".join([data_warning.refusal, *hints[:1]]))
