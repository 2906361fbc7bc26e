"""Settings as text, for notes and reports."""

from typing import Any

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Attached, Choice, Flag, Kind, Names, Number, Offer


def setting_text(kind: Kind, value: Any, offer: Offer) -> str:
    """A setting as its control shows it, with what an automatic one comes to."""
    if isinstance(kind, Names) and offer.options:
        value = tuple(name for name in value if name in offer.options)
    value = value or offer.automatic or value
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
