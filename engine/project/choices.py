"""What the user chose in a study, so that nothing else overrules it.

A chosen setting changes only when it has become invalid, and then a note says so. Settings that
were never chosen follow the data.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import WITHOUT_PREFIX, Source
from learnscope.engine.models.entries import ModelList
from learnscope.engine.settings.base import Changes, Option
from learnscope.engine.settings.fields import Choice, Kind, Names, Number, Place
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.formula import FORMULA, formula_following, formula_of
from learnscope.engine.studies.threshold import threshold_corrections, tied_to

# One correction can call for another, as a new model does for a lower complexity.
_MOST_ROUNDS = 5


class Unused(NamedTuple):
    """The settings of an option that is not in use, and which of them the user chose."""

    settings: Changes
    keys: frozenset[str]


@dataclass(frozen=True)
class Choices:
    """`keys` are the settings that the user chose.

    `unused` has the settings of earlier options by a name such as "model=knn". `wanted` has the
    numbers and options that had to give way, which return once they are valid again. `overruled`
    has the earlier values of the settings that a note is due for. `kept_copy` names the user's
    version of a table that a preset has just replaced. `tuned` has the settings of the last model
    that came from a search, whose scores on the same rows are flattered.
    """

    keys: frozenset[str] = frozenset()
    unused: Mapping[str, Unused] = field(default_factory=dict)
    wanted: Changes = field(default_factory=dict)
    overruled: Changes = field(default_factory=dict)
    kept_copy: str = ""
    tuned: str = ""

    def without_notes(self, of_data_only: bool = False) -> "Choices":
        if not (self.overruled or self.kept_copy):
            return self
        of_study = {key: was for key, was in self.overruled.items() if not _is_of_data(key)}
        return replace(self, overruled=of_study if of_data_only else {}, kept_copy="")


class DataChange(NamedTuple):
    """A study's data before and after a change to the project."""

    before: Source
    after: Source

    @property
    def keys(self) -> set[str]:
        """Just "data" for another source, or else the keys of the settings that differ."""
        before, after = self
        if before.id != after.id:
            return {"data"}
        names = () if before is after else after.kinds()
        return {f"data.{name}" for name in names if getattr(before, name) != getattr(after, name)}

    def renames(self, old: Any, new: Any) -> bool:
        """Whether two values of a setting are one column's names before and after."""
        after = self.after
        if not (isinstance(old, str) and new and is_table(after)):
            return False
        return after.name_now(old, self.before) == new


def with_owners(study: Study[Any], keys: Iterable[str]) -> frozenset[str]:
    """The keys, and the options that they belong to: whoever tunes a model has chosen it.

    A formula belongs to no one kind of model.
    """
    found = set(keys)
    found |= {owner for owner, owned in study.owned.items() if found & {*owned}}
    return frozenset(found | {owner for key in found - {FORMULA} for owner in _prefixes(key)})


def starting_on(study: Study[Any], data: Source) -> Study[Any]:
    """A study in which nothing was chosen, with the defaults that suit the data."""
    update = _Update(study, Choices())
    update.take_defaults(data, {"data"})
    update.correct(DataChange(data, data), (), None)
    return update.study


def updated(
    study: Study[Any], choices: Choices, changes: Changes, data: DataChange
) -> tuple[Study[Any], Choices]:
    """The study after the user's changes and a change of data, with all that follows from them."""
    update, changed = _Update(study, choices), {*changes, *data.keys}
    update.apply(changes)
    update.apply(tied_to(update.study, data.after, changes))
    implied = {k: v for k, v in update.study.dependent_changes(changed).items() if k not in changes}
    update.apply(implied)
    given = with_owners(update.study, [*changes, *implied])
    update.keys |= given
    update.wanted = {key: raw for key, raw in update.wanted.items() if key not in given}
    intended = {key: value for key, value in update.study.flat().items() if key in update.keys}

    update.restore_wanted()
    if FORMULA not in given:
        update.follow_formula(data, was_aside=FORMULA in choices.wanted)
    update.take_defaults(data.after, changed | {*implied})
    # A setting that was invalid already has its error on show, and the user may be curing that.
    update.correct(data, given, None if "data" in changed else study)

    now = update.study.flat()
    overruled = {key: was for key, was in choices.overruled.items() if key not in given}
    differing = {key for key, was in intended.items() if _entries(now.get(key)) != _entries(was)}
    for key in differing & now.keys():
        was = intended[key]
        # Where a model gives way, one note serves for its settings too.
        if differing.isdisjoint(with_owners(study, [key]) - {key}) and not data.renames(
            was, now[key]
        ):
            overruled.setdefault(key, choices.wanted.get(key, was))
    overruled = {k: was for k, was in overruled.items() if _is_of_data(k) or now.get(k, was) != was}
    keys, unused, wanted = frozenset(update.keys), update.unused, update.wanted
    return update.study, replace(
        choices, keys=keys, unused=unused, wanted=wanted, overruled=overruled
    )


class _Update:
    """A study and its choices, part of the way through a change."""

    def __init__(self, study: Study[Any], choices: Choices) -> None:
        self.study, self.keys = study, set(choices.keys)
        self.unused, self.wanted = dict(choices.unused), dict(choices.wanted)

    def apply(self, changes: Changes) -> None:
        """Options are switched first and outermost first, so that the other changes reach them."""
        rest = dict(changes)
        for key in sorted(changes, key=len):
            if self._is_option(key):
                self._switch(key, rest.pop(key))
        self.study = self.study.changed(rest)

    def restore_wanted(self) -> None:
        for key in sorted(self.wanted, key=len):
            # Switching an option takes its own settings out of this list.
            if key in self.wanted:
                with suppress(InputError):
                    self.apply({key: self.wanted.pop(key)})

    def follow_formula(self, data: DataChange, was_aside: bool) -> None:
        """A formula that cannot stay is put aside, and returns with its table."""
        earlier = formula_of(self.study)
        text = formula_following(self.study, data.after, data.before)
        if text != earlier:
            if not text and (was_aside or data.after.id != data.before.id):
                self.wanted[FORMULA] = earlier
            self.apply({FORMULA: text})

    def take_defaults(self, data: Source, changed: Collection[str]) -> None:
        """In two rounds, since some defaults depend on others."""
        for _round in range(2):
            defaults = self.study.defaults_for(data, changed)
            if not (defaults := {k: v for k, v in defaults.items() if k not in self.keys}):
                return
            self.apply(defaults)

    def correct(self, data: DataChange, given: Collection[str], before: Study[Any] | None) -> None:
        """Change what is invalid, unless it was just `given` or was invalid `before` too."""
        done = {*given}
        for _round in range(_MOST_ROUNDS):
            due = self.study.corrections(data.after, data.before)
            due = due or threshold_corrections(self.study, data.after)
            if due and before:
                now, then = self.study.flat(), before.flat()
                old = before.corrections(data.before, data.before)
                done |= {key for key in old if now.get(key) == then[key]}
            due = {key: raw for key, raw in due.items() if key not in done}
            # The view comes last, since a new model may offer it.
            if not due and "view" not in done:
                with suppress(InputError):
                    due = self.study.view_fallback(data.after)
            if not due:
                return
            for key, kind, value in self.study.walk():
                if key in due and key in self.keys:
                    if _can_return(kind):
                        self.wanted[key] = kind.json(value)
                    elif not due[key] or isinstance(due[key], str):
                        self.keys.discard(key)
            self.apply(due)
            done |= {*due}

    def _is_option(self, key: str) -> bool:
        """Whether other settings depend on this one, as a model's do."""
        *outer, name = key.split(".")
        options = self.study.options()
        for part in outer:
            options = options[part].options() if part in options else {}
        return name in options or key in self.study.owned

    def _switch(self, key: str, raw: Any) -> None:
        """Put away the settings of the option in use, and take out those of the new one."""
        before, after = self.study.flat(), self.study.changed({key: raw})
        self.study, picked = after, after.flat()
        if picked[key] == before[key]:
            return
        owned = after.owned.get(key, ())
        inner = {name for name in before if name.startswith(f"{key}.") or name in owned}
        inner.discard(FORMULA)
        settings = {name: self.wanted.pop(name, before[name]) for name in sorted(inner)}
        self.unused[_option_name(key, before)] = Unused(settings, frozenset(self.keys & inner))
        self.keys -= inner
        self.study = after.changed({name: getattr(type(after), name) for name in owned})
        earlier = self.unused.pop(_option_name(key, picked), None)
        if earlier and not isinstance(raw, Option):
            with suppress(InputError):  # a saved file may hold anything here
                self.study = self.study.changed(earlier.settings)
                self.keys |= earlier.keys


def _can_return(kind: Kind) -> bool:
    """Numbers and options do. A name means nothing in other data, and a view is where one looks."""
    if kind.place in (Place.VIEWS, Place.TOOLBAR):
        return False
    has_fixed_options = isinstance(kind, Names) and bool(kind.options)
    return isinstance(kind, Number | Choice | ModelList) or has_fixed_options


def _is_of_data(key: str) -> bool:
    return key in WITHOUT_PREFIX or key.startswith("data.")


def _prefixes(key: str) -> Iterator[str]:
    """For "model.base.depth", "model" and "model.base"."""
    return (key[:place] for place, letter in enumerate(key) if letter == ".")


def _option_name(key: str, settings: Changes) -> str:
    """Such as "model=bagging model.base=tree"."""
    return " ".join(f"{each}={settings[each]}" for each in [*_prefixes(key), key])


def _entries(value: Any) -> Any:
    """A typed row is the same one if it only gains or loses empty fields, or changes its order."""
    is_texts = isinstance(value, tuple) and all(isinstance(each, str) for each in value)
    return sorted(filter(None, value)) if is_texts else value
