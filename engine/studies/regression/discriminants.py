"""What LDA and QDA have learnt: priors, class means and discriminants."""

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.models.discriminant import (
    DiscriminantFit,
    LinearDiscriminant,
    QuadraticDiscriminant,
)
from learnscope.engine.models.discriminant_functions import (
    FisherAxes,
    Polynomials,
    fisher_axes,
    linear_functions,
    quadratic_functions,
)
from learnscope.engine.models.formula_fit import inner, inner_x
from learnscope.engine.results.result import Column, Plot, Table
from learnscope.engine.studies.common.scatter import (
    axis_for,
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.regression.analysis import Analysis

# QDA has a coefficient for every pair of columns.
_MOST_QUADRATIC_COLUMNS = 100


def described(analysis: Analysis) -> tuple[list[Plot], list[Table]]:
    """LDA's plot and both models' tables, or nothing for another kind of fit."""
    fit = inner(analysis.fit)
    if not isinstance(fit, DiscriminantFit):
        return [], []
    classes, functions = [analysis.problem.classes[k] for k in fit.labels], fit.discriminants
    plots, tables = [], [_means(fit, classes)]
    if isinstance(functions, LinearDiscriminant):
        if len((axes := fisher_axes(fit, functions)).shares):
            plots.append(_scores(analysis, axes))
            tables.append(_axes(axes))
        tables.append(_functions(linear_functions(fit, functions), classes))
    elif (
        isinstance(functions, QuadraticDiscriminant)
        and len(functions.used) <= _MOST_QUADRATIC_COLUMNS
    ):
        tables.append(_functions(quadratic_functions(fit, functions), classes))
    return plots, tables


def _means(fit: DiscriminantFit, classes: list[str]) -> Table:
    names = fit.design.design.names[1:]
    columns = [
        Column("class", _("Class"), classes),
        Column("rows", _("Rows"), fit.counts),
        Column("prior", _("Prior"), fit.priors, digits=5),
        *(
            Column(f"mean_{name}", name, means, digits=5)
            for name, means in zip(names, fit.means.T, strict=True)
        ),
    ]
    return Table("means", _("Priors and class means"), columns, _("Means"))


def _axes(axes: FisherAxes) -> Table:
    about = _("It has variance 1 within the classes, and this share of that between them.")
    columns = [Column("term", _("Term"), axes.design.design.names[1:])]
    columns += [
        Column(f"ld{k + 1}", _axis_name(axes, k), coefficients, digits=5, help=about)
        for k, coefficients in enumerate(axes.coefficients.T)
    ]
    title = _("Coefficients of the linear discriminants")
    return Table("discriminants", title, columns, _("Discriminants"))


def _axis_name(axes: FisherAxes, axis: int) -> str:
    return f"LD{axis + 1} ({100 * axes.shares[axis]:.2f} %)"


def _functions(functions: Polynomials, classes: list[str]) -> Table:
    columns = [Column("term", _("Term"), functions.names)]
    columns += [
        Column(f"delta_{name}", f"δ({name})", values, digits=5)
        for name, values in zip(classes, functions.values, strict=True)
    ]
    title = _("Discriminant functions: the largest δ gives the class")
    return Table("functions", title, columns, _("Functions"))


def _scores(analysis: Analysis, axes: FisherAxes) -> Plot:
    """The training rows on the first two discriminants, or on the only one by class."""
    problem, labels = analysis.problem, analysis.problem.rows.y
    rows = drawn_rows(analysis.fitted, problem.train.y)
    scores = axes.scores(inner_x(analysis.fit, problem.rows.x[rows]))
    if len(axes.shares) > 1:
        points, y = scores[:, :2], axis_for(_axis_name(axes, 1), scores[:, 1])
    else:
        points = np.column_stack([scores, jittered(problem.train.y[rows], True)])
        y = axis_for(problem.response, labels, problem.classes)
    size, numbers = point_size(len(rows)) - 1, problem.train.numbers[rows] + 1
    return Plot(
        "discriminants",
        _("Rows on the linear discriminants"),
        axis_for(_axis_name(axes, 0), scores[:, 0]),
        y,
        class_points(points, labels[rows], problem.classes, size, numbers),
        caption=sample_caption(len(rows), len(labels)),
    )
