"""The control of the formulas that a model is tested against."""

from learnscope.engine.data.expressions.syntax import ExpressionError
from learnscope.engine.data.formulas.formula import FUNCTION_NAMES
from learnscope.engine.settings.fields import Kind
from learnscope.gui.form.column_text_controls import ColumnTextControl


class AgainstControl(ColumnTextControl):
    """A field that wraps, and completes the names of columns and functions."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind, FUNCTION_NAMES)
        self.entry.setPlaceholderText("~ a + b")
        self._lay_out(self._caption(self.entry), self.entry)

    def _is_here(self, error: ExpressionError) -> bool:
        """An error's place counts in one of the formulas, and not in the whole text."""
        return False
