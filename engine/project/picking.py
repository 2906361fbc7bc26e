"""Models given by a kept name, in notation or as an entry, turned into plain changes."""

from collections.abc import Iterator
from typing import Any

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import _
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.registry import MODELS
from learnscope.engine.project.kept import ANY_MODELS, Kept
from learnscope.engine.settings import notation
from learnscope.engine.settings.base import Changes, Option

PICKERS = frozenset({"model", "base"})
"""The names of the settings that pick one model."""
LISTS = frozenset({"rivals", "voters"})


def spelled_out(changes: Changes, kept: Kept) -> Changes:
    """`model=knn(k=15)` is short for `model=knn` and `model.k=15`, which are then both chosen."""
    plain: dict[str, Any] = {}
    for key, raw in changes.items():
        name = key.rpartition(".")[2]
        if name in LISTS and kept:
            with errors_within(key):
                entries = with_names_found(raw, kept)
            plain[key] = [e.as_member if name == "voters" and e in kept else e for e in entries]
        elif name in PICKERS:
            with errors_within(key):
                picked = _picked(key, raw, kept)
            if key not in picked or picked[key] is not raw:
                picked = spelled_out(picked, kept)
            plain = {**picked, **plain}
        else:
            plain[key] = raw
    return plain


def with_names_found(raw: Any, kept: Kept) -> list[Any]:
    """The items of a list of models, with its entry in place of each kept model's name."""
    by_name = {each.name: each for each in kept}
    if not isinstance(raw, str):
        items = raw if isinstance(raw, list | tuple) else [] if raw is None else [raw]
        return [by_name.get(item, item) if isinstance(item, str) else item for item in items]
    if raw.strip() in by_name:
        return [by_name[raw.strip()]]
    parts, items = notation.split(raw), list[Any]()
    while parts:
        # A name may hold commas, so the longest run of parts that spells one is taken.
        ends = range(min(len(parts), 1 + max((n.count(",") for n in by_name), default=0)), 0, -1)
        end = next((end for end in ends if ", ".join(parts[:end]) in by_name), 1)
        text = ", ".join(parts[:end])
        items.append(by_name.get(text) or by_name.get(notation.read_value(text), text))
        parts = parts[end:]
    return items


def entries_in(raw: Any, kept: Kept) -> Kept:
    return ANY_MODELS.parse(with_names_found(raw, kept))


def all_settings(key: str, option: Option) -> Iterator[tuple[str, Any]]:
    """The changes that make the setting `key` exactly this option, whatever the data suggest."""
    yield key, option.id if type(option) is MODELS.get(option.id) else option
    parts = option.options()
    for name in option.kinds():
        if name in parts:
            yield from all_settings(f"{key}.{name}", parts[name])
        else:
            yield f"{key}.{name}", getattr(option, name)


def _picked(key: str, raw: Any, kept: Kept) -> Changes:
    if isinstance(raw, str):
        names = (raw.strip(), notation.read_value(raw.strip()))
        raw = next((each for each in kept if each.name in names), raw)
    if isinstance(raw, ModelEntry):
        if key.endswith("model"):
            return dict(all_settings(key, raw.model))
        # An ensemble has one formula, for all its members.
        settings = dict(all_settings(key, raw.as_member.model))
        formula = settings.pop(f"{key}.formula")
        return settings | ({f"{key.rpartition('.')[0]}.formula": formula} if formula else {})
    if not notation.is_call(raw):
        return {key: raw}
    if notation.read_call(raw).head.lower() == "tuned":
        message = _("“{entry}” cannot be tuned here. Tune it first, and keep the result.")
        raise InputError(message.format(entry=ANY_MODELS.entry(raw).text()))
    head, settings = notation.read_settings(raw)
    settings.pop("name", None)
    return {key: head} | {f"{key}.{name}": value for name, value in settings.items()}
