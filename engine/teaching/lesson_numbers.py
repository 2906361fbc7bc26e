"""Questions that ask for a number."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.settings.fields import Number
from learnscope.engine.teaching.facts import Fact, Facts

_ANY_NUMBER = Number("", -sys.float_info.max, sys.float_info.max)
# 0.8 − 0.79 is a little more than 0.01 in binary, and must still count as within it.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class NumberQuestion:
    """Asks for the fact `name`, within `tolerance`: a share of it if `is_relative`."""

    name: str
    tolerance: float
    is_relative: bool

    def target(self, facts: Facts) -> "Target":
        fact = facts[self.name]
        if not isinstance(fact.value, int | float):
            raise InputError(_("“{name}” is not a number here.").format(name=self.name))
        if self.is_relative:
            return Target(fact, self.tolerance * abs(fact.value), f"{100 * self.tolerance:g} %")
        return Target(fact, self.tolerance, f"{self.tolerance:g}")


class Target(NamedTuple):
    """The right number, and how far off an answer may be. `tolerance` is that margin in words."""

    fact: Fact
    margin: float
    tolerance: str

    def accepts(self, number: float) -> bool:
        """The value as the window rounds it is right too, since the student sees no more of it."""
        value = float(self.fact.value or 0)
        is_near = abs(number - value) <= self.margin + _ROUNDING * abs(value)
        return is_near or number == typed_number(self.fact.text, otherwise=value)

    @property
    def text(self) -> str:
        return f"{self.fact.text} ± {self.tolerance}" if self.margin else self.fact.text


def typed_number(text: str, otherwise: float | None = None) -> float:
    """A number as any field reads it, such as 0.25 or 1/4, or else a percentage."""
    digits = text.strip().removesuffix("%")
    try:
        number = _ANY_NUMBER.parse(digits) or 0.0
    except InputError:
        if otherwise is not None:
            return otherwise
        message = _("“{text}” is not a number. Type one such as 0.25, 1/4 or 25%.")
        raise InputError(message.format(text=shortened(text, 40))) from None
    return number if digits == text.strip() else number / 100
