"""Copying, in the forms that spreadsheets and documents paste."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from learnscope.engine.export.tables import delimited
from learnscope.engine.results.result import Table
from learnscope.engine.runtime.progress import Task, run_to_end


def clipboard_text(table: Table) -> Task[str]:
    """A table as tab-separated text."""
    # A spreadsheet reads pasted numbers in the user's own notation.
    return delimited(table, "\t", QLocale.system().decimalPoint())


def copy_table(table: Table) -> None:
    QGuiApplication.clipboard().setText(run_to_end(clipboard_text(table)))
