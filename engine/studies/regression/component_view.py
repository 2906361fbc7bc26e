"""The Path view of a regression on components: the variance that they explain, and their parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.models.reduction.fitted import ComponentFit
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points
from learnscope.engine.results.result import Axis, Column, Plot, Table, Value
from learnscope.engine.studies.common.path_plots import focus_rule, path_axis, picks_step
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.coefficients import coefficient_path

_LEAST_DRAWN = 40
_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class ComponentView:
    """Describes an analysis whose model has `Capability.COMPONENTS`."""

    analysis: Analysis

    def values(self) -> list[Value]:
        about = _("The share of the standardised columns’ variance that the components explain.")
        share = self._fit.path.predictors_explained()[self._count]
        return [Value("predictors_explained", _("X variance explained"), share, help=about)]

    def variance(self) -> Plot:
        path, steps = self._fit.path, self._steps
        curves = [
            ("predictors", _("Predictors"), path.predictors_explained(), ColourRole.DATA),
            ("response", self.analysis.problem.response, path.response_explained(), ColourRole.FIT),
        ]
        marks: list[Mark] = [focus_rule(self._count)]
        for key, label, shares, colour in curves:
            percent = 100 * shares[: len(steps)]
            marks.append(Line(key, steps, percent, colour=colour, label=label))
            marks.append(Points(f"{key} steps", steps, percent, size=5, colour=colour))
        return Plot(
            "variance",
            _("Variance explained, on the training rows"),
            path_axis(self.analysis.model, 0, steps[-1]),
            Axis(_("Explained (%)"), -3, 103),
            marks,
            grab=picks_step(self.analysis.model.path, steps[-1]),
        )

    def coefficients(self) -> Plot:
        title = _("Coefficients as components are added")
        steps, current = self._steps, focus_rule(self._count)
        return coefficient_path(self.analysis, steps, steps[-1], title, lambda _y: [current])

    def table(self) -> Table:
        """As R's `summary` of the fit, with a row for each number of components."""
        path = self._fit.path
        response = _("{name} (%)").format(name=self.analysis.problem.response)
        columns = [
            Column("components", _("Components"), np.arange(self._fit.last_step + 1)),
            Column("predictors", _("Predictors (%)"), 100 * path.predictors_explained(), digits=4),
            Column("response", response, 100 * path.response_explained(), digits=4),
        ]
        return Table("explained", _("Variance explained"), columns, _("Variance explained"))

    def weights(self) -> Table:
        """Each component as a sum of the standardised columns."""
        directions = self._fit.path.directions[:_MOST_LISTED]
        columns = [Column("term", _("Term"), self._fit.design.names[1:])]
        columns += [
            Column(f"component_{m}", f"Z{m}", each, decimals=3)
            for m, each in enumerate(directions, 1)
        ]
        title = _("The weights of the standardised columns in the first components")
        return Table("components", title, columns, _("Components"))

    @property
    def _fit(self) -> ComponentFit:
        assert isinstance(self.analysis.fit, ComponentFit)
        return self.analysis.fit

    @property
    def _count(self) -> int:
        return min(int(self.analysis.step), self._fit.last_step)

    @cached_property
    def _steps(self) -> Floats:
        return np.arange(min(self._fit.last_step, max(_LEAST_DRAWN, self._count)) + 1.0)
