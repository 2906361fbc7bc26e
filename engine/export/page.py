"""The size and background of an exported figure, and the formats on offer."""

from typing import Annotated

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.settings.base import Settings
from learnscope.engine.settings.fields import Choice, Number

FIGURE_FORMATS = {"png": "PNG", "svg": "SVG", "pdf": "PDF"}
TABLE_FORMATS = {"csv": "CSV", "xlsx": "Excel", "md": "Markdown", "tex": "LaTeX"}
_MOST_PIXELS = 120_000_000


class Page(Settings):
    """The size in millimetres, the resolution and the background of an exported figure."""

    width: Annotated[float, Number(N_("Width (mm)"), 50, 1200)] = 160.0
    height: Annotated[float, Number(N_("Height (mm)"), 40, 1200)] = 120.0
    dpi: Annotated[int, Number(N_("PNG resolution (dpi)"), 50, 2400, whole=True)] = 300
    background: Annotated[
        str, Choice(N_("Background"), {"white": N_("White"), "dark": N_("Dark")})
    ] = "white"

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
