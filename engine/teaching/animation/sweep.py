"""The setting that an animation moves, and the values that it takes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import project_key
from learnscope.engine.project.project import Project
from learnscope.engine.settings.display import setting_text
from learnscope.engine.settings.fields import (
    Choice,
    ControlState,
    Flag,
    Kind,
    Number,
    Place,
    Playhead,
    Texts,
)
from learnscope.engine.settings.ranges import listed_numbers

MOST_FRAMES = 200
_USUAL_FRAMES = 30
_R_RANGE = re.compile(r"^\s*(\d+):(\d+)\s*$")


class Slider(NamedTuple):
    """A slider or a player, with the ends that it has just now."""

    kind: Number
    low: float
    high: float

    def usual_values(self) -> str:
        """About 30 round values from end to end, spaced as on the slider, as they are typed."""
        kind, low, high = self
        if kind.whole and high - low < _USUAL_FRAMES:
            return f"{low:.0f}..{high:.0f}"
        if kind.log or isinstance(kind, Playhead):
            inner = (float(f"{value:.2g}") for value in np.geomspace(low, high, _USUAL_FRAMES))
            values = {low, high, *(value for value in inner if low < value < high)}
            return ", ".join(
                map(kind.text, sorted({*map(round, values)} if kind.whole else values))
            )
        least = (high - low) / _USUAL_FRAMES
        power = 10.0 ** math.floor(math.log10(least))
        step = next(first * power for first in (1, 2, 5, 10) if first * power >= least * 0.999)
        start = math.ceil(low / step - 1e-9) * step
        return f"{start:.12g}..{high:.12g}:{step:.12g}"


def sliders(project: Project) -> dict[str, Slider]:
    """Those of the current tab by key: a player first, and then as the form orders them."""
    states, found = project.control_states(), []
    for key, kind, _value in project.walk():
        state = states.get(key, ControlState())
        place = state.place or kind.place
        if not state.hidden and place != Place.NOWHERE and (slider := _slider(kind, state)):
            found.append((not isinstance(kind, Playhead), list(Place).index(place), key, slider))
    return {key: slider for *_order, key, slider in sorted(found, key=lambda each: each[:2])}


@dataclass(frozen=True)
class Sweep:
    """A project, and the values that its setting `key` takes in turn."""

    project: Project
    key: str
    kind: Kind
    values: tuple[Any, ...]

    @classmethod
    def parse(cls, project: Project, key: str, text: str = "") -> Self:
        """From typed values, or with none a slider's usual ones. Nothing is computed yet."""
        kinds = {name: kind for name, kind, _value in project.walk() if name != "view"}
        key = key if key in kinds else project_key(key.removeprefix("data."))
        if not isinstance(kind := kinds.get(key), Number | Choice | Flag):
            message = _("This cannot be animated here. The sliders are: {keys}.")
            raise InputError(message.format(keys=", ".join(sliders(project)) or _("none")), key)
        try:
            values = _values(kind, project.control_states().get(key, ControlState()), text)
        except InputError as error:
            raise error.at(key) from None
        return cls(project, key, kind, tuple(values))

    @property
    def label(self) -> str:
        return _(self.kind.label)

    def text(self, value: Any) -> str:
        return setting_text(self.kind, value, ControlState())

    def caption(self, value: Any) -> str:
        """Such as “K = 7”."""
        return f"{self.label} = {self.text(value)}"


def _slider(kind: Kind, state: ControlState) -> Slider | None:
    if not isinstance(kind, Number):
        return None
    if not (ends := state.span if isinstance(kind, Playhead) else kind.slider):
        return None
    limits = state.span or ends
    low, high = max(ends[0], limits[0]), min(ends[1], limits[1])
    return Slider(kind, low, high) if low < high else None


def _values(kind: Kind, state: ControlState, text: str) -> Sequence[Any]:
    if not text.strip() and (slider := _slider(kind, state)):
        text = slider.usual_values()
    if isinstance(kind, Number):
        values = listed_numbers(kind, _R_RANGE.sub(r"\1..\2", text), _check_count)
        _check_span(kind, values, state)
    else:
        values = [kind.parse(item) for item in Texts("").parse(text) if item]
    _check_count(len(values))
    if len(set(values)) < 2:
        raise InputError(_("Give two or more values, such as 1,5,25 or 1..30 or 0..1:0.1."))
    return values


def _check_count(frames: int) -> None:
    if frames > MOST_FRAMES:
        message = _(
            "That is {frames:,} frames, and an animation has at most {most}. "
            "Give a step, as in 1..1000:20."
        )
        raise InputError(message.format(frames=frames, most=MOST_FRAMES))


def _check_span(kind: Number, values: Sequence[float | None], state: ControlState) -> None:
    """A study takes the nearest value that it can, so the caption of any other would be false."""
    low, high = state.span or (kind.low, kind.high)
    for value in values:
        if value is not None and not low <= value <= high:
            raise Number(kind.label, low, high, whole=kind.whole).refuse(kind.text(value))
