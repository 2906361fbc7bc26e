"""The models that a project keeps, and how the rivals and the voters follow them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.core.naming import first_free
from learnscope.engine.data.source import Source
from learnscope.engine.models.entries import (
    LONGEST_NAME,
    MOST_ENTRIES,
    ModelEntry,
    ModelList,
    checked_name,
)
from learnscope.engine.models.registry import MODELS
from learnscope.engine.project.choices import Choices
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.formula import why_not_a_voter

Kept = tuple[ModelEntry, ...]
Successors = Mapping[str, ModelEntry | None]
"""By a kept model's name, what takes its place, or None if it goes. A new name adds its entry."""

ANY_MODELS = ModelList(N_("Kept models"), MODELS)


def kept_as(kept: Kept, entry: ModelEntry) -> ModelEntry | None:
    """The kept model with the same settings, if there is one."""
    return next((each for each in kept if each.unnamed == entry.unnamed), None)


def find_kept(kept: Kept, name: str) -> ModelEntry:
    if found := next((each for each in kept if each.name == name), None):
        return found
    raise InputError(_("No model is kept as “{name}”.").format(name=shortened(name, 40)))


def freely_named(kept: Kept, entry: ModelEntry) -> ModelEntry:
    """Under its title, with a number after that if it is taken."""
    title, taken = shortened(entry.title, LONGEST_NAME), {*MODELS, *(each.name for each in kept)}
    stem = shortened(title, LONGEST_NAME - 6)
    name = first_free(title, lambda n: f"{stem} ({n})", lambda each: each not in taken)
    return replace(entry, name=name)


def renamed(kept: Kept, entry: ModelEntry, name: str) -> ModelEntry:
    """A kind's id is no name, since on the command line it would mean two things."""
    name = checked_name(name)
    if name in {*MODELS, *(each.name for each in kept if each != entry)}:
        raise InputError(_("The name “{name}” is taken.").format(name=name))
    return replace(entry, name=name)


def updated_to(kept: Kept, entry: ModelEntry, new: ModelEntry) -> ModelEntry:
    """The new settings under the entry's name, unless that name only told the old ones."""
    others = tuple(each for each in kept if each != entry)
    if same := kept_as(others, new):
        raise InputError(already_kept(same))
    title = re.escape(shortened(entry.unnamed.title, LONGEST_NAME))
    was_titled = re.fullmatch(rf"{title}( \(\d+\))?", entry.name)
    return freely_named(others, new) if was_titled else replace(new, name=entry.name)


def already_kept(entry: ModelEntry) -> str:
    return _("This model is kept already, as “{name}”.").format(name=entry.name)


def succeeded(kept: Kept, successors: Successors) -> Kept:
    after = (*({each.name: each for each in kept} | dict(successors)).values(),)
    if sum(map(bool, after)) > MOST_ENTRIES:
        raise InputError(_("A list can have {most} models.").format(most=MOST_ENTRIES))
    return tuple(filter(None, after))


def with_kept(study: Study[Any], kept: Kept, data: Source) -> Study[Any]:
    """With the kept models in each empty list of models, if their formulas suit a vote there."""

    def entries_for(kind: ModelList) -> Kept:
        return kind.admitted(
            each for each in kept if not (kind.weighted_by and why_not_a_voter(each.model, data))
        )

    empty = {key: kind for key, kind, entries in model_lists(study) if not entries}
    return study.changed({key: entries_for(kind) for key, kind in empty.items()})


def study_following(study: Study[Any], kept: Kept, successors: Successors) -> Study[Any]:
    """After a change to the kept models. One that the user unticked stays out."""
    lists = {key: kind for key, kind, _entries in model_lists(study)}
    settings = {key: value for key, _kind, value in study.walk()}
    return study.changed(_following(settings, lists, kept, successors))


def choices_following(choices: Choices, kept: Kept, successors: Successors) -> Choices:
    """The voters of a vote that is not in use follow too."""
    vote, unused = MODELS["vote"], dict(choices.unused)
    lists = {f"model.{k}": kind for k, kind in vote.kinds().items() if isinstance(kind, ModelList)}
    if earlier := unused.get(name := f"model={vote.id}"):
        with suppress(InputError, KeyError, TypeError):  # a saved file may hold anything here
            changes = _following(earlier.settings, lists, kept, successors)
            texts = {k: lists[k].json(new) if k in lists else new for k, new in changes.items()}
            unused[name] = earlier._replace(settings={**earlier.settings, **texts})
    return replace(choices, unused=unused)


def model_lists(study: Study[Any]) -> Iterator[tuple[str, ModelList, Kept]]:
    """The key, kind and value of each setting that lists models."""
    return ((key, kind, value) for key, kind, value in study.walk() if isinstance(kind, ModelList))


def _following(
    settings: Changes, lists: Mapping[str, ModelList], kept: Kept, successors: Successors
) -> Changes:
    changes: dict[str, Any] = {}
    known = {each.name for each in kept}
    added = [entry for name, entry in successors.items() if entry and name not in known]
    for key, kind in lists.items():
        if not (entries := kind.parse(settings[key])):
            continue
        places = [successors.get(e.name, e) if e.name in known else e for e in entries]
        after = [kind.admitted([entry]) if entry else () for entry in places]
        for new in kind.admitted(added):
            if (new.unnamed,) in after:
                after[after.index((new.unnamed,))] = (new,)
            elif (new,) not in after and len(after) < MOST_ENTRIES:
                after.append((new,))
        changes[key] = tuple(chain(*after))
        if weights := kind.weighted_by and settings[weighted := _beside(key, kind.weighted_by)]:
            changes[weighted] = _weights_of(after, weights)
    return changes


def _beside(key: str, name: str) -> str:
    return ".".join([*key.split(".")[:-1], name])


def _weights_of(places: Sequence[Kept], weights: Sequence[float]) -> tuple[float, ...]:
    """Each voter that stays keeps its weight, and a new one has 1."""
    pairs = zip(places, chain(weights, [1.0] * len(places)), strict=False)
    return tuple(weight for entry, weight in pairs if entry)
