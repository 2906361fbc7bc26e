"""The tables of the Regression study, and the fitted equation."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.data.design.matrix import power_name
from learnscope.engine.data.problem import RawRows
from learnscope.engine.data.tables.table import level_names
from learnscope.engine.models.capabilities import Capability, HasCoefficients, HasInference
from learnscope.engine.models.linear.fit import Fit
from learnscope.engine.results.result import Column, Note, Table
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.studies.regression.analysis import Analysis, Predicted

_MOST_WRITTEN_TERMS = 8
_MOST_POWER_ROWS = 1_000


def equation(analysis: Analysis) -> str:
    if not isinstance(analysis.fit, HasCoefficients):
        return ""
    if analysis.inference and analysis.inference.fit.separated:
        return ""
    found = analysis.fit.coefficients([analysis.step])
    intercept, *slopes = found.values[0]
    terms = [
        f" {'−' if slope < 0 else '+'} {format_number(abs(slope))}·{_bracketed(name)}"
        for name, slope in zip(found.names[1:], slopes, strict=True)
        if np.isfinite(slope) and slope
    ]
    # One term takes no more room than the words that would stand for it.
    if (more := len(terms) - _MOST_WRITTEN_TERMS) > 1:
        terms[_MOST_WRITTEN_TERMS:] = [" + " + _("{count:,} more terms").format(count=more)]
    return f"{analysis.linear_scale} = {with_minus(format_number(intercept))}" + "".join(terms)


def _bracketed(term: str) -> str:
    """A level's term stands for 1 or 0."""
    return f"[{term}]" if ": " in term else term


def coefficients(analysis: Analysis, level: float) -> Table:
    assert isinstance(analysis.fit, HasCoefficients)
    found = analysis.fit.coefficients([analysis.step])
    columns = [
        Column("term", _("Term"), found.names),
        Column("estimate", _("Estimate"), found.values[0], digits=5),
    ]
    if inference := analysis.inference:
        table, percent = inference.fit.coefficients, f"{100 * level:g} %"
        low, high = table.interval(level)
        columns += [
            Column("std_error", _("Std. error"), table.std_errors),
            Column("statistic", "t" if inference.fit.is_least_squares else "z", table.statistics),
            Column("p_value", "p", table.p_values),
            Column("low", _("{level} from").format(level=percent), low),
            Column("high", _("to"), high),
        ]
        if inference.ratio:
            with np.errstate(over="ignore"):
                ratios = np.exp([table.estimates, low, high])
            labels = {"ratio": inference.ratio, "ratio_low": _("from"), "ratio_high": _("to")}
            columns += [
                Column(key, label, each)
                for (key, label), each in zip(labels.items(), ratios, strict=True)
            ]
    return Table("coefficients", analysis.coefficients_title, columns, _("Coefficients"))


def powers(analysis: Analysis, degree: int) -> Table:
    problem = analysis.problem
    rows, name = slice(_MOST_POWER_ROWS), problem.predictors[0].name
    x = problem.train.raw[rows, 0]
    columns = [Column("row", _("Row"), problem.train.numbers[rows] + 1)]
    with np.errstate(over="ignore"):
        columns += [Column(f"power_{k}", power_name(name, k), x**k) for k in range(1, degree + 1)]
    columns.append(Column("response", problem.response, problem.train.y[rows]))
    title = _("A polynomial is a multiple regression on these columns")
    if len(x) < len(problem.train):
        title = _("{title} (the first {count:,} rows)").format(title=title, count=len(x))
    return Table("powers", title, columns, _("Columns"))


def cells(analysis: Analysis) -> Table:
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
        Column("expected", _("Expected"), analysis.train.means),
    ]
    return Table("cells", _("Cells"), columns, _("Cells"))


def rows(analysis: Analysis, part: RawRows, predicted: Predicted, level: float) -> Table:
    """Each row's prediction, with diagnostics for training rows and an interval for others."""
    problem, is_training = analysis.problem, part is analysis.problem.train
    columns = [Column("row", analysis.row_label, part.numbers + 1)]
    is_scored = not np.isnan(part.y).all()
    if is_scored:
        columns.append(
            Column(
                "actual",
                _("Actual"),
                level_names(problem.classes, part.y).tolist() if problem.classes else part.y,
            )
        )
    if predicted.winner is not None:
        columns.append(
            Column(
                "predicted", _("Predicted"), level_names(problem.classes, predicted.winner).tolist()
            )
        )
        columns.append(Column("probability", analysis.y_label, predicted.means))
        if predicted.shares is not None and analysis.has_many_classes:
            columns += [
                Column(f"probability_{name}", analysis.score_label(name), predicted.shares[k])
                for k, name in enumerate(problem.classes)
                if k != analysis.positive
            ]
    else:
        columns.append(
            Column("predicted", _("Fitted") if is_training else _("Predicted"), predicted.means)
        )
    if is_scored:
        residuals = analysis.residuals if is_training else analysis.observed(part) - predicted.means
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
    if is_training:
        name = (
            _("Cells") if analysis.model.has(Capability.CONTINGENCY_TABLE) else _("Training rows")
        )
        return Table("fitted", _("Fitted values and residuals"), columns, name)
    return Table("predictions", _("Predictions for the test rows"), columns, _("Test rows"))


def compare(analysis: Analysis, steps: Sequence[float]) -> Task[tuple[Table, list[Note]]]:
    """Nested fits, each tested against the one before: by F for least squares, else by χ²."""
    from scipy.special import chdtrc, fdtrc

    assert isinstance(analysis.fit, HasInference)
    fits: list[Fit] = []
    notes = []
    for step in steps:
        yield Progress(len(fits), len(steps))
        try:
            fits.append(analysis.fit.inference(step).fit)
        except InputError as error:
            text = _("The comparison stops before “{step}”. {reason}")
            notes.append(Note(text.format(step=analysis.model.name_at(step), reason=error.message)))
            break
    deviance, df = (
        np.array([getattr(fit, name) for fit in fits]) for name in ("deviance", "df_residual")
    )
    gain, spent = np.maximum(-np.diff(deviance, prepend=np.nan), 0), -np.diff(df, prepend=np.nan)
    spent[spent == 0] = np.nan
    is_least_squares = fits[0].is_least_squares
    with np.errstate(divide="ignore", invalid="ignore"):
        p = (
            fdtrc(spent, df, gain / spent / (deviance / df))
            if is_least_squares
            else chdtrc(spent, gain)
        )
    columns = [
        Column("step", _(analysis.model.path.label), steps[: len(fits)]),
        Column("deviance", _("RSS") if is_least_squares else _("Deviance"), deviance),
        Column("df_residual", _("df"), df),
        Column("aic", _("AIC"), [fit.aic for fit in fits]),
        Column("p_value", _("p against the one before"), ["", *p[1:]]),
    ]
    if not is_least_squares:
        columns.append(
            Column("p_fit", _("p of its fit"), chdtrc(np.where(df, df, np.nan), deviance))
        )
    return Table("compared", _("Nested fits"), columns), notes
