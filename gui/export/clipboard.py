"""Copying, in the forms that spreadsheets and documents paste."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from engine.results import Table
from gui.export.tables import delimited


def copy_table(table: Table) -> None:
    # A spreadsheet reads pasted numbers in the user's own notation.
    QGuiApplication.clipboard().setText(delimited(table, "\t", QLocale.system().decimalPoint()))
