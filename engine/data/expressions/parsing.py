"""Reading an expression of columns, and the names in it."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache

from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import BACKTICKED, KEYWORDS, NAME, TEXT, quoted_name, unquoted
from learnscope.engine.data.expressions.functions import CONSTANTS, function_of
from learnscope.engine.data.expressions.syntax import ExpressionError, Node, Part, Token, tree_of

LONGEST = 2_000
DEEPEST = 100

_SPELLINGS = {
    "**": "^",
    "&&": "and",
    "&": "and",
    "||": "or",
    "|": "or",
    "!": "not",
    "%in%": "in",
    "−": "-",
    "–": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "<>": "!=",
}
_TOKEN = re.compile(
    rf"(?P<NUMBER>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)|(?P<NAME>{NAME})"
    rf"|(?P<BACKTICKED>{BACKTICKED})|(?P<TEXT>{TEXT})"
    rf"|(?P<SYMBOL>%%|%/%|[<>=!]=|{'|'.join(map(re.escape, _SPELLINGS))}|[-+*/^%<>=(),\[\]])|\S"
)


def tokens_of(
    text: str, start: int = 0, symbols: str = "", longest: int = LONGEST
) -> Iterator[Token]:
    """The tokens from a place on, and then an END. `symbols` are further ones to allow."""
    if len(text) > longest:
        message = _("An expression has at most {most:,} characters.").format(most=longest)
        raise ExpressionError(message, "", longest, len(text))
    for match in _TOKEN.finditer(text, start):
        word = match[0]
        if word in "`\"'“‘":
            message = _("This {mark} is never closed.").format(mark=word)
            raise ExpressionError(message, "", match.start(), len(text))
        if not match.lastgroup and word not in symbols:
            raise ExpressionError(
                _("“{text}” cannot stand here.").format(text=word), "", *match.span()
            )
        part = Part[match.lastgroup or "SYMBOL"]
        if part in (Part.TEXT, Part.BACKTICKED):
            word = unquoted(word)
        elif part is Part.SYMBOL or word.lower() in KEYWORDS:
            part, word = Part.SYMBOL, _SPELLINGS.get(word, word.lower())
        yield Token(part, word, *match.span())
    yield Token(Part.END, "", len(text), len(text))


@lru_cache(maxsize=1024)
def parse(text: str, start: int = 0) -> Node:
    """The tree of the expression that begins at `start`."""
    tree = tree_of(list(tokens_of(text, start)), DEEPEST)
    for node in tree.walk():
        if node.part is Part.CALL:
            function_of(node)
    return tree


def columns_in(tree: Node, names: Collection[str]) -> dict[Node, str]:
    """The column that each name stands for, in any letter case if that leaves no doubt."""
    found = {}
    for node in tree.walk():
        if node.part not in (Part.NAME, Part.BACKTICKED):
            continue
        is_constant = node.part is Part.NAME and node.text in CONSTANTS
        if node.text in names:
            found[node] = node.text
        elif not is_constant:
            alike = [name for name in names if name.casefold() == node.text.casefold()]
            if len(alike) != 1:
                raise _unknown(node, names)
            found[node] = alike[0]
    return found


def renamed(text: str, columns: dict[Node, str], name: str, new_name: str) -> str:
    """The text with a column's new name, and all else as it was typed."""
    for node in sorted(columns, key=lambda node: -node.start):
        if columns[node] == name:
            before, after = text[: node.start], text[node.stop :]
            # Without its backticks, a name could run into a word beside it.
            before, after = re.sub(r"(?<=\w)\Z", " ", before), re.sub(r"\A(?=\w)", " ", after)
            text = before + quoted_name(new_name) + after
    return text


def _unknown(node: Node, names: Collection[str]) -> ExpressionError:
    if close := get_close_matches(node.text, list(names), n=1):
        message = _("There is no column “{name}”. Did you mean {other}?")
        return node.error(message.format(name=node.text, other=quoted_name(close[0])))
    message = _("There is no column “{name}”, and a text takes quotes. There are: {names}.")
    return node.error(message.format(name=node.text, names=listing(list(map(quoted_name, names)))))
