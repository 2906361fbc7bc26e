"""Translation of the text that users see."""

import gettext

import resources

_catalogue = gettext.translation("learnscope", resources.FOLDER / "locale", fallback=True)


def _(text: str) -> str:
    # gettext answers the empty string with the catalogue's header.
    return _catalogue.gettext(text) if text else text


def N_(text: str) -> str:
    """Mark text that is declared now and translated when it is shown."""
    return text
