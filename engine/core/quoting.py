"""How names and texts are written in an expression."""

import re

NAME = r"[^\W\d][\w.]*"
BACKTICKED = r"`(?:\\.|[^`\\])*+`"
TEXT = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|“[^”]*+”|‘[^’]*+’"""
QUOTED = f"{BACKTICKED}|{TEXT}"
KEYWORDS = ("and", "or", "not", "in")


def quoted_name(name: str) -> str:
    """A column's name, in backticks if it needs them."""
    is_plain = re.fullmatch(NAME, name) and name.lower() not in KEYWORDS
    return name if is_plain else quoted(name, "`")


def quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, f"\\{mark}") + mark


def unquoted(token: str) -> str:
    return re.sub(r"""\\([\\`"'])""", r"\1", token[1:-1])
