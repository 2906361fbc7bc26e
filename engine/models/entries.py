"""Configured models as entries of a list: rivals, voters and the models that a project keeps."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import THRESHOLD_SETTINGS, Model, suits
from learnscope.engine.settings import notation
from learnscope.engine.settings.base import Nested, Option
from learnscope.engine.settings.display import setting_text
from learnscope.engine.settings.fields import (
    Choice,
    ControlState,
    FormulaText,
    GridText,
    Kind,
    ListOf,
)

MOST_ENTRIES = 100
LONGEST_NAME = 120
RULES = ("best", "simplest")
_TUNED = "tuned"

AnyOption = TypeVar("AnyOption", bound=Option)


@dataclass(frozen=True)
class ModelEntry:
    """A model with all its settings, and perhaps a name.

    `tuning` is empty, or one of `RULES`. `grid` is as typed, and empty for the model's usual one.
    A tuned entry's `model` is the choice made on all training rows, if that is known.
    """

    model: Model
    name: str = ""
    tuning: str = ""
    grid: str = ""

    @property
    def title(self) -> str:
        """Its name, or else words that tell it from other settings of its kind."""
        if self.name:
            return self.name
        if not self.tuning:
            return ", ".join([self.model.full_name, *_unusual(self.model, _usual(self.model))])
        text = _("{model}, tuned") if self.tuning == "best" else _("{model}, tuned for simplicity")
        title = self.model.with_threshold_named(text.format(model=_(self.model.title)))
        title = ", ".join([title, *_unusual(self.model, _usual(self.model), self._searched)])
        return f"{title} ({self.grid})" if self.grid else title

    @property
    def _searched(self) -> set[str]:
        """The names of the settings that tuning chooses. The size of the data does not matter."""
        keys = dict(GridText.parts(self.grid)) if self.grid else self.model.usual_grid(100, 10)
        return {key.rpartition(".")[2] for key in keys}

    @property
    def label(self) -> str:
        """Its title, or for a plain model at its usual settings just that of its kind."""
        return _(self.model.title) if self == ModelEntry(_usual(self.model)) else self.title

    @property
    def unnamed(self) -> "ModelEntry":
        """What decides its results. Use it as the key of a cache, so that renaming is free."""
        return replace(self, name="")

    @property
    def as_member(self) -> "ModelEntry":
        """As a part of another model, which neither tunes it nor takes its threshold."""
        return ModelEntry(self.model.without_threshold(), self.name)

    def suits(self, has_classes: bool) -> bool:
        """Whether the model and all its parts can take this kind of response."""
        return suits(self.model, has_classes) and self.model.parts_suit(has_classes)

    def text(self, complete: bool = False) -> str:
        """As `ModelList` reads it. Only a `complete` text has the settings at their defaults."""
        name = {"name": notation.write_value(self.name)} if self.name else {}
        settings = _written(self.model, None if complete else _usual(self.model))
        if not self.tuning:
            return notation.write_call(self.model.id, settings | name)
        grid = {"grid": notation.write_value(self.grid)} if self.grid else {}
        rule = {"rule": self.tuning} if self.tuning != RULES[0] else {}
        model = notation.write_call(self.model.id, settings)
        return notation.write_call(_TUNED, grid | rule | name, [model])


@dataclass(frozen=True)
class ModelList(Kind):
    """Any number of configured models of the kinds in `options`.

    `weighted_by` names the setting with their weights, where they are the members of one model.
    """

    options: Mapping[str, type[Model]]
    _: KW_ONLY
    weighted_by: str = ""

    def parse(self, raw: Any) -> tuple[ModelEntry, ...]:
        if isinstance(raw, str):
            raw = notation.split(raw)
        items = raw if isinstance(raw, list | tuple) else [] if raw is None else [raw]
        if len(items) > MOST_ENTRIES:
            raise InputError(_("A list can have {most} models.").format(most=MOST_ENTRIES))
        return tuple(map(self.entry, items))

    def entry(self, raw: Any) -> ModelEntry:
        """One entry, from its text or from a model. An error names the entry and the setting."""
        if isinstance(raw, Model | ModelEntry):
            entry = ModelEntry(raw) if isinstance(raw, Model) else raw
            self._picker.parse(entry.model)
        else:
            entry = self._read(notation.read_value(str(raw).strip()))
        if entry.tuning and self.weighted_by:
            message = _("“{entry}” cannot be tuned here. Tune it first, and keep the result.")
            raise InputError(message.format(entry=shortened(entry.text(), 60)))
        return entry

    def admitted(self, kept: Iterable[ModelEntry]) -> tuple[ModelEntry, ...]:
        """Those of these entries that it can hold, as it holds them."""
        entries = (each for each in kept if each.model.id in self.options)
        return tuple(each.as_member if self.weighted_by else each for each in entries)

    def accepts(self) -> str:
        template = _("models such as knn(k=15), separated by commas, each {item}")
        return template.format(item=self._picker.accepts())

    def text(self, value: tuple[ModelEntry, ...]) -> str:
        entries = self.parse(value)
        return ", ".join(notation.write_value(e.name) if e.name else e.text() for e in entries)

    def exact_text(self, value: tuple[ModelEntry, ...]) -> str:
        return ",".join(self.json(value))

    def json(self, value: tuple[ModelEntry, ...]) -> tuple[str, ...]:
        return tuple(entry.text() for entry in value)

    def held_options(self, value: tuple[ModelEntry, ...]) -> Iterator[tuple[Option, bool]]:
        return ((each.model, type(each.model) is self.options.get(each.model.id)) for each in value)

    @property
    def _picker(self) -> Nested:
        return Nested(self.label, self.options)

    def _read(self, text: str) -> ModelEntry:
        if not notation.is_call(text):
            return ModelEntry(self._model(text, {}))
        try:
            return self._read_call(text)
        except InputError as error:
            message = _("In “{entry}”: {problem}")
            raise InputError(message.format(entry=shortened(text, 60), problem=error)) from None

    def _read_call(self, text: str) -> ModelEntry:
        head, positional, keywords = notation.read_call(text)
        name = checked_name(keywords.pop("name")) if "name" in keywords else ""
        if head.lower() != _TUNED:
            notation.read_settings(text)
            return ModelEntry(self._model(head, keywords), name)
        if len(positional) != 1 or keywords.keys() - {"grid", "rule", "name"}:
            raise InputError(_("tuned takes one model, and then perhaps grid, rule and name."))
        try:
            rule = Choice("", dict.fromkeys(RULES, "")).parse(keywords.get("rule", RULES[0]))
        except InputError as error:
            raise error.within("rule") from None
        model = self._model(*notation.read_settings(positional[0]))
        if grid := keywords.get("grid", "").strip():
            from learnscope.engine.models.grid import Grid

            Grid.parse(model, grid)
        return ModelEntry(model, name, rule, grid)

    def _model(self, kind: str, settings: Mapping[str, str]) -> Model:
        return self.options[self._picker.choice.parse(kind)]().changed(settings)


def checked_name(name: str) -> str:
    """A name for an entry, on one line."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(_("A name has 1 to {most} characters.").format(most=LONGEST_NAME), "name")
    return name


def _usual(model: AnyOption) -> AnyOption:
    """The model with every setting at its default."""
    return model.changed({name: getattr(type(model), name) for name in model.kinds()})


def _usual_part(part: Option, usual: Option) -> Option:
    """What naming the part gives: a forest's tree has other defaults than a tree on its own."""
    return usual if usual.id == part.id else _usual(part)


def _written(model: Option, usual: Option | None) -> dict[str, str]:
    """The settings in which it differs from the usual, or else all of them."""
    written, usual = {}, usual and usual.as_start_of(model)
    for key, kind in model.kinds().items():
        value = getattr(model, key)
        is_optional = usual or key in ("formula", *THRESHOLD_SETTINGS)
        if is_optional and value == getattr(usual or _usual(model), key):
            continue
        if isinstance(kind, Nested):
            inner = _written(value, usual and _usual_part(value, getattr(usual, key)))
            written[key] = notation.write_call(value.id, inner)
        elif isinstance(kind, ModelList):
            written[key] = f"[{', '.join(entry.text(complete=not usual) for entry in value)}]"
        elif isinstance(kind, ListOf):
            written[key] = f"[{kind.exact_text(value)}]"
        else:
            written[key] = notation.write_value(kind.exact_text(value))
    return written


def _unusual(model: Model, usual: Option, skipped: Collection[str] = ()) -> Iterator[str]:
    """In words, the settings that differ from the usual and are not in the model's full name."""
    usual = usual.as_start_of(model)
    for key, kind in model.kinds().items():
        value = getattr(model, key)
        if key in (model.path.field, *THRESHOLD_SETTINGS, *skipped) or value == getattr(usual, key):
            continue
        if isinstance(kind, Nested):
            part = getattr(usual, key)
            is_other = value.id != part.id
            if value.path.field not in skipped and (
                is_other or value.complexity != part.complexity
            ):
                yield value.full_name
            elif is_other:
                yield _(value.title)
            yield from _unusual(value, _usual_part(value, part), skipped)
        elif isinstance(kind, ModelList):
            yield " + ".join(entry.title for entry in value)
        elif isinstance(kind, FormulaText):
            yield value
        else:
            yield f"{_(kind.label)}: {setting_text(kind, value, ControlState())}"
