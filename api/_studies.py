"""Running a study, and opening the window."""

from typing import Any

import pandas as pd

from learnscope._arguments import FilePath, changes_from, file_path, keyword_syntax
from learnscope._host import host_state_kept
from learnscope._results import StudyResult
from learnscope.engine.core.memory import size_of
from learnscope.engine.project.project import Project
from learnscope.engine.project.request import project_for
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.runtime.threads import run_interruptibly
from learnscope.gui.cli.window_process import open_window


def run(
    study: FilePath,
    data: pd.DataFrame | FilePath | None = None,
    *,
    preset: str | None = None,
    **settings: Any,
) -> StudyResult:
    """Run a study, as `learnscope run` does on the command line.

    Args:
        study: The name of a study, such as "regression", or the path of a saved project.
        data: A DataFrame, a file, or the name of built-in data. By default, the study's example.
        preset: The name of a preset to start from.
        **settings: Those that `learnscope run STUDY --help` lists, with `__` for each dot:
            `model="ridge", model__penalty=3`. A model may be a scikit-learn estimator, and
            `data__test` takes what `data` does. `tab` picks another tab of a saved project.

    Raises:
        InputError: If the data or a setting cannot be used.
    """
    with host_state_kept():
        project = _project(study, data, preset, settings)
        try:
            return StudyResult(project, run_interruptibly(final_result(project.run())))
        finally:
            # The cache's keys hold the tables, and a loop over DataFrames would keep them all.
            cache.note_dropped(size_of(list(project.own_sources().values())))


def show(
    data: pd.DataFrame | FilePath | None = None,
    study: FilePath = "data",
    *,
    preset: str | None = None,
    **settings: Any,
) -> None:
    """Open the window on a copy of the data, at the tab `study`. The rest is as for `run`.

    The window is a program of its own: this returns once it has started, and it stays open when
    Python ends. So its model cannot be a scikit-learn estimator.

    Raises:
        InputError: If the data or a setting cannot be used, or there is no display.
    """
    with host_state_kept():
        open_window(_project(study, data, preset, settings))


def _project(
    study: FilePath, data: object, preset: str | None, settings: dict[str, Any]
) -> Project:
    tab = settings.pop("tab", None)
    return run_to_end(
        project_for(
            str(file_path(study)),
            changes_from(settings if data is None else {"data": data, **settings}),
            study_id=None if tab is None else str(tab),
            preset_name=None if preset is None else str(preset),
            syntax=keyword_syntax,
        )
    )
