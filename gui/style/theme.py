"""Colours, type and spacing."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from learnscope import resources
from learnscope.engine.core.i18n import N_
from learnscope.engine.results.marks import Colour, ColourRole

GAP = 8
"""The unit of all spacing, in pixels."""

SIDE_PANEL_WIDTH = 300
"""Of the Explain and lesson panels, in pixels."""

SCHEMES = {"system": N_("Follow the System"), "light": N_("Light"), "dark": N_("Dark")}
_ICONS = resources.FOLDER / "icons"
_scale = 1.0


@dataclass(frozen=True, eq=False)
class Theme:
    """The colours of the window and the plots, as hex strings, and the scale of a plot."""

    window: str
    card: str
    raised: str
    trough: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    accent_wash: str
    problem: str
    problem_wash: str
    inks: Mapping[ColourRole, str]
    classes: tuple[str, ...]
    scale: float = 1.0
    """Plots take their sizes from here, so that exports ignore the scale of the screen."""
    pixel_ratio: float = 1.0
    """The device pixel ratio. Qt measures cosmetic pens in device pixels."""
    family: str = "Inter"
    marker_scale: float = 1.0
    """Markers shrink with a small figure, where they would bury the lines."""
    fewest_ticks: int = 0
    is_grey: bool = False
    hatched: tuple[Colour, ...] = ()
    """The colours whose bars each get a pattern."""

    def scaled(self, pixels: float) -> int:
        return round(pixels * self.scale)

    def thickened(self, width: float) -> float:
        """Scale a line width. Lines grow faster than type, since a projector washes them out."""
        return width * self.scale**1.4

    def font(self, pixels: int, bold: bool = False) -> QFont:
        return _font(self.scaled(pixels), bold, self.family)

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        """The colour of a named quantity (`ColourRole`), or of a class by its index."""
        name = (
            self.inks[colour]
            if isinstance(colour, ColourRole)
            else self.classes[colour % len(self.classes)]
        )
        result = QColor(name)
        result.setAlphaF(opacity)
        return result


# Class colours follow Okabe and Ito's palette, which colour-blind readers can tell apart.
LIGHT = Theme(
    window="#f4f5f7",
    card="#ffffff",
    raised="#ffffff",
    trough="#e6e8ec",
    border="#d8dce2",
    grid="#eceef1",
    text="#1c222b",
    muted="#5d6674",
    accent="#1a6fc4",
    accent_wash="#e3eefa",
    problem="#b3261e",
    problem_wash="#fbe9e7",
    inks={
        ColourRole.TRUTH: "#1c222b",
        ColourRole.DATA: "#6b7585",
        ColourRole.FIT: "#2f86cc",
        ColourRole.ACCENT: "#00838f",
        ColourRole.TRAIN: "#0072b2",
        ColourRole.TEST: "#d55e00",
        ColourRole.BAYES: "#8133c4",
        ColourRole.BIAS: "#b5317f",
        ColourRole.VARIANCE: "#009e73",
        ColourRole.NOISE: "#8b93a0",
    },
    classes=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a6a1f"),
)
DARK = Theme(
    window="#15181d",
    card="#1e2229",
    raised="#39404b",
    trough="#23272f",
    border="#363c46",
    grid="#292e37",
    text="#e7eaee",
    muted="#9ba4b2",
    accent="#4d9fec",
    accent_wash="#1f3147",
    problem="#ff8f85",
    problem_wash="#402220",
    inks={
        ColourRole.TRUTH: "#e7eaee",
        ColourRole.DATA: "#9ba4b2",
        ColourRole.FIT: "#56a8e9",
        ColourRole.ACCENT: "#3fd6dd",
        ColourRole.TRAIN: "#56b4e9",
        ColourRole.TEST: "#ff8a3d",
        ColourRole.BAYES: "#c792ff",
        ColourRole.BIAS: "#f27dbd",
        ColourRole.VARIANCE: "#35c99b",
        ColourRole.NOISE: "#8b93a0",
    },
    classes=("#56b4e9", "#f0a929", "#35c99b", "#e394bf", "#ff7f45", "#8e9bff", "#e6dc5a"),
)


def icon(name: str) -> QIcon:
    return QIcon(str(_ICONS / f"{name}.svg"))


def scaled(pixels: int) -> int:
    """A widget's length at the application's current scale."""
    return round(pixels * _scale)


def font(pixels: int, bold: bool = False) -> QFont:
    """A widget's font at the application's current scale."""
    return QFont(_font(scaled(pixels), bold))


@cache
def _font(pixels: int, bold: bool, family: str = Theme.family) -> QFont:
    result = QFont(QApplication.font())
    result.setFamilies(list(dict.fromkeys([family, *result.families()])))
    result.setPixelSize(pixels)
    # Inter would draw a user's “->” as an arrow, and a PDF could not give such signs back as text.
    result.setFeature(QFont.Tag("calt"), 0)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


class Appearance(QObject):
    """Applies the light or dark theme, and the scale, to the whole application."""

    changed = Signal(Theme)

    def __init__(self, scheme: str, parent: QObject) -> None:
        super().__init__(parent)
        QApplication.setStyle("Fusion")
        self.theme = LIGHT
        self.scheme = scheme
        self.set_scale(1.0)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def set_scale(self, scale: float) -> None:
        """Widgets take their sizes when they are built, so build them anew after this."""
        global _scale
        _scale = scale
        QApplication.setFont(font(13))
        self.set_scheme(self.scheme)

    def set_scheme(self, scheme: str) -> None:
        """Take one of `SCHEMES`. Anything else follows the system."""
        self.scheme = scheme if scheme in SCHEMES else "system"
        self._apply(QApplication.styleHints().colorScheme())

    def _apply(self, system: Qt.ColorScheme) -> None:
        follows = self.scheme == "system"
        dark = system == Qt.ColorScheme.Dark if follows else self.scheme == "dark"
        theme = DARK if dark else LIGHT
        self.theme = theme if theme.scale == _scale else replace(theme, scale=_scale)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(self.theme))
        application.setStyleSheet(_style_sheet(self.theme))
        self.changed.emit(self.theme)


def _style_sheet(theme: Theme) -> str:
    """Every length is scaled, except for hairlines."""
    text = (resources.FOLDER / "style.qss").read_text(encoding="utf-8")
    text = re.sub(r"\b(?!1px)(\d+)px", lambda match: f"{theme.scaled(int(match[1]))}px", text)
    # Qt squares a corner whose radius is over half a side, so a knob's parts must add up.
    knob, rim = theme.scaled(8), theme.scaled(2)
    slider = {"knob": knob, "groove": 2 * rim, "overhang": knob - rim, "hub": 2 * (knob - rim)}
    return Template(text).substitute(asdict(theme), icons=_ICONS.as_posix(), **slider)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    colours = {
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.card: (role.Base, role.ToolTipBase, role.HighlightedText),
        theme.accent: (role.Highlight, role.Link, role.Accent),
        theme.muted: (role.PlaceholderText,),
        theme.window: (role.AlternateBase,),
        theme.problem: (role.BrightText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[theme.text]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.inks[ColourRole.NOISE]))
    return palette
