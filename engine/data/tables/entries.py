"""Settings that say something of a column, written as `column=value`."""

from collections.abc import Collection, Iterable


def split_entry(entry: str, names: Collection[str]) -> tuple[str, str]:
    """The column, or "" if none of `names` is meant, and the value. Either may hold a `=`."""
    for place in (place for place, sign in enumerate(entry) if sign == "="):
        typed = entry[:place].strip()
        alike = (
            [typed] if typed in names else [n for n in names if n.casefold() == typed.casefold()]
        )
        if len(alike) == 1:
            return alike[0], entry[place + 1 :].strip()
    return "", entry


def values_for(entries: Iterable[str], name: str, names: Collection[str]) -> tuple[str, ...]:
    """The values that the entries give to this column. With no name, those that name none."""
    pairs = (split_entry(entry, names) for entry in entries)
    return tuple(value for column, value in pairs if column == name)


def with_values(
    entries: Iterable[str], name: str, values: Iterable[str], names: Collection[str]
) -> tuple[str, ...]:
    """The entries, with these values in place of the column's own."""
    others = (entry for entry in entries if split_entry(entry, names)[0] != name)
    return (*others, *(f"{name}={value}" for value in values))


def renamed(
    entries: Collection[str], name: str, new_name: str, names: Collection[str]
) -> tuple[str, ...]:
    moved = (f"{new_name}={value}" for value in values_for(entries, name, names))
    return (*with_values(entries, name, (), names), *moved)
