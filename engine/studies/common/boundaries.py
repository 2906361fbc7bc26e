"""The lines between classes, traced from values on a grid."""

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.runtime.cache import cached


def between_scores(grid: Grid, scores: Floats) -> Floats:
    """Where the class with the highest score changes, as x and y rows broken by NaN.

    `scores` is shaped (classes, grid rows, grid columns).
    """
    from contourpy import contour_generator

    lines = [np.empty((0, 2))]
    for label in range(len(scores) - 1):
        best_later = scores[label + 1 :].max(axis=0)
        margin = np.subtract(scores[label], best_later, dtype=float)
        if label:
            # Borders with earlier classes are drawn already.
            earlier = scores[:label].max(axis=0) > np.maximum(scores[label], best_later)
            margin = np.ma.masked_array(margin, earlier)
        tracer = contour_generator(
            *_mesh(grid), margin, line_type="ChunkCombinedNan", corner_mask=bool(label)
        )
        points = tracer.lines(0)[0][0]
        if points is not None:
            lines += [np.asarray(points), np.full((1, 2), np.nan)]
    return np.concatenate(lines).T


@cached
def _mesh(grid: Grid) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(grid.x, grid.y)
    return x, y


def between_labels(grid: Grid, predicted: Ints, classes: int) -> Floats:
    """As `between_scores`, from each node's class. Steps are smoothed by under half a cell."""
    present = np.arange(classes) if classes < 4 else np.flatnonzero(np.bincount(predicted.ravel()))
    line = between_scores(grid, predicted == present.astype(np.uint8)[:, None, None])
    for _pass in range(2):
        smoothed = (line[:, :-2] + 2 * line[:, 1:-1] + line[:, 2:]) / 4
        np.copyto(line[:, 1:-1], smoothed, where=~np.isnan(smoothed))
    return line
