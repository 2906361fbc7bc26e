"""The vocabulary of plots. A mark says what is drawn and what it stands for, never how."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints


class ColourRole(Enum):
    """A colour, by the quantity that it stands for. A quantity keeps its colour on every tab."""

    TRUTH = auto()
    DATA = auto()
    FIT = auto()
    ACCENT = auto()
    TRAIN = auto()
    TEST = auto()
    BAYES = auto()
    BIAS = auto()
    VARIANCE = auto()
    NOISE = auto()


Colour = ColourRole | int
"""A quantity's ink, or the number of a class."""

Shape = Literal["auto", "ring", "diamond", "cross", "square", "triangle"]
Stroke = Literal["solid", "dashed", "dotted", "dash-dot", "long-dash", "dash-dot-dot"]
STROKES: tuple[Stroke, ...] = ("solid", "dashed", "dotted")
"""Those for the screen. The others are for figures without colour."""
Numbers = dict[str, Any]
"""Columns of equal length, or single values that stand for a whole column."""


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn on a plot.

    `key` finds the mark again in the next result. A `label` puts it in the legend.
    """

    key: str
    _: KW_ONLY
    colour: Colour = ColourRole.TRUTH
    label: str = ""
    opacity: float = 1.0
    screen_only: bool = False
    """A cursor or a handle. It means nothing without a pointer, so exports leave it out."""
    is_pinned: bool = False
    """A faint copy from the pinned result."""

    def numbers(self) -> Numbers:
        """The mark's data, for export."""
        return {}


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A curve, broken wherever it is NaN."""

    x: Floats
    y: Floats
    _: KW_ONLY
    width: float = 2.0
    stroke: Stroke = "solid"

    def numbers(self) -> Numbers:
        drawn = np.isfinite(self.y)
        part = {} if drawn.all() else {"part": np.cumsum(~drawn)[drawn] + 1}
        return {"x": self.x[drawn], "y": self.y[drawn], **part}


def joined_curves(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Join the rows of `y` into the coordinates of one broken line, which draws far faster."""
    joined = np.full((2, len(y), y.shape[1] + 1), np.nan)
    joined[0, :, :-1], joined[1, :, :-1] = x, y
    return joined[0].ravel(), joined[1].ravel()


def segments(x0: Floats, y0: Floats, x1: Floats, y1: Floats) -> tuple[Floats, Floats]:
    """One broken line of straight pieces, each from (x0, y0) to (x1, y1)."""
    return joined_curves(np.column_stack([x0, x1]), np.column_stack([y0, y1]))


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """A scatter of points. The shape `auto` is a dot, or that of the class that the colour names.

    `rows` are the points' rows in their table, counted from 1. `scales` multiply their areas,
    and are never shown as numbers. `weights` are the rows' weights, for hover and for export.
    `row_name` replaces "Row {row}" on hover, where the points are not rows.
    """

    x: Floats
    y: Floats
    _: KW_ONLY
    size: float = 7.0
    shape: Shape = "auto"
    rows: Ints | None = None
    row_name: str = ""
    scales: Floats | None = None
    weights: Floats | None = None

    def numbers(self) -> Numbers:
        extras = {"row": self.rows, "weight": self.weights}
        return {"x": self.x, "y": self.y} | {k: v for k, v in extras.items() if v is not None}


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """The area between `low` and `high` along `x`, as for a confidence band."""

    x: Floats
    low: Floats
    high: Floats

    def numbers(self) -> Numbers:
        return {"x": self.x, "low": self.low, "high": self.high}


@dataclass(frozen=True, eq=False)
class Squares(Mark):
    """For each x, a shape that is square on the page, with one side from `y` to `end`."""

    x: Floats
    y: Floats
    end: Floats

    def numbers(self) -> Numbers:
        return {"x": self.x, "y": self.y, "end": self.end}


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """Box plots. Each row of `hinges` is the low whisker, three quartiles and the high whisker.

    `horizontal` boxes lie on their sides, and `x` then holds their places along the y axis.
    """

    x: Floats
    hinges: Floats
    width: float = 0.6
    horizontal: bool = False

    def numbers(self) -> Numbers:
        names = ("low", "q1", "median", "q3", "high")
        return {
            "y" if self.horizontal else "x": self.x,
            **dict(zip(names, self.hinges.T, strict=True)),
        }


def quartiles(rows: Floats) -> Floats:
    """The three quartiles of each row, shaped (rows, 3). They are R's default, type 7."""
    # np.quantile gives the same, but its first call imports enough to delay the first plot.
    ordered, places = np.sort(rows, axis=1), (rows.shape[1] - 1) * np.array([0.25, 0.5, 0.75])
    below, above = (ordered[:, end(places).astype(int)] for end in (np.floor, np.ceil))
    return below + (above - below) * (places % 1)


def hinges(rows: Floats) -> Floats:
    """Box-plot statistics of each row, shaped (rows, 5).

    These are the quartiles, between whiskers at the last values within 1.5 interquartile ranges.
    """
    q1, median, q3 = quartiles(rows).T
    reach = 1.5 * (q3 - q1)
    low = rows.min(axis=1, where=rows >= (q1 - reach)[:, None], initial=np.inf)
    high = rows.max(axis=1, where=rows <= (q3 + reach)[:, None], initial=-np.inf)
    return np.column_stack([low, q1, median, q3, high])


def jitter(places: Floats, count: int) -> Floats:
    """Offsets around each of `places` for `count` dots, shaped (places, count).

    Steps of the golden ratio spread dots evenly, and leave each where it is as more arrive.
    """
    return places[:, None] + 0.5 * ((np.arange(count) * 0.618034 + 0.5) % 1 - 0.5)


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """Rectangles. `strengths`, from 0 to 1, shade each apart; `hollow` ones are outlines."""

    left: Floats
    right: Floats
    bottom: Floats
    top: Floats
    _: KW_ONLY
    strengths: Floats | None = None
    hollow: bool = False

    def numbers(self) -> Numbers:
        return {"from": self.left, "to": self.right, "low": self.bottom, "high": self.top}


@dataclass(frozen=True, eq=False)
class Regions(Mark):
    """Decision regions: the class at each node of an even grid, shaped (y, x).

    `share`, of the same shape, says how strongly to shade each node.
    """

    x: Floats
    y: Floats
    winner: Ints
    names: Sequence[str]
    share: Floats | None = None
    score_name: str = "{}"
    """What `share` is, with a blank for the class."""

    def numbers(self) -> Numbers:
        # A hundred nodes a side keep the file small; the boundary itself is exported in full.
        every = slice(None, None, -(-len(self.x) // 100))
        x, y = np.meshgrid(self.x[every], self.y[every])
        share = {} if self.share is None else {"share": self.share[every, every].ravel()}
        winner = np.array(self.names)[self.winner[every, every].ravel()]
        return {"x": x.ravel(), "y": y.ravel(), "class": winner, **share}


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A straight line right across the plot, at one value of `axis`."""

    axis: Literal["x", "y"]
    at: float
    _: KW_ONLY
    width: float = 1.0
    stroke: Stroke = "solid"

    def numbers(self) -> Numbers:
        return {self.axis: self.at}


@dataclass(frozen=True, eq=False)
class Label(Mark):
    """Text whose `anchor` lies at (x, y). The anchor (0, 0) is its top left corner.

    `room` is a width and a height, in the units of the axes. The labels that have the same room
    are drawn only while all of them fit into it.
    """

    x: float
    y: float
    text: str
    anchor: tuple[float, float] = (0.5, 0.5)
    _: KW_ONLY
    size: int = 11
    bold: bool = False
    room: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class TextBoxes(Mark):
    """Text that is fitted into rectangles, and left out of those too small to read.

    `text_of` gives the paragraphs of the box with this number. The first is its heading.
    """

    left: Floats
    right: Floats
    bottom: Floats
    top: Floats
    _: KW_ONLY
    text_of: Callable[[int], Sequence[str]]


class Quotient(NamedTuple):
    """A fraction in a formula."""

    top: "Term"
    bottom: "Term"


class SquareRoot(NamedTuple):
    """A square root in a formula."""

    inside: "Term"


Term: TypeAlias = "str | Quotient | SquareRoot | list[Term]"
"""Part of a formula. A list is set side by side."""


@dataclass(frozen=True, eq=False)
class Equation(Mark):
    """A typeset formula that starts at (x, y), and shrinks if it would pass `right`."""

    x: float
    y: float
    right: float
    terms: Term
