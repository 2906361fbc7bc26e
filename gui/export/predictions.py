"""The command Export Predictions."""

from collections.abc import Callable
from functools import partial

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.page import TABLE_FORMATS
from learnscope.engine.export.predictions import PREDICTION_FORMATS
from learnscope.engine.export.predictions.columns import (
    OfferedColumn,
    offered_columns,
    prediction_table,
)
from learnscope.engine.export.predictions.rows import NoTestRows, PredictedRows, predicted_rows
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Task
from learnscope.engine.studies.common.table_fit import FitsTables
from learnscope.gui.export.file_dialogs import ask_to_write
from learnscope.gui.export.files import write_predictions
from learnscope.gui.export.predictions_dialog import PredictionsDialog
from learnscope.gui.style.messages import offer
from learnscope.gui.tasks.context import CommandContext

_Prepared = tuple[PredictedRows, list[OfferedColumn]]


class PredictionExport:
    """`choose_test_table` asks for one, and calls its argument once that is in use."""

    def __init__(
        self,
        context: CommandContext,
        choose_test_table: Callable[[Callable[[], None]], None],
        picked_model: Callable[[], ModelEntry | None],
    ) -> None:
        self._context, self._choose_test_table = context, choose_test_table
        self._picked_model = picked_model

    def run(self) -> None:
        """For the model that a leaderboard has picked, or else for the current tab's.

        A tab that has none stands for Regress and classify.
        """
        project = self._context.document.project
        if entry := self._picked_model():
            project = _with_model(project, entry)
        elif not isinstance(project.tab.with_upstream[-1].study, FitsTables):
            project = project.on("regression")
        self._context.task_queue.add(_prepared(project), self._ask_for_columns, self._failed)

    def _failed(self, error: InputError) -> None:
        if not isinstance(error, NoTestRows):
            raise error
        title, remedy = _("Export predictions"), _("Open a Test Table…")
        if offer(self._context.parent, title, error.message, remedy):
            self._choose_test_table(self.run)

    def _ask_for_columns(self, prepared: _Prepared) -> None:
        dialog = PredictionsDialog(self._context.parent, *prepared)
        answer, chosen = dialog.exec(), dialog.chosen
        dialog.deleteLater()
        if answer == PredictionsDialog.OPEN_TEST:
            self._choose_test_table(self.run)
        elif answer:
            self._write(chosen, len(prepared[0].numbers))

    def _write(self, chosen: list[OfferedColumn], count: int) -> None:
        formats = {suffix: TABLE_FORMATS[suffix] for suffix in PREDICTION_FORMATS}
        if path := ask_to_write(self._context, _("Export"), "predictions", formats):
            message = _("Exported {count:,} rows to {place}").format(count=count, place=path)
            self._context.export_queue.add(
                write_predictions(path, partial(prediction_table, chosen)),
                lambda _nothing: self._context.messages.inform(message),
            )


def _with_model(project: Project, entry: ModelEntry) -> Project:
    """A model that is in use already keeps the threshold that was chosen for it since."""
    used = project.using(entry)
    in_use = project.on(used.study_id).entry.model
    is_same = in_use.without_threshold() == used.entry.model
    return project.using(ModelEntry(in_use)) if is_same else used


def _prepared(project: Project) -> Task[_Prepared]:
    rows = yield from predicted_rows(project)
    return rows, offered_columns(rows)
