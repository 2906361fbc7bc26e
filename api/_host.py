"""Leaving the calling program as it was."""

import locale
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def host_state_kept() -> Iterator[None]:
    """Undo what libraries do as they load: Qt sets the locale, and others filter warnings."""
    own_locale = locale.setlocale(locale.LC_ALL)
    try:
        with warnings.catch_warnings():
            yield
    finally:
        if locale.setlocale(locale.LC_ALL) != own_locale:
            locale.setlocale(locale.LC_ALL, own_locale)
