"""One member, with what it was asked to learn, beside the ensemble so far."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats
from engine.cache import cached
from engine.i18n import _
from engine.marks import Ink, Line, Mark, Points, Rule
from engine.models.ensembles.base import Assignment
from engine.models.ensembles.committee import Member, Output, own_prediction
from engine.results import Axis, Facet, Grab, Plot
from engine.studies.ensembles.film import Film
from engine.studies.ensembles.growth import Trial
from engine.studies.scatter import point_size
from engine.studies.scenes.base import Scene
from engine.studies.scenes.canvas import canvas, class_regions, drawn

_MOST_RINGS = 150


@dataclass(frozen=True, eq=False)
class Step:
    """The member at `place`, counted from 0."""

    trial: Trial
    scene: Scene
    film: Film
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
            own_y: Axis | None = Axis("", -reach, reach)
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
        points, scales, extras = scene.picture.points[rows], None, list[Mark]()
        kept = np.ones(len(rows), dtype=bool)
        if assignment.draws is not None:
            scales, kept = 1.0 * assignment.draws, assignment.draws > 0
            label = _("Left out") if (~kept).sum() <= _MOST_RINGS else _("Some of those left out")
            x, y = _uncrowded(points[~kept]).T
            extras = [Points("left out", x, y, size=5, shape="ring", colour=Ink.DATA, label=label)]
        elif assignment.weights is not None:
            training, scales = self.trial.rows, assignment.weights
            predicted = own_prediction(self.member.voter(training.x[rows]))
            wrong = _uncrowded(mistakes := np.flatnonzero(predicted != training.y[rows]))
            label = _("Its mistakes") if len(wrong) == len(mistakes) else _("Some of its mistakes")
            ring = Points("wrong", *points[wrong].T, size=9, shape="ring", opacity=0.7, label=label)
            extras = [replace(ring, scales=np.maximum(scales[wrong], 0.3) + 0.3)]
        elif assignment.residuals is not None and scene.classes:
            scales = 3 * assignment.residuals
        elif assignment.residuals is not None:
            points = np.column_stack([points[:, 0], assignment.residuals])
        return [*_points(self.trial, scene, points, kept, scales), *extras]

    def _explained(self) -> str:
        assignment = self.assignment
        if assignment.draws is not None:
            text = _("Larger points were drawn more often; {share:.0%} were left out.")
            return text.format(share=np.mean(assignment.draws == 0))
        if assignment.weights is not None:
            return _("Larger points had more weight for this member.")
        if assignment.residuals is not None:
            return (
                _("Larger points had larger residuals.")
                if self.scene.classes
                else _("The member is fitted to the residuals.")
            )
        return ""


def _uncrowded(ringed: NDArray[Any]) -> NDArray[Any]:
    """Evenly spaced ones, where the rings of all would hide the points."""
    return ringed[:: -(-len(ringed) // _MOST_RINGS) or 1]


@cached
def _plain_points(trial: Trial, scene: Scene) -> list[Mark]:
    rows = drawn(scene)
    return _points(trial, scene, scene.picture.points[rows], np.ones(len(rows), dtype=bool), None)


def _points(
    trial: Trial, scene: Scene, points: Floats, kept: Bools, scales: Floats | None
) -> list[Mark]:
    rows, picture = drawn(scene), scene.picture
    labels, size = trial.rows.y[rows], 0.8 * point_size(len(rows))
    groups: list[tuple[Ink | int, str, Bools]] = [(Ink.DATA, "", kept)]
    if scene.classes:
        groups = [(k, name, kept & (labels == k)) for k, name in enumerate(scene.class_labels)]
    return [
        Points(
            f"rows {colour}",
            *points[chosen].T,
            size=size,
            colour=colour,
            label=name,
            rows=None if picture.numbers is None else picture.numbers[rows[chosen]],
            scales=None if scales is None else scales[chosen],
        )
        for colour, name, chosen in groups
    ]
