"""The part of the data that each leaf of a tree covers, with that of the chosen node picked out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Mark, Points
from learnscope.engine.results.result import Axis, Drag, Plot, Press
from learnscope.engine.studies.common.scatter import (
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.regression import curves
from learnscope.engine.studies.regression.profiles import x_axis
from learnscope.engine.studies.regression.tree_nodes import TreeNodes, outline

_MOST_REGIONS = 600


def linked_plot(nodes: TreeNodes, chosen: int, level: float) -> Plot:
    """The steps along one predictor, or the regions of the two that split the most rows."""
    tree, problem = nodes.tree, nodes.analysis.problem
    inner = tree.left >= 0
    use = np.bincount(tree.column[inner], tree.weight[inner], len(problem.predictors))
    places = np.sort(np.argsort(-use, kind="stable")[:2])
    if len(places) == 1:
        plot = curves.fit_plot(nodes.analysis, level, "none")
        shown = next(mark for mark in plot.marks if isinstance(mark, Points))
        assert shown.rows is not None
        rows: Ints = np.searchsorted(problem.train.numbers + 1, shown.rows)
        points = np.column_stack([shown.x, shown.y])
    else:
        rows = drawn_rows(*problem.train.raw[:, places].T)
        points = np.column_stack(
            [
                jittered(problem.train.raw[rows, p], bool(problem.predictors[p].levels), p)
                for p in places
            ]
        )
        plot = _regions(nodes, chosen, places, rows, points, int(np.count_nonzero(use)) <= 2)
    x = problem.rows.raw[rows]
    inside = tree.leaves(x, [tree.depth[chosen]])[0] == chosen
    rings = Points(
        "inside",
        *points[inside & bool(chosen)].T,
        size=9,
        shape="ring",
        colour=ColourRole.ACCENT,
        label=_("In the chosen box"),
        screen_only=True,
    )

    def grab(press: Press) -> Drag | None:
        row = press.nearest(points)
        return None if row is None else lambda to: {"node": int(tree.leaves(x[[row]])[0, 0])}

    return replace(plot, key="regions", marks=[*plot.marks, rings], grab=grab)


def _regions(
    nodes: TreeNodes, chosen: int, places: Ints, rows: Ints, points: Floats, is_exact: bool
) -> Plot:
    problem, axes = nodes.analysis.problem, [x_axis(nodes.analysis, int(p)) for p in places]
    leaves, marks = np.flatnonzero(nodes.tree.left < 0), list[Mark]()
    captions = [sample_caption(len(rows), len(problem.train))]
    if not is_exact:
        captions.append(_("The tree splits on other predictors too."))
    elif len(leaves) > _MOST_REGIONS:
        captions.append(_("Regions are shaded for up to {most} leaves.").format(most=_MOST_REGIONS))
    else:
        parts = [_rectangles(nodes, leaf, places, axes) for leaf in leaves.tolist()]
        marks = nodes.shading(leaves.repeat([part.shape[1] for part in parts]), np.hstack(parts))
    marks.append(outline(_rectangles(nodes, chosen, places, axes)))
    numbers, size = problem.train.numbers[rows] + 1, point_size(len(rows)) - 2
    if problem.classes:
        marks += class_points(points, problem.rows.y[rows], problem.classes, size, numbers)
    else:
        marks.append(Points("rows", *points.T, size=size, colour=ColourRole.DATA, rows=numbers))
    caption = curves.sentences(*captions)
    return Plot("regions", _("Where it splits"), axes[0], axes[1], marks, caption=caption)


def _rectangles(nodes: TreeNodes, node: int, places: Ints, axes: Sequence[Axis]) -> Floats:
    """The left, right, bottom and top of each part of a node's region, shaped (4, parts)."""
    path = nodes.path_to(node)[1:]
    spans = [_spans(nodes, path, *each) for each in zip(places.tolist(), axes, strict=True)]
    return np.array([[*across, *up] for across, up in product(*spans)]).reshape(-1, 4).T


def _spans(nodes: TreeNodes, path: list[int], place: int, axis: Axis) -> list[list[float]]:
    """Along one predictor: an interval of a number, or each run of neighbouring levels."""
    tree, span = nodes.tree, [axis.low, axis.high]
    steps = [step for step in path if nodes.split_by(step) == place]
    if steps and nodes.analysis.problem.predictors[place].levels:
        levels = nodes.levels_in(steps[-1])
        runs = np.split(levels, np.flatnonzero(np.diff(levels) > 1) + 1)
        return [[run[0] - 0.5, run[-1] + 0.5] for run in runs]
    for step in steps:
        parent = tree.parent[step]
        span[int(step == tree.left[parent])] = float(tree.threshold[parent])
    return [span]
