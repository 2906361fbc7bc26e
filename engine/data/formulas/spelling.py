"""The tokens of a formula, and the one way in which they are written back."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import isfinite

from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import quoted, quoted_name
from learnscope.engine.data.expressions.functions import plain
from learnscope.engine.data.expressions.parsing import tokens_of
from learnscope.engine.data.expressions.syntax import Part, Token
from learnscope.engine.data.tables.table import number_text

LONGEST = 10_000

_FLAGS = ("raw", "intercept", "include_lowest", "right", "center", "scale", "na_rm")
_FITTERS = ("lm", "glm", "gam", "lda", "qda", "multinom", "regsubsets", "pcr", "plsr", "tree")
_LOOKALIKES = {"∼": "~", "～": "~", "∗": "*"}  # as pasted from a book, or typed in Korean
_SHORT_TRUTHS = {"T": "TRUE", "F": "FALSE"}
_AS_IN_R = {"and": "&", "or": "|", "in": "%in%"}
_UNSPACED = ("^", ":", "/", "%%", "%/%", "(", ")", "[", "]")


def sides_of(text: str) -> tuple[list[Token], list[Token]]:
    """The tokens before and after the ~, each closed with an END. The first may be empty."""
    tokens = [
        token._replace(text=_LOOKALIKES.get(_symbol(token), token.text))
        for token in tokens_of(text, symbols="~:." + "".join(_LOOKALIKES), longest=LONGEST)
    ]
    tildes = [place for place, token in enumerate(tokens) if _symbol(token) == "~"]
    if len(tildes) > 1:
        raise tokens[tildes[1]].error(_("A formula has only one ~."))
    for name, bracket in pairwise(tokens[: tildes[0]] if tildes else ()):
        if name.part is Part.NAME and name.text in _FITTERS and _symbol(bracket) == "(":
            message = _("Give only the formula, as in y ~ a + b, without {name}() around it.")
            raise name.error(message.format(name=name.text))
    if not tildes or not tildes[0]:
        return [], _read(tokens[len(tildes) :], has_terms=True)
    left = [*tokens[: tildes[0]], tokens[tildes[0]]._replace(part=Part.END, text="")]
    return _read(left, has_terms=False), _read(tokens[tildes[0] + 1 :], has_terms=True)


def spelled(tokens: Sequence[Token], columns: Mapping[int, str]) -> str:
    """Spaced as R prints it. `columns` has the true name of the column that starts at a place."""
    words, follows_value = [], False
    for token in tokens:
        symbol = _symbol(token)
        if token.start in columns:
            word = quoted_name(columns[token.start])
        elif token.part in (Part.TEXT, Part.BACKTICKED):
            word = quoted(token.text, '"' if token.part is Part.TEXT else "`")
        elif token.part is Part.NUMBER and isfinite(number := float(token.text)):
            word = number_text(number)
        elif not symbol or symbol in _UNSPACED:
            word = token.text
        elif symbol == ",":
            word = ", "
        elif follows_value:
            word = " not" if symbol == "not" else f" {_AS_IN_R.get(symbol, symbol)} "
        elif symbol == "in":
            word = " in "
        else:
            word = "!" if symbol == "not" else symbol
        words.append(word)
        follows_value = symbol in ("", ")", "]")
    return "".join(words)


def summand_texts(right: str) -> list[tuple[bool, str]]:
    """The parts between a right side's outermost signs, each with whether it is added."""
    parts, depth, start, adds, follows_value = [], 0, 0, True, False
    for token in sides_of(right)[1]:
        symbol = _symbol(token)
        depth += (symbol in ("(", "[")) - (symbol in (")", "]"))
        is_sign = symbol in ("+", "-") and not depth and (follows_value or not token.start)
        if is_sign or token.part is Part.END:
            if token.start:
                parts.append((adds, right[start : token.start].strip()))
            start, adds = token.stop, symbol == "+"
        follows_value = symbol in ("", ")", "]")
    return parts


def _read(tokens: list[Token], has_terms: bool) -> list[Token]:
    """Outside every call, `:`, `.` and `%in%` are about terms. Inside one, T may mean TRUE."""
    read: list[Token] = []
    in_call = [not has_terms]  # for each bracket that is open
    for token in tokens:
        symbol = _symbol(token)
        if symbol in ("(", "["):
            in_call.append(in_call[-1] or (bool(read) and read[-1].part is Part.NAME))
        elif symbol in (")", "]") and len(in_call) > 1:
            in_call.pop()
        elif symbol in (":", ".") and in_call[-1]:
            raise token.error(_("“{text}” cannot stand here.").format(text=symbol))
        elif symbol == "=" and not in_call[-1]:
            raise token.error(_("A formula has ~ between the response and the terms, and no =."))
        elif symbol == ".":
            token = token._replace(part=Part.NAME)
        elif symbol == "in" and not in_call[-1]:
            token = token._replace(text="%in%")
        elif token.part is Part.NAME and token.text in _SHORT_TRUTHS and _awaits_flag(read):
            token = token._replace(text=_SHORT_TRUTHS[token.text])
        read.append(token)
    return read


def _awaits_flag(read: list[Token]) -> bool:
    return len(read) > 1 and _symbol(read[-1]) == "=" and plain(read[-2].text) in _FLAGS


def _symbol(token: Token) -> str:
    return token.text if token.part is Part.SYMBOL else ""
