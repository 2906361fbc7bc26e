"""The plots of the KNN study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Rule
from learnscope.engine.results.result import Axis, Plot, padded
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common import boundaries
from learnscope.engine.studies.common.path_plots import (
    along_path,
    best_marks,
    fitting_sides,
    focus_rule,
    path_axis,
    picks_step,
)
from learnscope.engine.studies.common.scatter import (
    class_points,
    drawn_rows,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.knn.errors import ErrorCurves
from learnscope.engine.studies.knn.learner import DecisionMap
from learnscope.engine.studies.knn.stability import ZeroOneDecomposition
from learnscope.engine.studies.scenes.base import QueryRows, Scene
from learnscope.engine.studies.scenes.plots import class_regions, scene_plot


def predictions(scene: Scene, rows: QueryRows, predicted: Ints) -> Plot:
    """The rows in the colours of their predicted classes, with the misclassified ones ringed."""
    drawn = drawn_rows(*rows.points.T)
    points, size = rows.points[drawn], point_size(len(drawn))
    marks = class_points(points, predicted[drawn], scene.class_labels, size, rows.numbers[drawn])
    if (wrong := ~np.isnan(rows.y[drawn]) & (rows.y[drawn] != predicted[drawn])).any():
        x, y = points[wrong].T
        numbers = rows.numbers[drawn][wrong]
        marks.append(
            Points("wrong", x, y, size=2 * size, shape="ring", label=_("Wrong"), rows=numbers)
        )
    x_axis, y_axis = (
        replace(axis, low=min(axis.low, low), high=max(axis.high, high))
        for axis, values in ((scene.projection.x, points[:, 0]), (scene.projection.y, points[:, 1]))
        for low, high in [padded(values) if len(values) else (axis.low, axis.high)]
    )
    title = _("Predicted classes of {rows}").format(rows=rows.about)
    caption = sample_caption(len(drawn), len(predicted))
    return Plot("predicted", title, x_axis, y_axis, marks, caption=caption)


def decision_regions(
    scene: Scene, model: Model, decisions: DecisionMap, step: float, width: float = 1.4
) -> list[Mark]:
    """The regions and the boundary at one step. `width` is the boundary's."""
    row = decisions.steps.index(step)
    score = None if decisions.score is None else decisions.score[row]
    return class_regions(
        scene,
        decisions.grid,
        decisions.predicted[row],
        score,
        width,
        _("Fitted boundary"),
        model.score_name,
    )


def error_curves(
    model: Model, errors: ErrorCurves, step: float, tested_on: str, reciprocal: bool
) -> Plot:
    """Training and test error along the path. With `reciprocal`, against 1/K."""
    plot = _error_curves(model, errors, tested_on, reciprocal)
    return replace(plot, marks=[focus_rule(1 / step if reciprocal else step), *plot.marks])


@cached
def _error_curves(model: Model, errors: ErrorCurves, tested_on: str, reciprocal: bool) -> Plot:
    path, steps = model.path, np.array(errors.steps, dtype=float)
    x = 1 / steps if reciprocal else steps
    axis = path_axis(model, x.min(), x.max())
    if reciprocal:
        axis = Axis(f"1/{axis.label}", axis.low, axis.high, log=True)
    marks: list[Mark] = [
        Line("train", x, errors.train, colour=ColourRole.TRAIN, width=1.6, label=_("Training")),
    ]
    title, highest = _("Training error"), errors.train.max()
    if errors.test is not None and errors.best is not None:
        best = errors.steps.index(errors.best)
        marks.append(Line("test", x, errors.test, colour=ColourRole.TEST, label=_("Test")))
        if errors.bayes is not None:
            floor = Rule(
                "bayes", "y", errors.bayes, colour=ColourRole.BAYES, width=1.5, stroke="dashed"
            )
            marks.append(replace(floor, label=_("Bayes")))
        if path.is_flexibility:
            marks += best_marks(axis, x[best], errors.test[best])
        title = _("Error, tested on {points}").format(points=tested_on)
        highest = max(highest, errors.test.max())
    top = 1.15 * max(highest, 0.1)
    marks += fitting_sides(axis, top, path, reciprocal)
    y = Axis(_("Error rate"), -0.02 * top, top)
    return Plot(
        "errors",
        title,
        axis,
        y,
        along_path(marks),
        grab=picks_step(path, errors.steps[-1], reciprocal),
    )


def overlaid_boundaries(
    scene: Scene,
    model: Model,
    decomposition: ZeroOneDecomposition,
    step: float,
    bayes_marks: Sequence[Mark],
) -> Plot:
    """The boundaries fitted to several training sets, and that of the main prediction."""
    grid, row = decomposition.grid, decomposition.steps.index(step)
    lines = [boundaries.between_labels(grid, predicted[row]) for predicted in decomposition.maps]
    x, y = np.hstack(lines)
    main_x, main_y = boundaries.between_labels(grid, decomposition.main[row])
    label = _("Boundaries ({drawn} of {sets})").format(drawn=len(lines), sets=decomposition.sets)
    marks = [
        Line("boundaries", x, y, colour=ColourRole.FIT, width=1, opacity=0.4, label=label),
        Line("main", main_x, main_y, label=_("Main prediction")),
        *bayes_marks,
    ]
    title = _("{step}, fitted to many training sets").format(step=model.name_at(step))
    return scene_plot(scene, "overlay", title, marks)


def bias_and_variance(model: Model, decomposition: ZeroOneDecomposition, step: float) -> Plot:
    """The terms of the decomposition along the path."""
    steps = np.array(decomposition.steps, dtype=float)
    marks = [
        focus_rule(step),
        Line("bias", steps, decomposition.bias, colour=ColourRole.BIAS, label=_("Bias")),
        Line(
            "added",
            steps,
            decomposition.added,
            colour=ColourRole.VARIANCE,
            label=_("Variance that adds"),
        ),
        Line(
            "removed",
            steps,
            decomposition.removed,
            colour=ColourRole.VARIANCE,
            stroke="dotted",
            label=_("Variance that removes"),
        ),
        Line(
            "total",
            steps,
            decomposition.disagreement,
            colour=ColourRole.TEST,
            label=_("Disagreement with Bayes"),
        ),
    ]
    top = 1.1 * max(decomposition.disagreement.max(), decomposition.bias.max(), 0.05)
    return Plot(
        "decomposition",
        _("Bias and variance under 0–1 loss"),
        path_axis(model, steps[0], steps[-1]),
        Axis(_("Share of the population"), -0.02 * top, top),
        along_path(marks),
        grab=picks_step(model.path, decomposition.steps[-1]),
    )
