"""What penalised fits, subsets and components add to the study: a Path view, values and notes.

The modules for subsets and components load SciPy, so they are imported when they are needed.
"""

import numpy as np

from learnscope.engine.core.formatting import format_number
from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.protocols import HasPenalty
from learnscope.engine.results.result import Layout, Note, Plot, Table, Value
from learnscope.engine.studies.regression import coefficients
from learnscope.engine.studies.regression.analysis import Analysis


def has_view(model: Model) -> bool:
    return any(map(model.has, (Capability.PENALTY, Capability.SUBSETS, Capability.COMPONENTS)))


def view(
    analysis: Analysis, level: float, estimates: list[Table]
) -> tuple[list[Plot], list[Table], Layout]:
    """The Path view. `estimates` is the table of the current step's coefficients."""
    if analysis.model.has(Capability.SUBSETS):
        from learnscope.engine.studies.regression.subset_view import SubsetView

        subsets = SubsetView(analysis)
        shown = [subsets.membership(), subsets.criteria()]
        return shown, [subsets.table(), *estimates], Layout.HALVES
    if analysis.model.has(Capability.COMPONENTS):
        from learnscope.engine.studies.regression.component_view import ComponentView

        components = ComponentView(analysis)
        shown = [components.variance(), components.coefficients()]
        return shown, [components.table(), *estimates, components.weights()], Layout.HALVES
    shown = [coefficients.penalty_path(analysis), coefficients.estimates(analysis, level)]
    return shown, estimates, Layout.TABLES_BESIDE


def in_use(analysis: Analysis, estimates: Table) -> Table:
    """The table of coefficients, without the columns that a subset leaves out."""
    if not analysis.model.has(Capability.SUBSETS):
        return estimates
    from learnscope.engine.studies.regression.subset_view import SubsetView

    return estimates.take(np.flatnonzero([True, *SubsetView(analysis).chosen]))


def values(analysis: Analysis) -> list[Value]:
    """Those of the current step."""
    if analysis.model.has(Capability.SUBSETS):
        from learnscope.engine.studies.regression.subset_view import SubsetView

        return SubsetView(analysis).values()
    if analysis.model.has(Capability.COMPONENTS):
        from learnscope.engine.studies.regression.component_view import ComponentView

        return ComponentView(analysis).values()
    return (
        [_glmnet_penalty(analysis.fit, analysis.step)]
        if isinstance(analysis.fit, HasPenalty)
        else []
    )


def notes(analysis: Analysis, view: str) -> list[Note]:
    if not analysis.model.has(Capability.SUBSETS):
        return []
    from learnscope.engine.studies.regression.subset_view import SubsetView

    return SubsetView(analysis).notes(view)


def _glmnet_penalty(fit: HasPenalty, penalty: float) -> Value:
    about = _("The λ that gives this fit in R’s glmnet.")
    if fit.glmnet_ratio not in (0, 1):
        advice = _("To use a λ from glmnet here, multiply it by {factor}.")
        about += " " + advice.format(factor=format_number(1 / fit.glmnet_ratio, 6))
    return Value("glmnet_lambda", "glmnet λ", penalty * fit.glmnet_ratio, help=about, digits=4)
