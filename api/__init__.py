"""Learnscope: a laboratory for statistical learning."""

from learnscope.engine import __version__
from learnscope.engine.core.errors import InputError

__all__ = ["InputError", "__version__"]
