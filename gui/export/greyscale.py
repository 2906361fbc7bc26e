"""A figure without colour, whose series stay apart by their dashes, markers and hatching."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import TypeVar, get_args

import numpy as np
from PySide6.QtGui import QColor, qGray

from learnscope.engine.results.marks import (
    Band,
    Bars,
    Colour,
    ColourRole,
    Line,
    Mark,
    Points,
    Regions,
    Rule,
    Shape,
    Squares,
    Stroke,
)
from learnscope.engine.results.result import Plot
from learnscope.gui.style.theme import Theme

P = TypeVar("P", bound=Plot)
K = TypeVar("K")
V = TypeVar("V")

_SPARE_SHAPES: tuple[Shape, ...] = ("auto", "square", "triangle", "diamond", "ring", "cross")
_FAINT = 0.5
_LINE_INKS = (ColourRole.TRUTH, ColourRole.NOISE)
_GREY_INKS = (*_LINE_INKS, ColourRole.DATA)
_SURFACES = ("card", "border", "grid", "text", "muted")


def in_greyscale(plot: P, theme: Theme) -> tuple[P, Theme]:
    """The plot with a dash or a marker for each series, and the greys to draw it in."""
    marks = [mark for panel in plot.panels for mark in panel.marks]
    strokes, shapes = _strokes(marks), _shapes(marks)

    def restyled(mark: Mark) -> Mark:
        if isinstance(mark, Line | Rule) and (style := strokes.get((mark.colour, mark.stroke))):
            stroke, ink = style
            return replace(mark, colour=ink, stroke=stroke if _is_strong(mark) else mark.stroke)
        if isinstance(mark, Points):
            return replace(mark, shape=shapes.get((mark.colour, mark.shape), mark.shape))
        if isinstance(mark, Regions | Band | Squares) or (
            isinstance(mark, Bars) and not mark.hollow
        ):
            return mark
        # Text and outlines would be lost in the pale greys that keep areas apart.
        if mark.colour in _GREY_INKS:
            return mark
        is_outline = isinstance(mark, Line | Rule | Bars)
        return replace(mark, colour=ColourRole.NOISE if is_outline else ColourRole.TRUTH)

    facets = [replace(facet, marks=list(map(restyled, facet.marks))) for facet in plot.facets]
    return replace(plot, marks=list(map(restyled, plot.marks)), facets=facets), _greys(marks, theme)


def _is_strong(mark: Line | Rule) -> bool:
    """A faint bundle of curves is told apart as it is, and dashes would turn it into noise."""
    return mark.opacity >= _FAINT


def _strokes(marks: Sequence[Mark]) -> dict[tuple[Colour, Stroke], tuple[Stroke, ColourRole]]:
    """The stroke and the ink for each style of line. Past the last dash, they repeat in grey."""
    lines = [mark for mark in marks if isinstance(mark, Line | Rule) and _is_strong(mark)]
    # The boldest line stays solid. One that needs no name keeps its stroke, unless it is a class's.
    lines.sort(key=lambda line: (not line.label, -line.width))
    styles = [(m.colour, m.stroke) for m in lines if m.label or isinstance(m.colour, int)]
    spare = [(stroke, ink) for ink in _LINE_INKS for stroke in get_args(Stroke)]
    return _shared_out({style: (style[1], _LINE_INKS[0]) for style in styles}, spare)


def _shapes(marks: Sequence[Mark]) -> dict[tuple[Colour, Shape], Shape]:
    """For each style of named points. Classes have shapes of their own, and the first a dot."""
    named = [mark for mark in marks if isinstance(mark, Points) and mark.label]
    has_classes = any(isinstance(mark.colour, int) for mark in named)
    styles = [(m.colour, m.shape) for m in named if isinstance(m.colour, ColourRole)]
    spare = _SPARE_SHAPES[3:] if has_classes else _SPARE_SHAPES
    return _shared_out({style: style[1] for style in styles}, spare)


def _shared_out(wishes: dict[K, V], spare: Sequence[V]) -> dict[K, V]:
    """The first to wish for a spare one gets it, and the others take what is left, in turn."""
    firsts = {wish: key for key, wish in reversed(wishes.items()) if wish in spare}
    left = cycle([each for each in spare if each not in firsts] or spare)
    return {key: wish if firsts.get(wish) == key else next(left) for key, wish in wishes.items()}


def _greys(marks: Sequence[Mark], theme: Theme) -> Theme:
    """The inks of areas and points are spread from dark to pale. Several bars are hatched too."""
    surfaces = {name: _grey(qGray(QColor(getattr(theme, name)).rgb())) for name in _SURFACES}
    paper = QColor(surfaces["card"]).red()

    def ladder(count: int, darkest: float) -> list[str]:
        shares = np.linspace(darkest, 0.22, count) if count > 1 else [darkest]
        return [_grey(round(paper + share * (255 * (paper < 128) - paper))) for share in shares]

    filled = [mark for mark in marks if isinstance(mark, Points | Bars | Band | Squares)]
    # What is faint in colour stays so.
    strongest = _colours(sorted(filled, key=lambda mark: -mark.opacity))
    roles = [c for c in strongest if isinstance(c, ColourRole) and c not in _GREY_INKS]
    counts = [colour + 1 for colour in _colours(filled) if isinstance(colour, int)]
    counts += [len(mark.names) for mark in marks if isinstance(mark, Regions)]
    inks = {role: _grey(qGray(QColor(ink).rgb())) for role, ink in theme.inks.items()}
    bars = _colours(m for m in filled if isinstance(m, Bars) and m.label and not m.hollow)
    classes = ladder(min(max(counts, default=1), len(theme.classes)), 0.85)
    shades, hatched = ladder(len(roles), 0.75), bars if len(bars) > 2 else []
    if len(bars) == 2 and any(isinstance(m, Bars) and m.strengths is not None for m in marks):
        # In a heat map the shade must give the size alone, so hatching gives the sign.
        classes, hatched = ladder(1, 0.55), bars[::-1]
        shades = classes * len(roles)
    return replace(
        theme,
        **surfaces,  # type: ignore[arg-type]
        inks=inks | dict(zip(roles, shades, strict=False)),
        classes=tuple(classes),
        is_grey=True,
        hatched=tuple(hatched),
    )


def _colours(marks: Iterable[Mark]) -> list[Colour]:
    return list(dict.fromkeys(mark.colour for mark in marks))


def _grey(level: int) -> str:
    return QColor(level, level, level).name()
