"""The kinds of value that a setting can hold.

A kind reads a value from text or JSON and refuses what does not fit. The form, `--set` and
`--help` are all made from it.
"""

import csv
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.core.quoting import QUOTED, quoted_name

_DEFINITION = re.compile(rf"(?:{QUOTED}|[^;\s])(?:[^\S\n]*+(?:{QUOTED}|[^;\s]))*+")
_BOUND = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf)"
_INTERVAL_START = rf"(?i)[(\[] ?{_BOUND}"
_BEFORE_INTERVAL_COMMA = re.compile(rf"{_INTERVAL_START}(?=, ?{_BOUND}[)\]])")
_ESCAPE = "\x1f"  # a sign that nobody types, so that a backslash stays a backslash


class Place(Enum):
    """Where a setting's control stands. The form shows its sections in this order."""

    MODEL = N_("Model")
    DATA = N_("Data")
    METHOD = N_("Method")
    MEASURES = N_("Measures")
    PLOTS = N_("Plots")
    QUERY = N_("Predict at")
    MORE = N_("More")
    FOOT = "foot"
    VIEWS = "views"
    TOOLBAR = "toolbar"
    NOWHERE = "nowhere"


@dataclass(frozen=True)
class ControlState:
    """What a control offers just now, where that depends on other settings or on the data.

    `automatic` is what an empty or zero value comes to. `parts` names the values of a row, each
    with its levels if it has any. `place` moves the control. A picker of models offers the `kept`
    ones, and `left_out` are the entries of its list that do not suit.
    """

    span: tuple[float, float] | None = None
    options: Mapping[str, str] | None = None
    automatic: Any = None
    parts: tuple[tuple[str, tuple[str, ...] | None], ...] = ()
    place: Place | None = None
    remark: str = ""
    hidden: bool = False
    kept: tuple[Any, ...] = ()
    left_out: tuple[Any, ...] = ()

    def over(self, other: "ControlState | None") -> "ControlState":
        """The other state, with whatever this one sets."""
        return replace(other, **{k: v for k, v in vars(self).items() if v}) if other else self


HIDDEN = ControlState(hidden=True)


@dataclass(frozen=True)
class Kind(ABC):
    """The type of a setting: how its value is parsed, checked, written and labelled."""

    label: str
    _: KW_ONLY
    help: str = ""
    place: Place = Place.MORE

    @abstractmethod
    def parse(self, raw: Any) -> Any:
        """The value that `raw` stands for. `raw` is typed text, JSON, or already a value."""

    @abstractmethod
    def accepts(self) -> str:
        """What may be given, in a few words."""

    def text(self, value: Any) -> str:
        """The value as a user would type it."""
        return str(value)

    def exact_text(self, value: Any) -> str:
        """As `text`, but with every digit and no spare spaces."""
        return self.text(value)

    def json(self, value: Any) -> Any:
        """The value as JSON, which `parse` reads back."""
        return value

    def held_options(self, value: Any) -> Iterable[tuple[Any, bool]]:
        """Each option in the value, and whether its id alone would bring it back."""
        return ()

    def refuse(self, raw: Any) -> InputError:
        """The error to raise for a value that does not fit."""
        message = _("“{given}” is not {wanted}.")
        return InputError(message.format(given=str(raw)[:40], wanted=self.accepts()))


@dataclass(frozen=True)
class Number(Kind):
    """A number from `low` to `high`. `slider` is the usual part of that range.

    With `optional`, a word for that state, it may be left empty, and is then None.
    """

    low: float
    high: float
    _: KW_ONLY
    whole: bool = False
    slider: tuple[float, float] | None = None
    log: bool = False
    optional: str = ""

    def parse(self, raw: Any) -> float | None:
        if self.optional and (raw is None or str(raw).strip().lower() in self._words_for_none):
            return None
        try:
            value = _typed_number(raw) if isinstance(raw, str) else float(raw)
        except (TypeError, ValueError, ArithmeticError):
            value = math.nan
        if not self.low <= value <= self.high or (self.whole and not value.is_integer()):
            raise self.refuse(raw)
        return int(value) if self.whole else value

    @property
    def _words_for_none(self) -> set[str]:
        return {"", self.optional, _(self.optional).lower()}

    def accepts(self) -> str:
        template = (
            _("a whole number from {low} to {high}")
            if self.whole
            else _("a number from {low} to {high}")
        )
        return template.format(low=f"{self.low:,.10g}", high=f"{self.high:,.10g}")

    def text(self, value: float | None) -> str:
        if value is None:
            return ""
        return {1 / 3: "1/3", 2 / 3: "2/3"}.get(value) or f"{value:.12g}"

    def exact_text(self, value: float | None) -> str:
        text = self.text(value)
        return text if value is None or _typed_number(text) == value else repr(float(value))


def _typed_number(text: str) -> float:
    if text.count("/") == 1:
        top, bottom = text.split("/")
        return _typed_number(top) / _typed_number(bottom)
    text = text.strip().replace("−", "-")
    grouped = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    return float(text.replace(",", "" if grouped else "."))


class Seed(Number):
    """A number whose control can also draw the next one."""


@dataclass(frozen=True)
class Playhead(Number):
    """How many steps of a run are shown, with 0 for all. Its control is a player."""

    _: KW_ONLY
    next_label: str


@dataclass(frozen=True)
class ListOf(Kind):
    """A list of values of one kind. A list of lists separates its rows with semicolons."""

    item: Kind
    _: KW_ONLY
    fewest: int = 0
    most: int
    placeholder: str = ""

    @property
    def _separator(self) -> str:
        return ";" if isinstance(self.item, ListOf) else ","

    def parse(self, raw: Any) -> tuple[Any, ...]:
        if isinstance(raw, str):
            between = r"[,;\s]" if isinstance(self.item, Number) else self._separator
            raw = [part for part in re.split(between, raw) if part.strip()]
        items = raw if isinstance(raw, list | tuple) else [raw]
        if not self.fewest <= len(items) <= self.most:
            wanted = self.most if self.fewest == self.most else f"{self.fewest}–{self.most:,}"
            message = _("Give {wanted} values, not {given:,}.")
            raise InputError(message.format(wanted=wanted, given=len(items)))
        return tuple(self.item.parse(item) for item in items)

    def accepts(self) -> str:
        template = _("values separated by “{separator}”, each {item}")
        return template.format(separator=self._separator, item=self.item.accepts())

    def text(self, value: tuple[Any, ...]) -> str:
        return f"{self._separator} ".join(self.item.text(item) for item in value)

    def exact_text(self, value: tuple[Any, ...]) -> str:
        return self._separator.join(self.item.exact_text(item) for item in value)


@dataclass(frozen=True)
class Choice(Kind):
    """One of the ids in `options`, which gives each its title."""

    options: Mapping[str, str]

    def parse(self, raw: Any) -> str:
        known = {option.lower(): option for option in self.options}
        choice = str(raw) if str(raw) in self.options else known.get(str(raw).strip().lower())
        if choice is None:
            raise self.refuse(raw)
        return choice

    def accepts(self) -> str:
        return _("one of {options}").format(options=", ".join(self.options))


class Flag(Kind):
    """True or false, also written yes and no, on and off, or 1 and 0."""

    def parse(self, raw: Any) -> bool:
        word = str(raw).strip().lower()
        if word not in {"true", "yes", "on", "1", "false", "no", "off", "0"}:
            raise self.refuse(raw)
        return word in {"true", "yes", "on", "1"}

    def accepts(self) -> str:
        return _("true or false")

    def text(self, value: bool) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Text(Kind):
    """Free text that `check` accepts. The name of an example stands for its text."""

    _: KW_ONLY
    check: Callable[[str], object] = str
    examples: Mapping[str, str] = field(default_factory=dict)

    def parse(self, raw: Any) -> str:
        text = str(raw).strip()
        text = self.examples.get(text.lower(), text)
        self.check(text)
        return text

    def accepts(self) -> str:
        if not self.examples:
            return _("text")
        return _("text, or one of {options}").format(options=", ".join(self.examples))


class Condition(Text):
    """An expression of a table's columns that holds in some rows. The table checks it."""

    def parse(self, raw: Any) -> str:
        return "" if raw is None else super().parse(raw)

    def accepts(self) -> str:
        return _("a condition, such as age >= 30")


class FormulaText(Kind):
    """A model's terms in R's notation. Only a table can check it."""

    def parse(self, raw: Any) -> str:
        return "" if raw is None else str(raw).strip()

    def accepts(self) -> str:
        return _("a formula, such as y ~ a*b + log(c)")


class Name(Kind):
    """A name from the user's data, such as a column's. `ControlState.options` lists them."""

    def parse(self, raw: Any) -> str:
        return "" if raw is None else str(raw).strip()

    def accepts(self) -> str:
        return _("a name from the data")


class Texts(Kind):
    """Texts as in a line of a CSV file: a comma takes quotes, except in an interval like (0,10]."""

    def parse(self, raw: Any) -> tuple[str, ...]:
        if raw is None:
            return ()
        if isinstance(raw, str):
            try:
                line = _BEFORE_INTERVAL_COMMA.sub(rf"\g<0>{_ESCAPE}", raw.strip())
                raw = next(csv.reader([line], skipinitialspace=True, escapechar=_ESCAPE))
            except csv.Error:
                raise self.refuse(raw) from None
        return tuple(
            str(item).strip() for item in (raw if isinstance(raw, list | tuple) else [raw])
        )

    def accepts(self) -> str:
        return _("values separated by commas")

    def text(self, value: tuple[str, ...]) -> str:
        quoted = (
            '"' + text.replace('"', '""') + '"'
            if re.search(rf'{_INTERVAL_START}$|[,"]', text)
            else text
            for text in value
        )
        return ", ".join(quoted)


class Definitions(Texts):
    """Texts of the form `Name = expression`, between semicolons or on lines of their own."""

    def parse(self, raw: Any) -> tuple[str, ...]:
        if isinstance(raw, Mapping):
            raw = [f"{quoted_name(str(name))} = {text}" for name, text in raw.items()]
        parts = raw if isinstance(raw, list | tuple) else [] if raw is None else [raw]
        return tuple(found[0] for part in parts for found in self.find(str(part)))

    @staticmethod
    def find(text: str) -> list[re.Match[str]]:
        """Each definition in a text, with its place."""
        return list(_DEFINITION.finditer(text))

    def accepts(self) -> str:
        return _("Name = expression, with “;” between several")

    def text(self, value: tuple[str, ...]) -> str:
        return "; ".join(value)


class GridText(Text):
    """Values to try for some of a model's settings. `ControlState.options` lists the settings."""

    @staticmethod
    def parts(text: str) -> list[tuple[str, str]]:
        """Each setting's name and the text of its values."""
        parts = (found[0].partition("=") for found in Definitions.find(text))
        return [(name.strip(), values.strip()) for name, _equals, values in parts]

    @staticmethod
    def joined(values: Mapping[str, str]) -> str:
        """The inverse of `parts`."""
        return "; ".join(f"{key}={text}" for key, text in values.items())

    @staticmethod
    def key_for(name: str, keys: Mapping[str, object]) -> str | None:
        """The dotted key that a name stands for: `depth` will do for `base.depth`."""
        name = name.lower().removeprefix("model.")
        return name if name in keys else next((k for k in keys if k.endswith(f".{name}")), None)

    def accepts(self) -> str:
        return _("settings and their values, such as k=1..30;weights=uniform,distance")


@dataclass(frozen=True)
class Names(Texts):
    """Any number of the names in `ControlState.options`, or of fixed `options` with titles."""

    _: KW_ONLY
    options: Mapping[str, str] | None = None

    def parse(self, raw: Any) -> tuple[str, ...]:
        names = super().parse(raw)
        return tuple(map(Choice("", self.options).parse, names)) if self.options else names


class RowValues(Texts):
    """One value for each of `ControlState.parts`."""


@dataclass(frozen=True)
class Attached(Kind):
    """An object that comes from a file, or None. It is no part of the settings' JSON."""

    of: type

    def parse(self, raw: Any) -> Any:
        if raw is not None and not isinstance(raw, self.of):
            raise self.refuse(raw)
        return raw

    def accepts(self) -> str:
        return _("a file")

    def text(self, value: Any) -> str:
        return ""
