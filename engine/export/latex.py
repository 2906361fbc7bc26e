"""Text as LaTeX source that pdfLaTeX compiles, and the packages that it needs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

# pylatexenc passes these on. They would print as other signs, or be read as part of a `\\` before.
_ASCII = {"|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"}
# By their combining characters, for letters such as x̄ and f̂ that have no code of their own.
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c\u0323", "`'^~=u.\"vd", strict=True)
)
_LETTER = re.compile(f".[{''.join(_ACCENTS)}]*")
_HANGUL = re.compile("[\u3131-\u318e\uac00-\ud7a3]")
# pylatexenc's commands for these need a font encoding that would change the whole document.
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LINE_POINTS = 345
_LONGEST_LINE = 36
_DIGIT_POINTS = {"small": 4.6, "footnotesize": 4.25, "scriptsize": 4.0}


def escaped(text: str) -> str:
    """LaTeX source that prints this text as it is."""
    text = re.sub(r"\s", " ", unicodedata.normalize("NFC", text))
    text = re.sub(r"^-(?=\d)", "−", text)
    # Two hyphens would join into a dash.
    return "".join(map(_letter, _LETTER.findall(text))).replace("--", "-{}-{}")


@cache
def _letter(letter: str) -> str:
    """One character with its accents. It stays as it is if LaTeX has no command for it."""
    if letter in _ASCII or _CYRILLIC.match(letter):
        return _ASCII.get(letter, letter)
    if unicodedata.category(letter[0]) in ("Cc", "Cf"):
        return ""
    kind = unicodedata.decomposition(letter[0]).partition(" ")[0]
    plain = unicodedata.normalize("NFKD", letter)
    if kind in ("<sub>", "<super>"):
        return rf"\text{kind[1:-1]}script{{{escaped(plain)}}}"
    if kind == "<fraction>":
        return r"\textsuperscript{{{}}}/\textsubscript{{{}}}".format(*plain.split("⁄"))
    if kind in ("<font>", "<wide>"):
        return escaped(plain)
    command = unicode_to_latex(letter, unknown_char_warning=False)
    if not command.isascii() and len(plain) > 1 and plain[-1] in _ACCENTS:
        return rf"\{_ACCENTS[plain[-1]]}{{{_letter(plain[:-1])}}}"
    return command


def column_type(is_text: bool, width: int) -> str:
    """Long text wraps, since it would push the columns after it off the page."""
    if width > _LONGEST_LINE:
        return r"p{0.35\linewidth}"
    return "l" if is_text else "r"


def narrowing(widths: Sequence[int]) -> list[str]:
    """Commands that fit columns of so many characters into the line of an article."""
    widths = [min(width, _LONGEST_LINE) for width in widths]
    if 5 * sum(widths) + 12 * len(widths) <= _LINE_POINTS:
        return []
    room = (_LINE_POINTS - 6 * len(widths)) / sum(widths)
    size = next((name for name, points in _DIGIT_POINTS.items() if points <= room), "tiny")
    return [rf"  \{size}\setlength{{\tabcolsep}}{{3pt}}"]


def requirements(source: str) -> Iterator[str]:
    """Comments that say what a document needs in order to include this source."""
    yield r"% Needs \usepackage{booktabs" + ",longtable" * (r"\begin{longtable}" in source) + "}"
    yield r"% Rare letters and signs also need \usepackage[T1]{fontenc} and \usepackage{amssymb}"
    if _HANGUL.search(source):
        yield r"% Korean needs \usepackage{kotex}"
    if others := sorted(set(re.findall("[^\0-\x7f]", _HANGUL.sub("", source)))):
        yield f"% These may need XeLaTeX or LuaLaTeX, and a font for them: {' '.join(others[:20])}"
