"""Controls for a text about a table's columns, which complete names and point at a mistake."""

from collections.abc import Iterable

from PySide6.QtWidgets import QSizePolicy

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.assist import Completions, completions
from learnscope.engine.data.expressions.syntax import ExpressionError
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.control import Control
from learnscope.gui.form.formula_entry import FormulaEntry


class ColumnTextControl(Control):
    """With no text of its own, it shows the automatic one. `functions` are further completions."""

    def __init__(self, kind: Kind, functions: Iterable[str] = ()) -> None:
        super().__init__(kind)
        self._value = self._text = ""
        self._data: TableSource | None = None
        self._functions = functions
        self.entry = FormulaEntry(self._complete)
        self.entry.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.entry.entered.connect(self.edited)
        self.entry.abandoned.connect(lambda: self.edited.emit(self._value))
        self.setFocusProxy(self.entry)

    def show_value(self, value: str, state: ControlState) -> None:
        self._value, self._text = value, value or state.automatic or ""
        self.entry.show_text(self._text)

    def show_data(self, data: Source) -> None:
        self._data = data if is_table(data) else None

    def show_error(self, error: InputError | None) -> None:
        super().show_error(error)
        span, text = None, self.entry.text()
        if isinstance(error, ExpressionError) and error.stop and self._is_here(error):
            indent = len(text) - len(text.lstrip())
            span = indent + error.start, indent + error.stop
        self.entry.show_mistake(span)

    def _is_here(self, error: ExpressionError) -> bool:
        """Whether the error's place counts in the text on show."""
        return not self.entry.is_modified

    def _complete(self, text: str, cursor: int) -> Completions:
        if self._data is None:
            return Completions(cursor, cursor, ())
        return completions(self._data, text, cursor, self._functions)


class StatisticControl(ColumnTextControl):
    """The statistic to bootstrap."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._lay_out(self._caption(self.entry), self.entry)
