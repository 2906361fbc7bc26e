"""The control of a model's formula: a field, and a menu that edits it by clicks."""

from collections.abc import Callable

from PySide6.QtWidgets import QToolButton

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.definitions import LocatedError
from learnscope.engine.data.expressions.syntax import ExpressionError
from learnscope.engine.data.formulas.formula import FUNCTION_NAMES
from learnscope.engine.settings.fields import Kind
from learnscope.gui.form.column_text_controls import ColumnTextControl
from learnscope.gui.form.terms_menu import TermsMenu
from learnscope.gui.style.widgets import icon_button, plain_tooltip, row, small_button


class FormulaControl(ColumnTextControl):
    """With no formula of its own, it shows the one that the pickers spell.

    It emits None to be rid of both the formula and itself.
    """

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind, FUNCTION_NAMES)
        self.menu = TermsMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu.chosen.connect(self._take)
        self.terms_button = small_button(_("Terms…"))
        self.terms_button.setToolTip(
            plain_tooltip(_("Add an interaction, a transform or a spline, or remove a term."))
        )
        self.terms_button.setMenu(self.menu)
        self.terms_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.remove_button = icon_button("close", _("Just add up the predictors"), self._remove)
        heading = row(self._caption(self.entry), self.terms_button, self.remove_button, gap=2)
        self._lay_out(heading, self.entry)

    def _is_here(self, error: ExpressionError) -> bool:
        # A LocatedError's place is in the text of some other setting.
        return super()._is_here(error) and not isinstance(error, LocatedError)

    def _fill_menu(self) -> None:
        self.entry.commit()
        try:
            if self._data:
                self.menu.fill(self._text, self._data)
        except InputError as error:
            self.show_problem(error.message)

    def _take(self, edit: Callable[[], str]) -> None:
        try:
            formula = edit()
        except InputError as error:  # the formula would pass a limit
            self.show_problem(error.message)
            return
        # It shows first, so that a refusal has something to point at.
        self.entry.setPlainText(formula)
        self.edited.emit(formula)

    def _remove(self) -> None:
        self.entry.forget_typing()
        self.edited.emit(None)
