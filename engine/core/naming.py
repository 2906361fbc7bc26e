"""Finding a name that is not taken."""

from collections.abc import Callable
from itertools import chain, count
from typing import TypeVar

T = TypeVar("T")


def first_free(wanted: T, numbered: Callable[[int], T], is_free: Callable[[T], bool]) -> T:
    """`wanted`, or else the first of `numbered(2)`, `numbered(3)`, … that is free."""
    return next(filter(is_free, chain([wanted], map(numbered, count(2)))))
