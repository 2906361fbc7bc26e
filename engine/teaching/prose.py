"""Teaching text: paragraphs and formulas, in several languages, with blanks for facts."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _, language
from learnscope.engine.core.records import Record
from learnscope.engine.teaching.facts import NAME, Facts

FORMULA_SIZE = 16
_LONGEST_FORMULA = 600
# ziamath's work doubles with each group within a group, and grows with a bracket's height.
_DEEPEST_FORMULA = 10
_UNBOUNDED = re.compile(r"\\(def|newcommand|newenvironment|rule|raise|lower|above|genfrac)")
_BLANK = re.compile(rf"\[\[({NAME})\]\]")
# Its glyphs are read from one shared stream, so threads take turns.
_ZIAMATH = threading.Lock()


class Span(NamedTuple):
    text: str
    is_bold: bool = False


@dataclass(frozen=True)
class Paragraph:
    spans: tuple[Span, ...]
    role: Literal["body", "heading"] = "body"

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class DisplayMath:
    """A typeset formula. `text` is LaTeX, and `svg` has outlines, so it needs no font."""

    text: str
    svg: str
    width: float
    height: float


Block = Paragraph | DisplayMath


@dataclass(frozen=True, eq=False)
class Prose:
    """A text in each of its languages.

    Blank lines part paragraphs, `**` marks bold, `$$` a formula and `[[name]]` a fact.
    """

    by_language: Mapping[str, str]

    @classmethod
    def read(cls, record: Record, key: str, required: bool = False) -> "Prose":
        """From one text, or from a table with a text for each language."""
        if isinstance(given := record.entries.get(key), dict) and given:
            return cls({name: record.record(key).get(name, str) for name in given})
        return cls({"en": record.get(key, str) if required else record.get(key, str, "")})

    def __str__(self) -> str:
        texts = self.by_language
        return texts.get(language(), texts.get("en", next(iter(texts.values())))).strip()

    def check(self, facts: Facts) -> None:
        """Raise any error that showing the text would, in any of its languages."""
        for text in self.by_language.values():
            Prose({"en": text}).blocks(facts)

    def line(self, facts: Facts) -> str:
        """The text on one line, with its facts filled in."""
        return _filled(" ".join(str(self).split()), facts)

    def blocks(self, facts: Facts) -> list[Block]:
        """The text as paragraphs and formulas, with its facts filled in."""
        blocks: list[Block] = []
        for number, part in enumerate(str(self).split("$$")):
            if number % 2:
                blocks.append(typeset(_BLANK.sub(lambda m: _as_latex(facts[m[1]].text), part)))
            else:
                paragraphs = filter(str.strip, re.split(r"\n[ \t]*\n", part))
                blocks += [_paragraph(text, facts) for text in paragraphs]
        return blocks


def _filled(text: str, facts: Facts) -> str:
    return _BLANK.sub(lambda blank: re.sub(r"^-(?=\d)", "−", facts[blank[1]].text), text)


def _paragraph(text: str, facts: Facts) -> Paragraph:
    # The markup is read before the blanks are filled, so that a name from the data stays text.
    parts = enumerate(" ".join(text.split()).split("**"))
    return Paragraph(tuple(Span(_filled(part, facts), odd % 2 == 1) for odd, part in parts if part))


def _as_latex(text: str) -> str:
    """A number as a formula shows it. Anything else would be read as markup."""
    if not re.fullmatch(r"-?\d[\d,./]*(e[+-]\d+)?", text):
        return "{?}"
    digits, _e, power = text.replace(",", r"\,").partition("e")
    return rf"{{{digits} \times 10^{{{int(power)}}}}}" if power else f"{{{digits}}}"


def _depth(mathml: Element) -> int:
    return mathml.tag.endswith("mrow") + max(map(_depth, mathml), default=0)


@lru_cache(maxsize=256)
def typeset(latex: str) -> DisplayMath:
    """Set LaTeX as SVG. Raises InputError if it is invalid or too large."""
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Latex

    # Qt's renderer knows no <symbol>.
    config.svg2 = False
    latex = " ".join(latex.split())
    try:
        if len(latex) > _LONGEST_FORMULA or _UNBOUNDED.search(latex):
            raise ValueError
        if _depth(fromstring(tex2mml(latex))) > _DEEPEST_FORMULA:
            raise ValueError
        with _ZIAMATH:
            picture = Latex(latex, size=FORMULA_SIZE, color="currentColor").svgxml()
        width, height = (float(picture.attrib[side]) for side in ("width", "height"))
    except Exception:  # the parser raises whatever a mistake leads it to
        message = _("“{text}” is not a LaTeX formula of at most {most} characters.")
        raise InputError(message.format(text=latex[:80], most=_LONGEST_FORMULA)) from None
    return DisplayMath(latex, tostring(picture, encoding="unicode"), width, height)
