"""Copying, in the forms that spreadsheets and documents paste."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from engine.progress import Stage, finish
from engine.results import Table
from gui.export.tables import delimited


def clipboard_text(table: Table) -> Stage[str]:
    # A spreadsheet reads pasted numbers in the user's own notation.
    return delimited(table, "\t", QLocale.system().decimalPoint())


def copy_table(table: Table) -> None:
    QGuiApplication.clipboard().setText(finish(clipboard_text(table)))
