"""A lesson's map as a plot."""

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.models.registry import MODELS
from learnscope.engine.results.marks import ColourRole, Label, Mark, Points
from learnscope.engine.results.result import Axis, Drag, Plot, Press
from learnscope.engine.teaching.lesson import LessonMap, Spot

_LABEL_REACH = 40


def map_plot(chart: LessonMap, chosen: int | None = None) -> Plot:
    """A press on a spot, or on its name, gives the change `{"spot": its number}`."""
    groups: dict[str, list[Spot]] = {}
    for spot in chart.spots:
        groups.setdefault(_group(spot), []).append(spot)
    marks: list[Mark] = [
        Points(name, *np.array([(s.x, s.y) for s in spots], float).T, colour=number, label=name)
        for number, (name, spots) in enumerate(groups.items())
    ]
    for number, spot in enumerate(chart.spots):
        side = _side(spot)
        ink = (
            ColourRole.ACCENT
            if number == chosen
            else ColourRole.TRUTH
            if spot.setup
            else ColourRole.NOISE
        )
        at, anchor = (spot.x + side, spot.y), ((1 - side) / 2, 0.5)
        marks.append(
            Label(str(number), *at, spot_name(spot), anchor, colour=ink, bold=number == chosen)
        )

    def grab(press: Press) -> Drag | None:
        near = [
            (abs(press.y - spot.y), number)
            for number, spot in enumerate(chart.spots)
            if spot.setup
            and abs(press.y - spot.y) <= press.reach_y
            and -press.reach_x <= (press.x - spot.x) * _side(spot) <= _LABEL_REACH
        ]
        return (lambda _to: {"spot": min(near)[1]}) if near else None

    x, y = Axis(f"{chart.x} →", -4, 104), Axis(f"{chart.y} →" if str(chart.y) else "", -4, 104)
    return Plot("map", str(chart.title), x, y, marks, has_axes=False, grab=grab)


def spot_name(spot: Spot) -> str:
    return str(spot.label) or _(MODELS[spot.model].title)


def _group(spot: Spot) -> str:
    if str(spot.group) or not spot.model:
        return str(spot.group)
    return _("Parametric") if MODELS[spot.model].is_parametric else _("Non-parametric")


def _side(spot: Spot) -> int:
    """Names stand towards the middle, where there is room."""
    return 1 if spot.x <= 50 else -1
