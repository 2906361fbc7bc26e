"""A study's result as Python values."""

import warnings
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from typing import Any, NoReturn, TypeVar

import pandas as pd

from learnscope._arguments import FilePath, file_path
from learnscope._figures import StudyFigure
from learnscope._host import host_state_kept
from learnscope.engine.core.formatting import listing, plain
from learnscope.engine.core.i18n import _
from learnscope.engine.export.edits import page_for
from learnscope.engine.export.predictions.columns import export_table
from learnscope.engine.export.predictions.rows import predicted_rows
from learnscope.engine.export.tables import data_frame
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving import project_path
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.threads import run_interruptibly
from learnscope.gui.cli.terminal import report

_MOST_ROWS_SHOWN = 20
T = TypeVar("T")


class _Parts(dict[str, T]):
    """A dict whose KeyError lists its keys, since they vary with the view, model and data."""

    def __missing__(self, key: str) -> NoReturn:
        message = _("This result has no “{key}”. It has: {keys}. Another `view` may have it.")
        raise KeyError(message.format(key=key, keys=listing(list(self), 60) or "–"))


class StudyResult:
    """What `run` returns. It prints as on the command line, and shows itself in a notebook.

    Attributes:
        values: The summary numbers, with None for one that is undefined.
        tables: The tables. Their keys and columns are those of the command line's JSON.
        plots: The figures of the view that was run, with the main one first.
        notes: Warnings and remarks, such as which rows were dropped.
        settings: Every setting that the study ran on, by its keyword.
        views: The values that the setting `view` can take, for other plots and tables.
    """

    def __init__(self, project: Project, result: Result) -> None:
        self._project, self._result = project, result
        self.values: dict[str, Any] = _Parts((v.key, plain(v.value)) for v in result.values)
        self.tables: dict[str, pd.DataFrame] = _Parts((t.key, data_frame(t)) for t in result.tables)
        self.plots: dict[str, StudyFigure] = _Parts(
            (page.key, StudyFigure(page, page_for(project, page)))
            for plot in result.plots
            for page in (plot, *plot.in_full())
        )
        self.notes: list[str] = result.printed_notes
        self.settings: dict[str, Any] = {
            key.replace(".", "__"): value for key, value in project.flat().items()
        }
        self.views: list[str] = [each.study.view for each in project.views()]

    def predictions(self, columns: str | Sequence[str] = ()) -> pd.DataFrame:
        """The model's predictions for every row of the test table, or for the held-out rows.

        Args:
            columns: Any of "id", "row", "prediction", "probabilities", "probability" (of the
                positive class), "actual" and the table's own names. "NEW=name" renames one.
                By default the id, the prediction under the response's name, and the probabilities.

        Raises:
            InputError: If the study has no model or no test rows, or a column is unknown.
        """
        with host_state_kept():
            rows = run_interruptibly(predicted_rows(self._project))
            frame, notes = data_frame(export_table(rows, columns)), rows.notes()
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return frame

    def save(self, path: FilePath) -> None:
        """Save the settings and the data as a project. `.learnscope` is added if it is missing.

        Raises:
            InputError: If a model is a scikit-learn estimator, since a file holds no code.
        """
        file, content = project_path(file_path(path)), project_bytes(self._project)
        with host_state_kept():
            from learnscope.gui.export.files import save

            save(file, content)

    def __repr__(self) -> str:
        return report(self._result, _MOST_ROWS_SHOWN)

    def _repr_html_(self) -> str:
        headline = [value for value in self._result.values if value.headline]
        numbers = [value.text for value in headline]
        summary = pd.DataFrame([numbers], columns=[value.label for value in headline])
        parts = [summary.to_html(index=False)] if headline else []
        parts += [f"<p>{escape(note)}</p>" for note in self.notes]
        for plot in self._result.plots:
            png = b64encode(StudyFigure(plot, page_for(self._project, plot))._repr_png_()).decode()
            parts.append(f'<img alt="{escape(plot.title)}" src="data:image/png;base64,{png}">')
        for table in self._result.tables:
            markup = data_frame(table).to_html(index=False, max_rows=_MOST_ROWS_SHOWN, max_cols=20)
            parts += [f"<h4>{escape(table.title)}</h4>", markup]
        return "\n".join(parts)
