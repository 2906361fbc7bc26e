"""The tables of the Regression study, and the fitted equation."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.polynomials import power_names
from learnscope.engine.data.design.terms import Term, TermKind
from learnscope.engine.data.problem import RawRows
from learnscope.engine.data.tables.table import level_names
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Column, Table
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.equations import Equations

_MOST_WRITTEN_TERMS, _MOST_WRITTEN_LETTERS = 8, 120
_MOST_POWER_ROWS = 1_000
_RESPONSE_KEYS = ("actual", "predicted", "low", "high")


def equation(analysis: Analysis) -> str:
    """The fitted formula with its numbers, or nothing if the fit has no finite coefficients."""
    if analysis.coefficients is None or (analysis.inference and analysis.inference.fit.separated):
        return ""
    design, (intercept, *slopes) = analysis.design, analysis.coefficients.values[0]
    # A level stands for 1 or 0, which brackets show.
    names = [
        f"·[{name}]" if term.is_categorical else f"·{name}"
        for term in design.terms
        for name in term.column_names
    ]
    parts = [(intercept, "")] * design.has_intercept + [
        (slope, name)
        for name, slope in zip(names, slopes, strict=True)
        if np.isfinite(slope) and slope
    ]
    (first, first_name), *others = parts or [(0.0, "")]
    terms = [
        f" {'−' if slope < 0 else '+'} {format_number(abs(slope))}{name}" for slope, name in others
    ]
    # Long names would wrap until they left the plot no room.
    ends = np.cumsum([len(term) for term in terms[:_MOST_WRITTEN_TERMS]])
    written = np.count_nonzero(ends <= _MOST_WRITTEN_LETTERS)
    # One term takes little more room than the words that would stand for it.
    if (more := len(terms) - written) > 1:
        terms[written:] = [" + " + _("{count:,} more terms").format(count=more)]
    start = with_minus(format_number(first)) + first_name
    return f"{analysis.linear_scale} = {start}" + "".join(terms)


def coefficients(analysis: Analysis, level: float) -> Table:
    """The estimates, with R's tests and intervals where the fit has them."""
    equations = Equations.of(analysis)
    design, first = equations.design, int(not equations.design.has_intercept)
    terms = design.names[first:1] + [
        _("{name} (per day)").format(name=name) if _is_trend(term) else name
        for term in design.terms
        for name in term.column_names
    ]

    def column(key: str, label: str, values: Floats, digits: int = 3) -> Column:
        return Column(key, label, values[..., first:].ravel(), digits)

    columns = [
        Column("term", _("Term"), terms * len(equations.values)),
        column("estimate", _("Estimate"), equations.values, digits=5),
    ]
    if equations.classes:
        names = [analysis.problem.classes[label] for label in equations.classes for _term in terms]
        columns.insert(0, Column("class", _("Class"), names))
    if tests := equations.tests:
        low, high = equations.interval(level)
        columns += [
            column("std_error", _("Std. error"), tests.std_errors),
            column("statistic", "z" if np.isinf(tests.df) else "t", tests.statistics),
            replace(column("p_value", "p", tests.p_values), is_p_value=True),
            column("low", _("{level} from").format(level=f"{100 * level:g} %"), low),
            column("high", _("to"), high),
        ]
        if equations.ratio:
            with np.errstate(over="ignore"):
                ratios = np.exp([equations.values, low, high])
            labels = {"ratio": equations.ratio, "ratio_low": _("from"), "ratio_high": _("to")}
            columns += map(column, labels, labels.values(), ratios)
    return Table("coefficients", analysis.coefficients_title, columns, _("Coefficients"))


def inflation(analysis: Analysis) -> list[Table]:
    """The variance inflation of each term, where there are terms and variances to inflate."""
    from learnscope.engine.models.linear.inflation import variance_inflation

    inference = analysis.inference
    if not inference or len(inference.design.terms) < 2:
        return []
    fit, design = inference.fit, inference.design
    if fit.separated or not (fit.converged and fit.has_intercept):
        return []
    factors = variance_inflation(inference)
    df = np.array([np.count_nonzero(fit.factorisation.kept[part]) for part in design.slices])
    about = _("How many times the other terms multiply the variance of this one’s estimate.")
    columns = [
        Column("term", _("Term"), [term.name for term in design.terms]),
        Column("vif", "GVIF" if df.max() > 1 else "VIF", factors, help=about),
    ]
    if df.max() > 1:
        about = _("GVIF^(1/(2·df)). Its square compares with the VIF of a single column.")
        columns += [
            Column("df", _("df"), df),
            Column("adjusted", _("Adjusted"), factors ** (0.5 / np.maximum(df, 1)), help=about),
        ]
    remarks = ["" if np.isfinite(factor) else _("aliased") for factor in factors]
    return [Table("vif", _("Variance inflation"), columns, remarks=remarks)]


def _is_trend(term: Term) -> bool:
    return term.kind is TermKind.LINEAR and term.predictors[0].is_date


def powers(analysis: Analysis, term: Term) -> Table:
    """The raw powers that a polynomial term stands for, beside the response."""
    problem, rows, (predictor,) = analysis.problem, slice(_MOST_POWER_ROWS), term.predictors
    x = problem.train.raw[rows, problem.predictors.index(predictor)]
    columns = [Column("row", _("Row"), problem.train.numbers[rows] + 1)]
    with np.errstate(over="ignore"):
        columns += [
            Column(f"power_{k}", name, x**k)
            for k, name in enumerate(power_names(predictor.name, term.width), 1)
        ]
    y = problem.train.y[rows]
    columns.append(Column("response", problem.response, y, is_date=analysis.predicts_dates))
    title = _("A polynomial is a multiple regression on these columns")
    if len(x) < len(problem.train):
        title = _("{title} (the first {count:,} rows)").format(title=title, count=len(x))
    return Table("powers", title, columns, _("Columns"))


def cells(analysis: Analysis) -> Table:
    """Each cell of a contingency table, with its observed and expected count."""
    train = analysis.problem.train
    columns = [Column("cell", _("Cell"), train.numbers + 1)]
    for predictor, codes in zip(analysis.problem.predictors, train.raw.T, strict=True):
        columns.append(
            Column(
                f"factor_{predictor.name}",
                predictor.name,
                level_names(predictor.levels or (), codes).tolist(),
            )
        )
    columns += [
        Column("observed", _("Observed"), train.y.astype(np.int64)),
        Column("expected", _("Expected"), analysis.fitted),
    ]
    return Table("cells", _("Cells"), columns, _("Cells"))


def rows(analysis: Analysis, part: RawRows, predicted: Predictions, level: float) -> Table:
    """Each row's prediction, with diagnostics for training rows and an interval for others."""
    problem, is_training = analysis.problem, part is analysis.problem.train
    columns = [Column("row", _(analysis.unit.name), part.numbers + 1)]
    columns += [
        Column(f"date_{each.name}", each.name, days, is_date=True)
        for each, days in zip(problem.predictors, part.raw.T, strict=True)
        if each.is_date
    ]
    expected = analysis.expected(predicted)
    is_scored = not np.isnan(part.y).all()
    if is_scored:
        columns.append(
            Column(
                "actual",
                _("Actual"),
                level_names(problem.classes, part.y).tolist() if problem.classes else part.y,
            )
        )
    if problem.classes:
        columns.append(
            Column(
                "predicted", _("Predicted"), level_names(problem.classes, predicted.values).tolist()
            )
        )
        columns.append(Column("probability", analysis.y_label, expected))
        if analysis.has_many_classes:
            columns += [
                Column(f"probability_{name}", analysis.score_label(name), predicted.by_class[k])
                for k, name in enumerate(problem.classes)
                if k != analysis.positive
            ]
    else:
        columns.append(
            Column("predicted", _("Fitted") if is_training else _("Predicted"), expected)
        )
    if is_scored and (not problem.classes or analysis.model.has_probabilities):
        residuals = analysis.residuals if is_training else analysis.observed(part) - expected
        label = _("Residual")
        if problem.classes:
            label = _("Residual for {name}").format(name=problem.classes[analysis.positive])
        columns.append(Column("residual", label, residuals))
    if is_training and analysis.inference:
        fit = analysis.inference.fit
        columns += [
            Column("standardised", _("Standardised"), fit.standardised_residuals),
            Column("leverage", _("Leverage"), fit.leverages),
            Column("cooks_distance", _("Cook’s distance"), fit.cooks_distances),
        ]
    elif intervals := analysis.intervals(part.raw, level, part.exposure):
        kind, (low, high) = [*intervals.items()][-1]
        label = (
            _("{level:g} % prediction from")
            if kind == "prediction"
            else _("{level:g} % confidence from")
        )
        columns += [
            Column("low", label.format(level=100 * level), low),
            Column("high", _("to"), high),
        ]
    columns = [analysis.response_column(c) if c.key in _RESPONSE_KEYS else c for c in columns]
    if is_training:
        return Table(
            "fitted", _("Fitted values and residuals"), columns, _(analysis.unit.table_name)
        )
    return Table("predictions", _("Predictions for the test rows"), columns, _("Test rows"))
