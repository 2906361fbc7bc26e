"""The dialog that asks what goes into a report."""

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from learnscope.engine.core.i18n import _
from learnscope.engine.export.report import REPORT_FORMATS, ReportOptions
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.style.theme import GAP, scaled
from learnscope.gui.style.widgets import column, row

_TABS_ACROSS = 4


class ReportDialog(QDialog):
    """Edits an `ReportOptions` and the report's format."""

    def __init__(self, parent: QWidget, outline: ReportOptions, suffix: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Write a report"))
        self.setMinimumWidth(scaled(66 * GAP))
        labels = {key: _(kind.label) for key, kind in outline.kinds().items()}
        self.title, self.author = QLineEdit(outline.title), QLineEdit(outline.author)
        self.remarks = QPlainTextEdit(outline.remarks, tabChangesFocus=True)
        self.remarks.setPlaceholderText(_(outline.kinds()["remarks"].help))
        self.tabs, grid = (
            {name: QCheckBox(_(e.title)) for name, e in STUDIES.items()},
            QGridLayout(),
        )
        for place, (name, box) in enumerate(self.tabs.items()):
            box.setChecked(name in outline.tabs)
            box.toggled.connect(self._refresh)
            grid.addWidget(box, *divmod(place, _TABS_ACROSS))
        self.every_view = QCheckBox(labels["every_view"])
        self.every_view.setChecked(outline.every_view)
        self.formats = {name: QRadioButton(title) for name, title in REPORT_FORMATS.items()}
        self.formats[suffix].setChecked(True)

        form = QFormLayout(verticalSpacing=scaled(GAP))
        form.addRow(labels["title"], self.title)
        form.addRow(labels["author"], self.author)
        form.addRow(labels["remarks"], self.remarks)
        form.addRow(labels["tabs"], column(grid, self.every_view))
        form.addRow(_("Format"), row(*self.formats.values(), None))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.write_button = buttons.addButton(_("Export…"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.write_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, buttons, margin=2 * GAP))

    @property
    def outline(self) -> ReportOptions:
        return ReportOptions(
            title=self.title.text(),
            author=self.author.text(),
            remarks=self.remarks.toPlainText(),
            tabs=tuple(name for name, box in self.tabs.items() if box.isChecked()),
            every_view=self.every_view.isChecked(),
        )

    @property
    def suffix(self) -> str:
        return next(name for name, button in self.formats.items() if button.isChecked())

    def _refresh(self) -> None:
        self.write_button.setEnabled(bool(self.outline.tabs))
