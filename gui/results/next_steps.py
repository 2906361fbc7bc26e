"""The buttons beside the headline that lead from the user's table to its predictions."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.project.project import Project
from learnscope.gui.style.widgets import plain_tooltip, row


class NextSteps(QWidget):
    """`buttons` are keyed by the command that they ask for. The built-in examples show none."""

    command_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {
            "compare": QPushButton(_("Compare models")),
            "threshold": QPushButton(_("Threshold…")),
            "export-predictions": QPushButton(_("Export predictions…")),
        }
        about = _("Choose this model’s threshold in Metrics, on out-of-fold scores.")
        self.buttons["threshold"].setToolTip(plain_tooltip(about))
        for command, button in self.buttons.items():
            button.clicked.connect(partial(self._request, command))
        self.setLayout(row(*self.buttons.values()))
        self.hide()

    def show_project(self, project: Project) -> None:
        data, predicts = project.data, project.tab.predicts_test_table
        is_opened = is_table(data) and bool(data.origin or data.has_test_table)
        offered = {
            "compare": project.study_id == "data" and is_opened,
            "threshold": predicts and _can_choose_threshold(project),
            "export-predictions": predicts,
        }
        for command, button in self.buttons.items():
            button.setVisible(offered[command])
        self.setVisible(any(offered.values()))

    def _request(self, command: str) -> None:
        self.command_requested.emit(command)


def _can_choose_threshold(project: Project) -> bool:
    """On the tab where Use this model leads, for a response of two classes."""
    data = project.data
    return (
        project.study_id == "regression"
        and is_table(data)
        and project.study.predicts_classes(data)
        and data.response.distinct == 2
    )
