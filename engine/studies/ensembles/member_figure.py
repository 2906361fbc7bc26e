"""The main plot: one member with its training rows, beside the ensemble so far."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.models.ensembles.base import MemberInput
from learnscope.engine.models.ensembles.fitted import FittedEnsemble, Member, predicted_values
from learnscope.engine.models.predictions import Output
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Rule
from learnscope.engine.results.result import Axis, Facet, Grab, Plot
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common.scatter import point_size
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment
from learnscope.engine.studies.ensembles.staged import StagedPredictions
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.plots import class_regions, plotted_rows, scene_plot
from learnscope.engine.studies.scenes.probe import probe_cross

_MOST_RINGS = 150


@dataclass(frozen=True, eq=False)
class MemberFigure:
    """The figure of the member at `place`, counted from 0."""

    experiment: EnsembleExperiment
    scene: Scene
    staged: StagedPredictions
    place: int
    ensemble: FittedEnsemble
    assignment: MemberInput

    @property
    def member(self) -> Member:
        return self.ensemble.members[self.place]

    def plot(self, probe: Floats, grab: Grab) -> Plot:
        """The two facets, with the probe at this point of the plot."""
        scene, number = self.scene, self.place + 1
        truth, member_fit = scene.truth_marks(120), self._fit_marks(self.staged.of_member)
        if self.assignment.residuals is not None and not scene.classes:
            # The member fits residuals, which lie around 0 and not around the response.
            reach = (scene.projection.y.high - scene.projection.y.low) / 2
            member_y: Axis | None = Axis(_("Residual"), -reach, reach)
            member_marks = [Rule("zero", "y", 0, colour=ColourRole.NOISE), *member_fit]
        else:
            member_y, member_marks = None, [*member_fit, *truth]
        ensemble_marks = [
            *self._fit_marks(self.staged.of_ensemble),
            *truth,
            *_plain_points(self.experiment, scene),
        ]
        first = self.member.name or _("Member {number}").format(number=number)
        second = (
            _("All {count} so far").format(count=number) if number > 1 else _("The ensemble so far")
        )
        title = f"{scene.projection.title}, {_(self.experiment.model.title)}"
        facets = [
            Facet(first, [*member_marks, *self._member_points()], y=member_y),
            Facet(second, ensemble_marks),
        ]
        plot = scene_plot(scene, "members", title, [self._probe_mark(probe)], facets, grab)
        caption = " ".join(filter(None, [self._caption(), plot.caption]))
        return replace(plot, equal_scales=False, caption=caption)

    def _probe_mark(self, probe: Floats) -> Mark:
        if self.scene.classes:
            return probe_cross(probe, 14)
        return Rule("probe", "x", probe[0], colour=ColourRole.ACCENT, width=1.5, label=_("Probe"))

    def _fit_marks(self, predictions: Output) -> list[Mark]:
        grid, predicted, classes = self.staged.grid, predictions[self.place], self.scene.classes
        if not classes:
            return [Line("fit", grid.x, predicted[0], colour=ColourRole.FIT, label=_("Fit"))]
        return class_regions(self.scene, grid, predicted)

    def _member_points(self) -> list[Mark]:
        """The training rows, sized by their bootstrap draws, their weights or their residuals."""
        scene, assignment, rows = self.scene, self.assignment, plotted_rows(self.scene)
        dots, rings = _dots(scene), list[Mark]()
        kept = np.ones(len(rows), dtype=bool)
        if assignment.draws is not None:
            kept, draws = assignment.draws > 0, 1.0 * assignment.draws
            dots = replace(dots, scales=draws, weights=draws)
            left_out = _subset(dots, _thinned(np.flatnonzero(~kept)))
            label = _("Left out") if (~kept).sum() <= _MOST_RINGS else _("Some of those left out")
            rings = [
                replace(left_out, key="left out", size=5, shape="ring", label=label, scales=None)
            ]
        elif assignment.weights is not None:
            training, scales = self.experiment.rows, scene.rows * assignment.weights
            dots = replace(dots, scales=scales, weights=assignment.weights)
            x = self.ensemble.inputs_of(training, rows)
            predicted = predicted_values(self.member.function(x))
            wrong = _thinned(mistakes := np.flatnonzero(predicted != training.y[rows]))
            label = _("Misclassified") if len(wrong) == len(mistakes) else _("Some misclassified")
            ring = replace(
                dots, key="wrong", size=9, shape="ring", colour=ColourRole.TRUTH, opacity=0.7
            )
            rings = [
                _subset(replace(ring, label=label, scales=np.maximum(scales, 0.3) + 0.3), wrong)
            ]
        elif assignment.residuals is not None and scene.classes:
            dots = replace(dots, scales=3 * assignment.residuals)
        elif assignment.residuals is not None:
            dots = replace(dots, y=assignment.residuals)
        return [*_by_class(self.experiment, scene, dots, kept), *rings]

    def _caption(self) -> str:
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


def _thinned(ringed: Ints) -> Ints:
    """Evenly spaced ones, where the rings of all would hide the points."""
    return ringed[:: -(-len(ringed) // _MOST_RINGS) or 1]


@cached
def _plain_points(experiment: EnsembleExperiment, scene: Scene) -> list[Mark]:
    return _by_class(experiment, scene, _dots(scene), np.ones(len(plotted_rows(scene)), dtype=bool))


def _dots(scene: Scene) -> Points:
    """All the training rows that are drawn, as one mark."""
    rows, projection = plotted_rows(scene), scene.projection
    numbers = None if projection.numbers is None else projection.numbers[rows]
    size = 0.8 * point_size(len(rows))
    return Points(
        "rows", *projection.points[rows].T, size=size, colour=ColourRole.DATA, rows=numbers
    )


def _subset(dots: Points, chosen: Bools | Ints) -> Points:
    arrays: dict[str, Any] = {
        name: each[chosen] for name, each in vars(dots).items() if isinstance(each, np.ndarray)
    }
    return replace(dots, **arrays)


def _by_class(
    experiment: EnsembleExperiment, scene: Scene, dots: Points, kept: Bools
) -> list[Mark]:
    if not scene.classes:
        return [_subset(dots, kept)]
    labels = experiment.rows.y[plotted_rows(scene)]
    return [
        replace(_subset(dots, kept & (labels == k)), key=f"rows {k}", colour=k, label=name)
        for k, name in enumerate(scene.class_labels)
    ]
