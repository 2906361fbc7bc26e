"""The controls that pick models. They offer the kept ones too."""

from collections.abc import Sequence
from dataclasses import replace

from learnscope.engine.models.entries import ModelEntry, ModelList
from learnscope.engine.settings.fields import ControlState
from learnscope.gui.form.data_controls import NamesControl


class ModelListControl(NamesControl):
    """Check boxes for the entries of the list and for the plain models, each under its text."""

    def __init__(self, kind: ModelList) -> None:
        super().__init__(kind)

    def show_value(self, value: Sequence[ModelEntry], state: ControlState) -> None:
        entries = [each for each in (*value, *(state.automatic or ())) if not isinstance(each, str)]
        if not entries:
            return super().show_value(value, state)
        options = {each.text(): each.title for each in entries} | dict(state.options or {})
        automatic = tuple(each.text() for each in state.automatic or ())
        texts = [each.text() for each in value]
        return super().show_value(texts, replace(state, options=options, automatic=automatic))
