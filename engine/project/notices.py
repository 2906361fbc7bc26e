"""The notes that say when a setting had to change."""

from typing import Any

from learnscope.engine.core.formatting import listing, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.models.entries import ModelList
from learnscope.engine.project.choices import Choices
from learnscope.engine.project.tab import Tab
from learnscope.engine.results.result import Note
from learnscope.engine.settings.display import setting_text
from learnscope.engine.settings.fields import ControlState, Kind, Names

_LONGEST_VALUE = 40


def notices_of(tab: Tab, choices: Choices) -> list[Note]:
    """One for each setting of the tab that was overruled."""
    notes = []
    if choices.kept_copy:
        text = _("The preset starts from the original table. Yours is kept as “{name}”.")
        notes.append(Note(text.format(name=choices.kept_copy)))
    if choices.overruled:
        states = tab.control_states()
        notes += [
            _overruled(kind, choices.overruled[key], value, states.get(key, ControlState()))
            for key, kind, value in tab.walk()
            if key in choices.overruled
        ]
    return notes


def _overruled(kind: Kind, was: Any, value: Any, state: ControlState) -> Note:
    now = _text(kind, value or state.automatic or value)
    if isinstance(kind, Names) and now == _text(kind, was):  # two long lists that start alike
        gone = listing([name for name in was if name not in value])
        if gone:
            return Note(
                _("Taken out of {setting}: {names}.").format(setting=_(kind.label), names=gone)
            )
    text = (
        _("{setting} changed from {was} to {now}, since that choice is no longer valid.")
        if now
        else _("{setting} is back at its default, since {was} is no longer valid.")
    )
    return Note(text.format(setting=_(kind.label), was=f"“{_text(kind, was)}”", now=f"“{now}”"))


def _text(kind: Kind, value: Any) -> str:
    if isinstance(kind, Names) and kind.options:
        value = tuple(_(kind.options[name]) for name in value)
    if isinstance(kind, ModelList):
        return shortened(", ".join(each.label for each in kind.parse(value)), _LONGEST_VALUE)
    return shortened(setting_text(kind, value, ControlState()), _LONGEST_VALUE)
