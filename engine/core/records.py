"""Checked access to JSON and TOML that anyone may have written."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _

T = TypeVar("T")

_REQUIRED: Any = object()
_NAMES = {
    str: N_("text"),
    int: N_("a whole number"),
    bool: N_("true or false"),
    list: N_("a list"),
    dict: N_("a table of keys and values"),
}


class Record:
    """A JSON or TOML table with checked types. Errors give their path, as in `step 2.answer`."""

    def __init__(self, entries: Any, place: str = "") -> None:
        self.place = place
        self.entries: Mapping[str, Any] = self._checked(entries, dict, "")

    def get(self, key: str, kind: type[T], default: T = _REQUIRED) -> T:
        """The value of `key`, which must be a `kind`, and be present if there is no default."""
        if key in self.entries:
            return self._checked(self.entries[key], kind, key)
        if default is _REQUIRED:
            raise self.fault(_("This is missing."), key)
        return default

    def one_of(self, key: str, known: Collection[str]) -> str:
        if (name := self.get(key, str)) not in known:
            wanted = _("one of {options}").format(options=", ".join(known))
            raise self.fault(_("This must be {wanted}.").format(wanted=wanted), key)
        return name

    def items(self, key: str, kind: type[T]) -> list[T]:
        return [self._checked(item, kind, key) for item in self.get(key, list, [])]

    def record(self, key: str) -> "Record":
        return Record(self.get(key, dict, {}), self._at(key))

    def records(self, key: str) -> list["Record"]:
        items = enumerate(self.get(key, list, []), 1)
        return [Record(item, f"{self._at(key)} {number}") for number, item in items]

    def allow(self, *keys: str) -> None:
        """Refuse other keys, since a misspelt one would silently do nothing."""
        for key in self.entries:
            if key not in keys:
                message = _("No such key. There are: {keys}.").format(keys=", ".join(keys))
                raise self.fault(message, key[:40])

    def fault(self, message: str, key: str = "") -> InputError:
        """An error to raise, with this record's path and `key` as its field."""
        return InputError(message, self._at(key))

    def _at(self, key: str) -> str:
        return ".".join(filter(None, [self.place, key]))

    def _checked(self, value: Any, kind: type[T], key: str) -> T:
        if type(value) is not kind:
            raise self.fault(_("This must be {wanted}.").format(wanted=_(_NAMES[kind])), key)
        return value
