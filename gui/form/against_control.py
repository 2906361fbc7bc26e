"""The control of the formulas that a model is tested against."""

from learnscope.engine.data.assist import Completions, completions
from learnscope.engine.data.formulas.formula import FUNCTION_NAMES
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.settings.fields import ControlState, Kind
from learnscope.gui.form.control import Control
from learnscope.gui.form.formula_entry import FormulaEntry
from learnscope.gui.style.widgets import row


class AgainstControl(Control):
    """A field that wraps, and completes the names of columns and functions."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self._value, self._data = "", Source()
        self.entry = FormulaEntry(self._complete)
        self.entry.setPlaceholderText("~ a + b")
        self.entry.entered.connect(self.edited)
        self.entry.abandoned.connect(lambda: self.edited.emit(self._value))
        self.setFocusProxy(self.entry)
        self._lay_out(row(self._caption(self.entry)), self.entry)

    def show_value(self, value: str, state: ControlState) -> None:
        self._value = value
        self.entry.show_text(value)

    def show_data(self, data: Source) -> None:
        self._data = data

    def _complete(self, text: str, cursor: int) -> Completions:
        if not is_table(self._data):
            return Completions(cursor, cursor, ())
        return completions(self._data, text, cursor, FUNCTION_NAMES)
