"""The Working view: the product for the typed row, and the tables that its factors come from."""

from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.formula_fit import inner, inner_x
from learnscope.engine.models.naive_bayes import NaiveBayesFit
from learnscope.engine.results.result import Column, Layout, Note, Result, Table
from learnscope.engine.studies.regression import summary
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.bayes.factors import WorkedRow
from learnscope.engine.studies.regression.bayes.figure import product
from learnscope.engine.studies.regression.settings import RegressionSettings


def result(settings: RegressionSettings, data: TableSource, analysis: Analysis) -> Result:
    """Blanks in the typed row take typical values."""
    problem, fit = analysis.problem, inner(analysis.fit)
    assert isinstance(fit, NaiveBayesFit)
    raw = typed_row(problem.predictors, settings.query, problem.typical)[None]
    (x,) = inner_x(analysis.fit, problem.encode(raw))
    row = WorkedRow(fit, [problem.classes[k] for k in fit.labels], x)
    predicted, _table = summary.at_query(analysis, settings.query, settings.level)
    factors = _factors(row)
    learnt = [table for table in (_conditionals(row), _normals(row)) if len(table)]
    return Result(
        summary.of_fit(analysis) + predicted,
        [product(row, factors)],
        [*learnt, factors, _classes(row)],
        [*_notes(row), *summary.notes(analysis, data)],
        Layout.TABLES_BESIDE,
    )


def _by_class(row: WorkedRow, key: str, label: str, cells: Floats | Ints) -> list[Column]:
    """A column for each class, from cells shaped (classes, rows). `label` has a blank for it."""
    pairs = zip(row.classes, cells, strict=True)
    return [Column(f"{key}_{name}", label.format(name), each) for name, each in pairs]


def _conditionals(row: WorkedRow) -> Table:
    levels = row.fit.levels
    described = row.described(levels.columns)
    columns = [
        Column("predictor", _("Predictor"), [each.name for each, _level in described]),
        Column("level", _("Level"), [(each.levels or ())[level] for each, level in described]),
        *_by_class(row, "given", "{}", levels.shares),
        *_by_class(row, "count", "n({})", levels.counts.astype(int)),
    ]
    return Table("conditionals", _("Pr(level | class), and the counts n"), columns, _("Levels"))


def _normals(row: WorkedRow) -> Table:
    normals = row.fit.normals
    names = [each.name for each, _level in row.described(normals.columns)]
    columns = [
        Column("predictor", _("Predictor"), [name for name in names for _class in row.classes]),
        Column("class", _("Class"), row.classes * len(names)),
        Column("mean", "μ", normals.means.T.ravel(), digits=4),
        Column("sd", "σ", normals.deviations.T.ravel(), digits=4),
    ]
    return Table(
        "normals", _("Mean and standard deviation in each class"), columns, _("Normal curves")
    )


def _factors(row: WorkedRow) -> Table:
    columns = [
        Column("predictor", _("Predictor"), [factor.predictor.name for factor in row.factors]),
        Column("value", _("Value"), [factor.value for factor in row.factors]),
        *_by_class(row, "given", "{}", np.exp([factor.logs for factor in row.factors]).T),
    ]
    return Table("factors", _("The row’s factors in each class"), columns, _("Factors"))


def _classes(row: WorkedRow) -> Table:
    logs = row.log_products
    with np.errstate(over="ignore"):
        products = np.exp(logs)
    # A product beyond the range of a float must not pass for 0.
    products[(products == 0) & np.isfinite(logs)] = np.nan
    columns = [
        Column("class", _("Class"), row.classes),
        Column("rows", _("Rows"), row.fit.sizes),
        Column("prior", _("Prior"), row.fit.priors),
        Column("product", _("Product × prior"), products, undefined=_("see its log")),
        Column("posterior", _("Pr(class | x)"), row.posteriors),
        Column("log_product", _("Log of product × prior"), logs, undefined="−∞"),
    ]
    return Table("classes", _("Priors and posteriors"), columns, _("Classes"))


def _notes(row: WorkedRow) -> Iterator[Note]:
    ruled_out = [row.classes[k] for k in np.flatnonzero(np.isneginf(row.log_likelihoods))]
    laplace = {_("Use Laplace’s correction"): {"model.smoothing": 1}}
    if len(ruled_out) == len(row.classes):
        text = _(
            "Every class has a count of 0 for this row, so the quotient is 0/0. "
            "The probabilities shown are its limit as the smoothing falls to 0."
        )
        yield Note(text, laplace, is_warning=True)
    elif ruled_out:
        text = _("Whatever the other factors are, a count of 0 rules out {names}.")
        yield Note(text.format(names=listing([f"“{name}”" for name in ruled_out])), laplace)
    normals = row.fit.normals
    if spikes := row.described(normals.columns[normals.is_constant.any(axis=0)]):
        text = _(
            "These numbers do not vary within some class, whose normal curve is then a spike "
            "that outweighs the other factors: {names}."
        )
        yield Note(text.format(names=listing([each.name for each, _level in spikes])))
