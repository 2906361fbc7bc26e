"""How R writes texts, numbers, names and long lines. A user's text is only ever a string."""

import math
import re
from collections.abc import Iterable, Sequence
from textwrap import wrap
from typing import NamedTuple

from learnscope.engine.data.tables.table import number_text

WIDTH = 90
STRING = r'"(?:\\.|[^"\\])*+"'

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r", "\0": "\\U{fffd}"}
# R's own words, and the script's, which a column of the same name would hide in a formula.
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?"
    r"|data|train|classes|is_test|is_aside|row_weight|residual"
)
_PIECE = re.compile(rf'#[^\n]*|\n *|(?:{STRING}|, (?=drop)|(?!, | [+&|] )[^\n"#])*+(?:, | [+&|] )?')


class Draft(NamedTuple):
    """A script's paragraphs, the packages that it loads, and its seed."""

    sections: list[str]
    needs: tuple[str, ...] = ()
    seed: int = 1


def text(value: str) -> str:
    """A string literal."""
    return '"' + "".join(map(_escaped, value)) + '"'


def lines_of_text(value: str) -> str:
    """A string literal that keeps its line breaks."""
    return '"' + "\n".join(text(line)[1:-1] for line in value.split("\n")) + '"'


def _escaped(letter: str) -> str:
    return _ESCAPES.get(letter) or (letter if letter.isprintable() else f"\\U{{{ord(letter):x}}}")


def literal(value: object) -> str:
    if isinstance(value, str):
        return text(value)
    number = float(value)  # type: ignore[arg-type]
    return "NA" if math.isnan(number) else number_text(number).replace("inf", "Inf")


def vector(values: Iterable[object]) -> str:
    items = list(map(literal, values))
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def names_for(columns: Sequence[str]) -> dict[str, str]:
    """A plain name for each column: its own, if it is one. Many packages fail on backticks."""
    names = {name: name for name in columns if name == _plain(name)}
    taken = set(names)
    for name in columns:
        if name not in names:
            plain = _plain(name)
            while plain in taken:
                plain += "_"
            names[name] = plain
            taken.add(plain)
    return names


def _plain(name: str) -> str:
    def is_letter(sign: str) -> bool:
        return sign.isalpha() and (sign < "\u0250" or "\u0391" <= sign <= "\ud7a3")

    signs = (sign if is_letter(sign) or sign in "0123456789._" else " " for sign in name[:60])
    plain = "_".join("".join(signs).split())
    plain = plain if plain[:1].isalpha() else f"x{plain}"
    return f"{plain}_" if _RESERVED.fullmatch(plain) else plain


def comment(words: str) -> str:
    """For our own words only."""
    return "\n".join(wrap(words, WIDTH - 2, initial_indent="# ", subsequent_indent="# "))


def shown(**labels: str) -> str:
    """Print these variables, each after its label."""
    return "\n".join(f'cat({text(f"{label}:")}, {name}, "\\n")' for name, label in labels.items())


def wrapped(script: str) -> str:
    """Long lines broken after a comma or an operator, where R reads on."""
    pieces, column, indent = list[str](), 0, 0
    for piece in filter(None, _PIECE.findall(script)):
        if piece[0] == "\n":
            indent = len(piece) - 1
        elif column + len(piece.partition("\n")[0].rstrip()) > WIDTH and _is_open(pieces):
            pieces[-1] = pieces[-1].rstrip()
            piece = "\n" + " " * (indent + 2) + piece
        pieces.append(piece)
        column = len(piece.rpartition("\n")[2]) + (0 if "\n" in piece else column)
    return "".join(pieces)


def _is_open(pieces: list[str]) -> bool:
    return bool(pieces) and pieces[-1].endswith((", ", " + ", " & ", " | "))
