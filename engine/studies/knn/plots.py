"""The plots of the KNN study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine import boundaries
from engine.cache import cached
from engine.i18n import _
from engine.marks import Ink, Line, Mark, Points, Regions, Rule
from engine.models.base import Path
from engine.results import Axis, Facet, Grab, Plot
from engine.studies.knn.errors import TEST_POINTS, Errors
from engine.studies.knn.scene import Scene, VoteMap, bayes_boundary
from engine.studies.knn.stability import Stability
from engine.studies.paths import (
    best_marks,
    fitting_sides,
    focus_rule,
    path_axis,
    picks_step,
    step_name,
)


def canvas(
    scene: Scene,
    key: str,
    title: str,
    marks: Sequence[Mark],
    facets: Sequence[Facet] = (),
    grab: Grab | None = None,
) -> Plot:
    frame = scene.frame
    if scene.irrelevant:
        held = _("{title}, with {count} irrelevant attributes held at 0")
        title = held.format(title=title, count=scene.irrelevant)
    x, y = Axis("x₁", frame.left, frame.right), Axis("x₂", frame.bottom, frame.top)
    return Plot(key, title, x, y, marks, facets=facets, equal_scales=True, grab=grab)


@cached
def training_points(scene: Scene, size: float = 7) -> list[Mark]:
    sample = scene.sample
    return [
        Points(
            f"class {label}",
            sample.x[sample.labels == label, 0],
            sample.x[sample.labels == label, 1],
            size=size if scene.rows <= 1_000 else size * 0.6,
            colour=label,
            label=_("Class {name}").format(name=name),
        )
        for label, name in enumerate(sample.classes)
    ]


@cached
def bayes(scene: Scene, nodes: int) -> list[Mark]:
    if scene.sample.population is None:
        return []
    x, y = bayes_boundary(scene.sample.population, scene.frame, nodes)
    return [Line("bayes", x, y, colour=Ink.BAYES, stroke="dashed", label=_("Bayes boundary"))]


def decisions(scene: Scene, votes: VoteMap, step: int, width: float = 1.4) -> list[Mark]:
    grid, row = votes.grid, votes.steps.index(step)
    share = None if votes.share is None else votes.share[row]
    x, y = boundaries.between_labels(grid, votes.winner[row], scene.classes)
    return [
        Regions("regions", grid.x, grid.y, votes.winner[row], scene.sample.classes, share),
        Line("boundary", x, y, width=width, label=_("Fitted boundary")),
    ]


def error_curves(path: Path, errors: Errors, step: int, test_points: str, reciprocal: bool) -> Plot:
    plot = _error_curves(path, errors, test_points, reciprocal)
    return replace(plot, marks=[focus_rule(1 / step if reciprocal else step), *plot.marks])


@cached
def _error_curves(path: Path, errors: Errors, test_points: str, reciprocal: bool) -> Plot:
    steps = np.array(errors.steps, dtype=float)
    x = 1 / steps if reciprocal else steps
    axis = path_axis(path, x.min(), x.max())
    if reciprocal:
        axis = Axis(f"1/{axis.label}", axis.low, axis.high, log=True)
    marks: list[Mark] = [
        Line("train", x, errors.train, colour=Ink.TRAIN, width=1.6, label=_("Training")),
    ]
    title, highest = _("Training error"), errors.train.max()
    if errors.test is not None and errors.test_set and errors.best is not None:
        best = errors.steps.index(errors.best)
        floor = errors.test_set.bayes_error or 0.0
        marks += [
            Line("test", x, errors.test, colour=Ink.TEST, label=_("Test")),
            Rule(
                "bayes", "y", floor, colour=Ink.BAYES, width=1.5, stroke="dashed", label=_("Bayes")
            ),
            *best_marks(x[best], errors.test[best]),
        ]
        title = _("Error, tested on {points}").format(points=_(TEST_POINTS[test_points]).lower())
        highest = max(highest, errors.test.max())
    top = 1.15 * max(highest, 0.1)
    marks += fitting_sides(axis, top, path.larger_is_flexible != reciprocal)
    y = Axis(_("Error rate"), -0.02 * top, top)
    return Plot(
        "errors", title, axis, y, marks, grab=picks_step(path, errors.steps[-1], reciprocal)
    )


def overlay(scene: Scene, study: Stability, step: int, bayes_marks: Sequence[Mark]) -> Plot:
    grid, row = study.grid, study.steps.index(step)
    lines = [boundaries.between_labels(grid, winner[row], scene.classes) for winner in study.maps]
    x, y = np.hstack(lines)
    main_x, main_y = boundaries.between_labels(grid, study.main[row], scene.classes)
    label = _("Boundaries ({drawn} of {sets})").format(drawn=len(lines), sets=study.sets)
    marks = [
        Line("boundaries", x, y, colour=Ink.FIT, width=1, opacity=0.4, label=label),
        Line("main", main_x, main_y, label=_("Main prediction")),
        *bayes_marks,
    ]
    title = _("{step}, fitted to many training sets").format(step=step_name(scene.model.path, step))
    return canvas(scene, "overlay", title, marks)


def decomposition(path: Path, study: Stability, step: int) -> Plot:
    steps = np.array(study.steps, dtype=float)
    marks = [
        focus_rule(step),
        Line("bias", steps, study.bias, colour=Ink.BIAS, label=_("Bias")),
        Line("added", steps, study.added, colour=Ink.VARIANCE, label=_("Variance that adds")),
        Line(
            "removed",
            steps,
            study.removed,
            colour=Ink.VARIANCE,
            stroke="dotted",
            label=_("Variance that removes"),
        ),
        Line(
            "total", steps, study.disagreement, colour=Ink.TEST, label=_("Disagreement with Bayes")
        ),
    ]
    top = 1.1 * max(study.disagreement.max(), study.bias.max(), 0.05)
    return Plot(
        "decomposition",
        _("Bias and variance under 0–1 loss"),
        path_axis(path, steps[0], steps[-1]),
        Axis(_("Share of the population"), -0.02 * top, top),
        marks,
        grab=picks_step(path, study.steps[-1]),
    )
