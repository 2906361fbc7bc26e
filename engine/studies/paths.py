"""The parts of a plot along a model's path that every study draws the same way."""

import numpy as np

from engine.i18n import _
from engine.marks import Ink, Label, Mark, Points, Rule
from engine.models.base import Path
from engine.results import Axis, Grab, Press


def step_name(path: Path, step: int) -> str:
    return _(path.naming).format(step)


def path_axis(path: Path, first: float, last: float) -> Axis:
    if path.log:
        return Axis(_(path.label), first / 1.15, last * 1.15, log=True, whole=True)
    return Axis(_(path.label), first - 0.4, last + 0.4, whole=True)


def fitting_sides(x: Axis, top: float, larger_is_flexible: bool) -> list[Label]:
    """Name the underfitting and the overfitting end of the axis, in the top corners."""
    left, right = (x.high, x.low) if x.flipped else (x.low, x.high)
    if larger_is_flexible == x.flipped:
        texts = _("← overfitting"), _("underfitting →")
    else:
        texts = _("← underfitting"), _("overfitting →")
    return [
        Label("left side", left, top, texts[0], (0, 0), opacity=0.7),
        Label("right side", right, top, texts[1], (1, 0), opacity=0.7),
    ]


def best_marks(x: float, y: float) -> list[Mark]:
    ring = Points("best", np.array([x]), np.array([y]), size=11, shape="ring")
    return [ring, Label("best", x, y, _("best"), (0.5, 1.15))]


def focus_rule(x: float) -> Rule:
    """The current complexity, as a shaded line that invites dragging."""
    return Rule("current", "x", x, colour=Ink.ACCENT, width=6, opacity=0.2)


def picks_step(path: Path, last: int, reciprocal: bool = False) -> Grab:
    """A press anywhere along the axis sets the model's complexity."""

    def drag(press: Press) -> dict[str, int]:
        step = 1 / press.x if reciprocal else press.x
        return {f"model.{path.field}": round(float(np.clip(step, path.least, last)))}

    return lambda press: drag
