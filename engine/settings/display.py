"""Settings as text, for notes and reports."""

from typing import Any

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import (
    Attached,
    Choice,
    ControlState,
    Flag,
    Kind,
    Names,
    Number,
)


def setting_text(kind: Kind, value: Any, state: ControlState) -> str:
    """A setting as its control shows it, with what an automatic one comes to."""
    if isinstance(kind, Names) and state.options:
        value = tuple(name for name in value if name in state.options)
    value = value or state.automatic or value
    if isinstance(kind, Choice):
        return _(kind.options[value])
    if isinstance(kind, Flag):
        return _("on") if value else _("off")
    if isinstance(kind, Number) and value is None:
        return _(kind.optional)
    if isinstance(kind, Attached) and value is not None:
        if hasattr(value, "title"):
            return value.title
        return _("edited") if value.is_edited else _("as opened")
    return kind.text(value)
