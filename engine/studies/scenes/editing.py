"""What the pointer does on the canvas: move the probe, and add, move or erase points."""

import numpy as np

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.simulated.plane import COORDINATE, Plane, Point, Sample
from learnscope.engine.results.result import Drag, Press
from learnscope.engine.settings.base import Changes

TOOLS = {
    "probe": N_("Probe"),
    "add-0": N_("Add 0"),
    "add-1": N_("Add 1"),
    "add-2": N_("Add 2"),
    "move": N_("Move"),
    "erase": N_("Erase"),
}


def tools_for(classes: int) -> dict[str, str]:
    """The ids and titles of the tools for this many classes."""
    return {tool: title for tool, title in TOOLS.items() if tool != "add-2" or classes > 2}


def grab(data: Plane, sample: Sample, tool: str, press: Press) -> Drag | None:
    """The drag that a press with this tool begins, if any."""
    if tool == "probe":
        return lambda to: {"query": _place(to)}
    if tool == "erase":
        return _eraser(data, sample)
    if tool == "move":
        row = press.nearest(sample.x)
        return None if row is None else _mover(data, sample, row)
    label = int(tool.removeprefix("add-"))
    return lambda to: {"data.added": (*data.added, (*_place(to), label))}


def _place(press: Press) -> Point:
    return tuple(np.clip((press.x, press.y), COORDINATE.low, COORDINATE.high).round(3).tolist())


def _without(data: Plane, sample: Sample, rows: set[int]) -> tuple[list[Point], list[Point]]:
    """The added and erased points once these rows of the sample are gone."""
    drawn = sample.drawn
    ids = {int(sample.ids[row]) for row in rows}
    added = [point for id_, point in enumerate(data.added, len(drawn)) if id_ not in ids]
    erased = [tuple(drawn[id_].tolist()) for id_ in sorted(ids) if id_ < len(drawn)]
    return added, [*data.erased, *erased]


def _eraser(data: Plane, sample: Sample) -> Drag:
    touched: set[int] = set()

    def drag(to: Press) -> Changes:
        row = to.nearest(sample.x)
        touched.update([] if row is None else [row])
        added, erased = _without(data, sample, touched)
        return {"data.added": added, "data.erased": erased}

    return drag


def _mover(data: Plane, sample: Sample, row: int) -> Drag:
    added, erased = _without(data, sample, {row})
    label = int(sample.labels[row])
    return lambda to: {"data.added": [*added, (*_place(to), label)], "data.erased": erased}
