"""Message boxes, which never read their text as markup."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def message_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    """A plain-text box that deletes itself when it closes. The caller opens it."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.finished.connect(box.deleteLater)
    return box


def confirm(parent: QWidget, title: str, text: str, risky: str, safe: str = "") -> bool:
    """Whether the user picks the risky button over the safe one, which by default is Cancel."""
    box = message_box(parent, title, text)
    risky_button = box.addButton(risky, QMessageBox.ButtonRole.DestructiveRole)
    safe_button = box.addButton(QMessageBox.StandardButton.Cancel)
    safe_button.setText(safe or safe_button.text())
    box.setDefaultButton(safe_button)
    box.exec()
    return box.clickedButton() is risky_button


def offer(parent: QWidget, title: str, text: str, suggested: str, declined: str = "") -> bool:
    """Whether the user takes the suggested button over the other, which by default is Cancel."""
    box = message_box(parent, title, text)
    suggested_button = box.addButton(suggested, QMessageBox.ButtonRole.AcceptRole)
    other_button = box.addButton(QMessageBox.StandardButton.Cancel)
    other_button.setText(declined or other_button.text())
    box.setDefaultButton(suggested_button)
    box.exec()
    return box.clickedButton() is suggested_button
