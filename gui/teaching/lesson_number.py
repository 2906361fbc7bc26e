"""The field in which a student answers a lesson's question with a number."""

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.gui.style.theme import GAP
from learnscope.gui.style.widgets import column, label, row
from learnscope.gui.teaching.lesson_player import LessonPlayer

_LONGEST_NUMBER = 40


class NumberField(QWidget):
    """Keeps the player's `typed` up to date, so that every way to go on submits the number."""

    def __init__(self, player: LessonPlayer) -> None:
        super().__init__()
        self._player = player
        self.field = QLineEdit(maxLength=_LONGEST_NUMBER)
        self.field.setAccessibleName(_("Your answer"))
        self.check_button = QPushButton(_("Check"))
        self.check_button.setAutoDefault(True)
        self.problem = label(role="problem", wrap=True)
        self.setLayout(column(row(self.field, self.check_button), self.problem, gap=GAP // 2))
        self.field.textEdited.connect(self._take)
        self.field.returnPressed.connect(self.check_button.click)
        self.check_button.clicked.connect(player.advance)
        player.refused.connect(self._show_problem)

    def refresh(self) -> None:
        player = self._player
        target = player.step_text.target if player.step_text else None
        self.setVisible(target is not None)
        self.field.setText(player.typed)
        self.field.setEnabled(not player.is_revealed)
        self.check_button.setVisible(not player.is_revealed)
        hint = _("Your answer")
        if target and target.margin:
            hint = _("Your answer, within {tolerance}").format(tolerance=target.tolerance)
        self.field.setPlaceholderText(hint)
        self._take(player.typed)
        if target and not player.is_revealed:
            self.field.setFocus()

    def _take(self, text: str) -> None:
        self._player.typed = text
        self.check_button.setEnabled(bool(text.strip()))
        self._show_problem("")

    def _show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
