"""How a figure is exported: its size and its look, and the user's edits to what it shows."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.settings.base import Changes, Settings
from learnscope.engine.settings.fields import Choice, Kind, Number, Text, Texts

SCREEN_POINTS = 9.0
"""The size of an axis label on screen, in points."""
LONGEST_TEXT = 300
OWN_KEYS = ("title", "caption", "x_label", "y_label", "x_min", "x_max", "y_min", "y_max", "hide")
"""The settings that mean something for one figure only."""
_PAPER = ("width", "height", "dpi", "background")
_MOST_PIXELS = 120_000_000
# The least width and height that leave room for a plot, in multiples of the font size.
_LEAST_ROOM = (15, 12)


class Size(NamedTuple):
    """A ready size, in millimetres."""

    title: str
    width: float
    height: float
    dpi: int


SIZES = {
    "column": Size(N_("Journal column"), 85, 75, 600),
    "page": Size(N_("Page"), 160, 120, 300),
    "slide": Size(N_("Slide (16:9)"), 338.7, 190.5, 144),
}
_LEGEND_PLACES = {
    "top": N_("Above"),
    "bottom": N_("Below"),
    "right": N_("On the right"),
    "top-left": N_("Inside, top left"),
    "top-right": N_("Inside, top right"),
    "bottom-left": N_("Inside, bottom left"),
    "bottom-right": N_("Inside, bottom right"),
    "none": N_("No legend"),
}


class Wording(Kind):
    """Text in place of the figure's own. None keeps that, and an empty text leaves it out."""

    def parse(self, raw: Any) -> str | None:
        if raw is None:
            return None
        text = " ".join("".join(c if c.isprintable() else " " for c in str(raw)).split())
        if len(text) > LONGEST_TEXT:
            raise self.refuse(raw)
        return {"auto": None, "none": ""}.get(text, text)

    def accepts(self) -> str:
        return _("text of up to {most} characters, auto or none").format(most=LONGEST_TEXT)

    def text(self, value: str | None) -> str:
        return "auto" if value is None else value or "none"


class AxisEnd(Number):
    """Where an axis ends: a number, or a date, which counts as days since 1970."""

    def parse(self, raw: Any) -> float | None:
        if isinstance(raw, str) and raw.strip().count("-") == 2 and raw.strip()[:4].isdecimal():
            try:
                raw = np.datetime64(raw.strip(), "s").astype(float) / 86_400
            except ValueError:
                raise self.refuse(raw) from None
        return super().parse(raw)

    def accepts(self) -> str:
        return _("a number, or a date such as 2024-03-31")


def _end(label: str) -> AxisEnd:
    return AxisEnd(label, -1e300, 1e300, optional=N_("auto"))


class Page(Settings):
    """The size in millimetres, the look and the edits of an exported figure.

    `size` is short for a width, a height and a resolution, with the font size that suits them.
    It always names the size that holds. `figure` only directs a command's edits, and is never kept.
    """

    size: Annotated[
        str,
        Choice(
            N_("Size"),
            {name: size.title for name, size in SIZES.items()} | {"custom": N_("Custom")},
            help=N_("A ready size. Text, lines, markers and ticks scale with it."),
        ),
    ] = "page"
    width: Annotated[float, Number(N_("Width (mm)"), 50, 1200)] = 160.0
    height: Annotated[float, Number(N_("Height (mm)"), 40, 1200)] = 120.0
    dpi: Annotated[int, Number(N_("PNG resolution (dpi)"), 50, 2400, whole=True)] = 300
    font: Annotated[
        str, Text(N_("Font"), help=N_("An installed font, or serif, sans-serif or monospace."))
    ] = ""
    font_size: Annotated[
        float | None,
        Number(
            N_("Font size (pt)"),
            4,
            72,
            optional=N_("auto"),
            help=N_("The size of the axis labels. Other text, lines and markers keep in step."),
        ),
    ] = None
    colours: Annotated[
        str, Choice(N_("Colours"), {"colour": N_("Colour"), "grey": N_("Greyscale")})
    ] = "colour"
    background: Annotated[
        str, Choice(N_("Background"), {"white": N_("White"), "dark": N_("Dark")})
    ] = "white"
    legend: Annotated[str, Choice(N_("Legend"), _LEGEND_PLACES)] = "top"
    figure: Annotated[
        str,
        Text(
            N_("Figure"),
            help=N_("The figure that words, ranges and series are for. By default the main one."),
        ),
    ] = ""
    title: Annotated[str | None, Wording(N_("Title"))] = None
    caption: Annotated[str | None, Wording(N_("Caption"))] = None
    x_label: Annotated[str | None, Wording(N_("x label"))] = None
    y_label: Annotated[str | None, Wording(N_("y label"))] = None
    x_min: Annotated[float | None, _end(N_("x from"))] = None
    x_max: Annotated[float | None, _end(N_("x to"))] = None
    y_min: Annotated[float | None, _end(N_("y from"))] = None
    y_max: Annotated[float | None, _end(N_("y to"))] = None
    hide: Annotated[
        tuple[str, ...],
        Texts(N_("Series"), help=N_("The series to leave out, by their names in the legend.")),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        named = {(size.width, size.height): name for name, size in SIZES.items()}
        object.__setattr__(self, "size", named.get((self.width, self.height), "custom"))

    def changed(self, changes: Changes) -> Self:
        if size := SIZES.get(str(changes.get("size")).strip().lower()):
            paper = {"width": size.width, "height": size.height, "dpi": size.dpi}
            changes = {**paper, "font_size": None, **changes}
        return super().changed(changes)

    @property
    def usual_points(self) -> float:
        """The font size that suits the page: 7 points in a column, and 18 on a slide."""
        slide = SIZES["slide"]
        by_width = np.interp(self.width, [85, 140, 180, slide.width, 1200], [7, 9, 9, 18, 48])
        by_height = np.interp(self.height, [40, 75, 90, slide.height, 700], [7, 8, 9, 18, 48])
        return round(2 * float(min(by_width, by_height))) / 2

    @property
    def points(self) -> float:
        return self.font_size or self.usual_points

    @property
    def most_points(self) -> int:
        """The largest type that leaves room for the plot."""
        return min(int(np.divide(self.dots(72), _LEAST_ROOM).min()), 72)

    def for_any_figure(self) -> Self:
        """With only the size and the look."""
        return self.changed({key: getattr(Page, key) for key in OWN_KEYS})

    def at_size_of(self, other: "Page") -> Self:
        """On the other's paper. A chosen font size stays as far from the usual one as it was."""
        points = self.font_size and other.usual_points * self.font_size / self.usual_points
        paper = {key: getattr(other, key) for key in _PAPER}
        return self.changed(
            paper | {"font_size": points and min(max(points, 4), other.most_points)}
        )

    def edits(self) -> dict[str, Any]:
        """The settings that are not the default, as JSON values."""
        return {k: v for k, v in self.flat().items() if v != getattr(Page, k) and k != "size"}

    def shared_changes(self) -> dict[str, Any]:
        """What puts another figure on this paper, with any look that was chosen here."""
        paper = {key: getattr(self, key) for key in (*_PAPER, "font_size")}
        return paper | self.for_any_figure().edits()

    def check_room(self) -> None:
        """Raise `InputError` if the text would leave no room for the plot."""
        if self.points > self.most_points:
            message = _("A page of this size has room for type of up to {most} points.")
            raise InputError(message.format(most=self.most_points), "font_size")

    def dots(self, dpi: float) -> tuple[int, int]:
        """The width and the height at this resolution."""
        return round(self.width / 25.4 * dpi), round(self.height / 25.4 * dpi)

    def pixels(self) -> tuple[int, int]:
        """The size of a PNG, unless it would be too large to hold."""
        width, height = self.dots(self.dpi)
        if width * height > _MOST_PIXELS:
            message = _(
                "{width:,} × {height:,} pixels is too large. Lower the resolution or use PDF."
            )
            raise InputError(message.format(width=width, height=height), "dpi")
        return width, height
