"""The control of a model's formula: a field, and a menu that edits it by clicks."""

from collections.abc import Callable

from PySide6.QtWidgets import QToolButton

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.assist import Completions, completions
from learnscope.engine.data.expressions.definitions import LocatedError
from learnscope.engine.data.expressions.syntax import ExpressionError
from learnscope.engine.data.formulas.formula import FUNCTION_NAMES
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.control import Control
from learnscope.gui.form.formula_entry import FormulaEntry
from learnscope.gui.form.terms_menu import TermsMenu
from learnscope.gui.style.widgets import icon_button, plain_tooltip, row, small_button


class FormulaControl(Control):
    """With no formula of its own, it shows the one that the pickers spell.

    It emits None to be rid of both the formula and itself.
    """

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._value = self._formula = ""
        self._data: TableSource | None = None
        self.entry, self.menu = FormulaEntry(self._complete), TermsMenu(self)
        self.entry.entered.connect(self.edited)
        self.entry.abandoned.connect(lambda: self.edited.emit(self._value))
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu.chosen.connect(self._take)
        self.terms_button = small_button(_("Terms…"))
        self.terms_button.setToolTip(
            plain_tooltip(_("Add an interaction, a transform or a spline, or remove a term."))
        )
        self.terms_button.setMenu(self.menu)
        self.terms_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.remove_button = icon_button("close", _("Just add up the predictors"), self._remove)
        self.setFocusProxy(self.entry)
        heading = row(self._caption(self.entry), self.terms_button, self.remove_button, gap=2)
        self._lay_out(heading, self.entry)

    def show_value(self, value: str, state: ControlState) -> None:
        self._value, self._formula = value, value or state.automatic or ""
        self.entry.show_text(self._formula)

    def show_data(self, data: Source) -> None:
        self._data = data if is_table(data) else None

    def show_error(self, error: InputError | None) -> None:
        super().show_error(error)
        span, text = None, self.entry.text()
        # A LocatedError's place is in the text of some other setting.
        is_here = not (isinstance(error, LocatedError) or self.entry.is_modified)
        if isinstance(error, ExpressionError) and error.stop and is_here:
            indent = len(text) - len(text.lstrip())
            span = indent + error.start, indent + error.stop
        self.entry.show_mistake(span)

    def _complete(self, text: str, cursor: int) -> Completions:
        if self._data is None:
            return Completions(cursor, cursor, ())
        return completions(self._data, text, cursor, FUNCTION_NAMES)

    def _fill_menu(self) -> None:
        self.entry.commit()
        try:
            if self._data:
                self.menu.fill(self._formula, self._data)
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
