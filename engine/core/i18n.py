"""Translation of the text that users see. It starts in the language of the environment."""

import gettext
from functools import cache

from learnscope import resources

LANGUAGES = {"en": "English", "ko": "한국어"}
DOMAIN = "learnscope"
FOLDER = resources.FOLDER / "locale"

_catalogue = gettext.translation(DOMAIN, FOLDER, fallback=True)


def use(language: str) -> None:
    """Switch to one of `LANGUAGES`; any other means English. Text already made stays as it is."""
    global _catalogue
    known = language if language in LANGUAGES else "en"
    _catalogue = gettext.translation(DOMAIN, FOLDER, [known], fallback=True)


def language() -> str:
    return _catalogue.info().get("language", "en")


def _(text: str) -> str:
    # gettext answers the empty string with the catalogue's header.
    return _catalogue.gettext(text) if text else text


def translations(text: str) -> list[str]:
    """An English text in each of `LANGUAGES`."""
    return [each.gettext(text) for each in _all_catalogues()] if text else []


@cache
def _all_catalogues() -> list[gettext.NullTranslations]:
    return [gettext.translation(DOMAIN, FOLDER, [name], fallback=True) for name in LANGUAGES]


def N_(text: str) -> str:
    """Mark text that is declared now and translated when it is shown."""
    return text
