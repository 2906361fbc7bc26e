"""One member, with what it was asked to learn, beside the ensemble so far."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.models.ensembles.base import Assignment
from learnscope.engine.models.ensembles.committee import Member, Output, own_prediction
from learnscope.engine.results.marks import Ink, Line, Mark, Points, Rule
from learnscope.engine.results.result import Axis, Facet, Grab, Plot
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.scatter import point_size
from learnscope.engine.studies.ensembles.growth import Trial
from learnscope.engine.studies.ensembles.staged import StagedPredictions
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.canvas import canvas, class_regions, drawn

_MOST_RINGS = 150


@dataclass(frozen=True, eq=False)
class Step:
    """The member at `place`, counted from 0."""

    trial: Trial
    scene: Scene
    film: StagedPredictions
    place: int
    member: Member
    assignment: Assignment

    def plot(self, probe: Floats, grab: Grab) -> Plot:
        scene, number, at = self.scene, self.place + 1, probe[:, None]
        mark: Mark = Rule("probe", "x", probe[0], colour=Ink.ACCENT, width=1.5, label=_("Probe"))
        if scene.classes:
            mark = Points(
                "probe", at[0], at[1], size=14, shape="cross", colour=Ink.ACCENT, label=_("Probe")
            )
        truth = scene.truth(120)
        own = [*self._fitted(self.film.own), *truth, *self._taught()]
        together = [*self._fitted(self.film.so_far), *truth, *_plain_points(self.trial, scene)]
        y = scene.picture.y
        if self.assignment.residuals is not None and not scene.classes:
            # The member fits what is left over, which lies around 0 and not around the response.
            own = [
                Rule("zero", "y", 0, colour=Ink.NOISE),
                *self._fitted(self.film.own),
                *self._taught(),
            ]
            reach = (y.high - y.low) / 2
            own_y: Axis | None = Axis(_("Residual"), -reach, reach)
        else:
            own_y = None
        first = self.member.name or _("Member {number}").format(number=number)
        second = (
            _("All {count} so far").format(count=number) if number > 1 else _("The ensemble so far")
        )
        title = f"{scene.picture.title}, {_(self.trial.model.title)}"
        plot = canvas(
            scene,
            "members",
            title,
            [mark],
            [Facet(first, own, y=own_y), Facet(second, together)],
            grab,
        )
        caption = " ".join(filter(None, [self._explained(), plot.caption]))
        return replace(plot, equal_scales=False, caption=caption)

    def _fitted(self, frames: Output) -> list[Mark]:
        grid, frame, classes = self.film.grid, frames[self.place], self.scene.classes
        if not classes:
            return [Line("fit", grid.x, frame[0], colour=Ink.FIT, label=_("Fit"))]
        return class_regions(self.scene, grid, frame)

    def _taught(self) -> list[Mark]:
        scene, assignment, rows = self.scene, self.assignment, drawn(self.scene)
        dots, rings = _dots(scene), list[Mark]()
        kept = np.ones(len(rows), dtype=bool)
        if assignment.draws is not None:
            kept, draws = assignment.draws > 0, 1.0 * assignment.draws
            dots = replace(dots, scales=draws, weights=draws)
            left_out = _some(dots, _uncrowded(np.flatnonzero(~kept)))
            label = _("Left out") if (~kept).sum() <= _MOST_RINGS else _("Some of those left out")
            rings = [
                replace(left_out, key="left out", size=5, shape="ring", label=label, scales=None)
            ]
        elif assignment.weights is not None:
            training, scales = self.trial.rows, scene.rows * assignment.weights
            dots = replace(dots, scales=scales, weights=assignment.weights)
            predicted = own_prediction(self.member.voter(training.x[rows]))
            wrong = _uncrowded(mistakes := np.flatnonzero(predicted != training.y[rows]))
            label = _("Its mistakes") if len(wrong) == len(mistakes) else _("Some of its mistakes")
            ring = replace(dots, key="wrong", size=9, shape="ring", colour=Ink.TRUTH, opacity=0.7)
            rings = [_some(replace(ring, label=label, scales=np.maximum(scales, 0.3) + 0.3), wrong)]
        elif assignment.residuals is not None and scene.classes:
            dots = replace(dots, scales=3 * assignment.residuals)
        elif assignment.residuals is not None:
            dots = replace(dots, y=assignment.residuals)
        return [*_by_class(self.trial, scene, dots, kept), *rings]

    def _explained(self) -> str:
        assignment = self.assignment
        if assignment.draws is not None:
            text = _("Larger points were drawn more often; {share:.0%} were left out.")
            return text.format(share=np.mean(assignment.draws == 0))
        if assignment.weights is not None:
            return _("Larger points had more weight for this member.")
        if assignment.residuals is not None:
            return (
                _("The member favours the class shaded. Larger points had larger residuals.")
                if self.scene.classes
                else _("The member is fitted to the residuals.")
            )
        return ""


def _uncrowded(ringed: Ints) -> Ints:
    """Evenly spaced ones, where the rings of all would hide the points."""
    return ringed[:: -(-len(ringed) // _MOST_RINGS) or 1]


@cached
def _plain_points(trial: Trial, scene: Scene) -> list[Mark]:
    return _by_class(trial, scene, _dots(scene), np.ones(len(drawn(scene)), dtype=bool))


def _dots(scene: Scene) -> Points:
    """All the training rows that are drawn, as one mark."""
    rows, picture = drawn(scene), scene.picture
    numbers = None if picture.numbers is None else picture.numbers[rows]
    size = 0.8 * point_size(len(rows))
    return Points("rows", *picture.points[rows].T, size=size, colour=Ink.DATA, rows=numbers)


def _some(dots: Points, chosen: Bools | Ints) -> Points:
    arrays: dict[str, Any] = {
        name: each[chosen] for name, each in vars(dots).items() if isinstance(each, np.ndarray)
    }
    return replace(dots, **arrays)


def _by_class(trial: Trial, scene: Scene, dots: Points, kept: Bools) -> list[Mark]:
    if not scene.classes:
        return [_some(dots, kept)]
    labels = trial.rows.y[drawn(scene)]
    return [
        replace(_some(dots, kept & (labels == k)), key=f"rows {k}", colour=k, label=name)
        for k, name in enumerate(scene.class_labels)
    ]
