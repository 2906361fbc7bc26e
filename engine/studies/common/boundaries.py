"""The lines between classes, traced from values on a grid."""

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.runtime.cache import cached


def between_scores(grid: Grid, scores: Floats) -> Floats:
    """Where the class with the highest score changes, as x and y rows broken by NaN.

    `scores` is shaped (classes, grid rows, grid columns).
    """
    lines: list[Floats] = [np.empty((0, 2))]
    x, y = _mesh(grid)
    earlier, later = np.maximum.accumulate(scores[:-2]), np.maximum.accumulate(scores[:0:-1])[::-1]
    for label, best_later in enumerate(later):
        margin = np.subtract(scores[label], best_later, dtype=float)
        is_earlier = earlier[label - 1] > np.maximum(scores[label], best_later) if label else None
        lines += _borders(x, y, margin, is_earlier)
    return np.concatenate(lines).T


def between_labels(grid: Grid, predicted: Ints) -> Floats:
    """As `between_scores`, from each node's class. Steps are smoothed by under half a cell."""
    lines: list[Floats] = [np.empty((0, 2))]
    x, y = _mesh(grid)
    first = int(predicted.min())
    for label in range(first, int(predicted.max())):
        if not (inside := predicted == label).any():
            continue
        # With many classes each covers little, so only the box around it is traced.
        box = _span(inside.any(axis=1)), _span(inside.any(axis=0))
        is_earlier = predicted[box] < label if label > first else None
        lines += _borders(x[box], y[box], 2.0 * inside[box] - 1, is_earlier)
    line = np.concatenate(lines).T
    for _pass in range(2):
        smoothed = (line[:, :-2] + 2 * line[:, 1:-1] + line[:, 2:]) / 4
        np.copyto(line[:, 1:-1], smoothed, where=~np.isnan(smoothed))
    return line


def _span(is_used: Bools) -> slice:
    """From one before the first place that is used, to one after the last."""
    used = np.flatnonzero(is_used)
    return slice(max(used[0] - 1, 0), used[-1] + 2)


def _borders(x: Floats, y: Floats, margin: Floats, is_earlier: Bools | None) -> list[Floats]:
    """Where a class's margin over later ones is 0. Borders with earlier ones are drawn already."""
    from contourpy import contour_generator

    has_mask = is_earlier is not None
    margin = margin if is_earlier is None else np.ma.masked_array(margin, is_earlier)
    tracer = contour_generator(x, y, margin, line_type="ChunkCombinedNan", corner_mask=has_mask)
    points = tracer.lines(0)[0][0]
    return [] if points is None else [np.asarray(points), np.full((1, 2), np.nan)]


@cached
def _mesh(grid: Grid) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(grid.x, grid.y)
    return x, y
