"""The syntax of an option with its settings, such as `bagging(base=knn(k=3), members=20)`.

It is read one level at a time. A value stays text, for the setting's own kind to parse.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import BACKTICKED, TEXT, quoted, unquoted

MOST_CHARACTERS = 20_000
MOST_DEPTH = 10
# An apostrophe within a word, as in Ann's, opens no quotation.
_SIGN = rf"(?s){BACKTICKED}|(?<!\w)(?:{TEXT})|[][(),\"“]"
_CLOSERS = {"(": ")", "[": "]"}


class Call(NamedTuple):
    """`head(positional, key=value)`. The values of `keywords` are without their quotes."""

    head: str
    positional: tuple[str, ...]
    keywords: dict[str, str]


def is_call(raw: object) -> bool:
    """Whether it is a text that gives settings in brackets."""
    return isinstance(raw, str) and "(" in raw


def split(text: str) -> list[str]:
    """The parts between the commas that stand outside all brackets and quotes."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(_("This can have {most:,} characters.").format(most=MOST_CHARACTERS))
    parts, start, due = [], 0, list[str]()
    for found in re.finditer(_SIGN, text):
        sign = found[0]
        if sign in _CLOSERS:
            due.append(_CLOSERS[sign])
            if len(due) > MOST_DEPTH:
                raise InputError(_("Brackets can be nested {most} deep.").format(most=MOST_DEPTH))
        elif sign in {'"', "“"} or (sign in {")", "]"} and (not due or due.pop() != sign)):
            raise _unbalanced(text)
        elif sign == "," and not due:
            parts.append(text[start : found.start()])
            start = found.end()
    if due:
        raise _unbalanced(text)
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def read_call(text: str) -> Call:
    """One head with its arguments, if it has any."""
    found = re.fullmatch(r"(?s)([^(]*)(?:\((.*)\))?", text.strip())
    if len(split(text)) > 1 or not found:
        message = _("“{given}” is not one model, written like knn(k=15).")
        raise InputError(message.format(given=shortened(text, 40)))
    positional, keywords = [], dict[str, str]()
    for part in split(found[2] or ""):
        if not (pair := re.fullmatch(r"(?s)([\w.]+)\s*=(.*)", part)):
            positional.append(part)
        elif pair[1] in keywords:
            raise InputError(_("This setting is given twice."), pair[1])
        else:
            keywords[pair[1]] = read_value(pair[2].strip())
    return Call(found[1].strip(), tuple(positional), keywords)


def read_settings(text: str) -> tuple[str, dict[str, str]]:
    """The head and the settings of a call whose arguments must all be named."""
    call = read_call(text)
    if call.positional:
        message = _("Write “{given}” as setting=value. Several values go in [square brackets].")
        raise InputError(message.format(given=shortened(call.positional[0], 40)))
    return call.head, call.keywords


def read_value(text: str) -> str:
    """Without the quotes around a text, or the square brackets around a list."""
    if re.fullmatch(f"(?s){TEXT}", text):
        return unquoted(text)
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text


def write_call(head: str, keywords: Mapping[str, str], positional: Iterable[str] = ()) -> str:
    """From values that are written already."""
    arguments = [*positional, *(f"{key}={value}" for key, value in keywords.items())]
    return f"{head}({', '.join(arguments)})" if arguments else head


def write_value(text: str) -> str:
    """In quotes, unless it is one word or number."""
    return text if re.fullmatch(r"[\w./+-]+", text) else quoted(text)


def _unbalanced(text: str) -> InputError:
    message = _("A bracket or a quotation mark in “{given}” has no partner.")
    return InputError(message.format(given=shortened(text, 40)))
