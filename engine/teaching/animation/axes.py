"""Axes that hold still from one frame to the next."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from learnscope.engine.results.result import Axis, Plot

_NUMBER = re.compile(r"[-−]?\d[\d.,]*(e[-+]?\d+)?")


def with_still_axes(plots: Sequence[Plot]) -> list[Plot]:
    """The frames of one plot, with each axis as wide as all its frames need.

    An axis of another quantity keeps a range of its own, and so does a diagram, which has no scale.
    """
    groups = defaultdict[Hashable, list[Axis]](list)

    def group(place: Hashable, axis: Axis) -> Hashable:
        quantity = _NUMBER.sub("", axis.label)
        return place, quantity, axis.flipped, axis.is_date, bool(axis.ticks)

    for plot in plots:
        for place, axis in _axes(plot).items():
            groups[group(place, axis)].append(axis)
    widest = {name: _widest(axes) for name, axes in groups.items()}

    def still(plot: Plot) -> Plot:
        axes = {
            place: replace(shared, label=axis.label)
            for place, axis in _axes(plot).items()
            if (shared := widest[group(place, axis)])
        }
        facets = [
            replace(facet, x=axes.get(("x", n), facet.x), y=axes.get(("y", n), facet.y))
            for n, facet in enumerate(plot.facets)
        ]
        return replace(plot, x=axes.get("x", plot.x), y=axes.get("y", plot.y), facets=facets)

    return list(map(still, plots))


def _axes(plot: Plot) -> dict[Hashable, Axis]:
    if not plot.has_axes:
        return {}
    axes: dict[Hashable, Axis | None] = {"x": plot.x, "y": plot.y}
    for number, facet in enumerate(plot.facets):
        axes |= {("x", number): facet.x, ("y", number): facet.y}
    return {place: axis for place, axis in axes.items() if axis}


def _widest(axes: Sequence[Axis]) -> Axis | None:
    """None where names change places between frames, as when bars are sorted anew."""
    ticks = {tick for axis in axes for tick in axis.ticks}
    is_ambiguous = any(len(set(part)) < len(ticks) for part in zip(*ticks, strict=True))
    if is_ambiguous and len({axis.ticks for axis in axes}) > 1:
        return None
    low = min(axis.low for axis in axes)
    return replace(
        axes[0],
        low=low,
        # An axis may turn logarithmic as it grows, and one scale must serve every frame.
        log=low > 0 and any(axis.log for axis in axes),
        high=max(axis.high for axis in axes),
        whole=all(axis.whole for axis in axes),
        ticks=tuple(sorted(ticks)),
    )
