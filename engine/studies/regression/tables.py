"""The tables of the Regression study, and the fitted equation."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.data.problem import Part
from engine.data.table import level_names
from engine.errors import InputError
from engine.i18n import _
from engine.models.capabilities import HasCoefficients, HasInference
from engine.models.linear.fit import Fit
from engine.models.terms import power_name
from engine.progress import Progress, Stage
from engine.results import Cell, Column, Table
from engine.studies.regression.analysis import Analysis, Predicted

_MOST_WRITTEN_TERMS = 8
_MOST_POWER_ROWS = 1_000


def equation(analysis: Analysis) -> str:
    if not isinstance(analysis.fit, HasCoefficients):
        return ""
    inference, problem = analysis.inference, analysis.problem
    if inference and inference.fit.separated:
        return ""
    found = analysis.fit.coefficients([analysis.step])
    intercept, *slopes = found.values[0]
    terms = [
        f" {'−' if slope < 0 else '+'} {abs(slope):.4g}·{f'[{name}]' if ': ' in name else name}"
        for name, slope in zip(found.names[1:], slopes, strict=True)
        if np.isfinite(slope) and slope
    ]
    subject = problem.classes[analysis.positive] if problem.classes else problem.response
    left = inference.scale.format(subject) if inference else subject
    start = f"{left} = {intercept:.4g}".replace("= -", "= −")
    more = " + …" * (len(terms) > _MOST_WRITTEN_TERMS)
    return start + "".join(terms[:_MOST_WRITTEN_TERMS]) + more


def coefficients(analysis: Analysis, level: float) -> Table:
    assert isinstance(analysis.fit, HasCoefficients)
    found = analysis.fit.coefficients([analysis.step])
    columns = [
        Column("term", _("Term"), found.names),
        _unaligned("estimate", _("Estimate"), found.values[0], 6),
    ]
    if inference := analysis.inference:
        table, percent = inference.fit.coefficients, f"{100 * level:g} %"
        low, high = table.interval(level)
        columns += [
            _unaligned("std_error", _("Std. error"), table.std_errors),
            _unaligned(
                "statistic", "t" if inference.fit.is_least_squares else "z", table.statistics
            ),
            _unaligned("p_value", "p", table.p_values, 3),
            _unaligned("low", _("{level} from").format(level=percent), low),
            _unaligned("high", _("to"), high),
        ]
        if inference.ratio:
            with np.errstate(over="ignore"):
                ratios = np.exp([table.estimates, low, high])
            labels = {"ratio": inference.ratio, "ratio_low": _("from"), "ratio_high": _("to")}
            columns += [
                _unaligned(key, label, each)
                for (key, label), each in zip(labels.items(), ratios, strict=True)
            ]
    return Table("coefficients", _("Coefficients"), columns, _("Coefficients"))


def powers(analysis: Analysis, degree: int) -> Table:
    problem = analysis.problem
    rows, name = slice(_MOST_POWER_ROWS), problem.predictors[0].name
    x = problem.train.raw[rows, 0]
    columns = [Column("row", _("Row"), problem.train.numbers[rows] + 1)]
    with np.errstate(over="ignore"):
        columns += [
            Column(f"power_{k}", power_name(name, k), x**k, 6) for k in range(1, degree + 1)
        ]
    columns.append(Column("response", problem.response, problem.train.y[rows]))
    return Table(
        "powers", _("A polynomial is a multiple regression on these columns"), columns, _("Columns")
    )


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
        Column("expected", _("Expected"), analysis.train.means, 5),
    ]
    return Table("cells", _("Cells"), columns, _("Cells"))


def rows(analysis: Analysis, part: Part, predicted: Predicted, level: float) -> Table:
    """Each row's prediction, with diagnostics for training rows and an interval for others."""
    problem, is_training = analysis.problem, part is analysis.problem.train
    columns = [Column("row", _("Row"), part.numbers + 1)]
    is_scored = not np.isnan(part.y).all()
    if is_scored:
        columns.append(
            Column(
                "actual",
                _("Actual"),
                level_names(problem.classes, part.y).tolist() if problem.classes else part.y,
                6,
            )
        )
    if predicted.winner is not None:
        columns.append(
            Column(
                "predicted", _("Predicted"), level_names(problem.classes, predicted.winner).tolist()
            )
        )
        columns.append(Column("probability", analysis.y_label, predicted.means))
    else:
        columns.append(
            Column("predicted", _("Fitted") if is_training else _("Predicted"), predicted.means, 6)
        )
    if is_scored:
        residuals = analysis.residuals if is_training else analysis.observed(part) - predicted.means
        columns.append(Column("residual", _("Residual"), residuals, 5))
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
            Column("low", label.format(level=100 * level), low, 6),
            Column("high", _("to"), high, 6),
        ]
    if is_training:
        return Table("fitted", _("Fitted values and residuals"), columns, _("Training rows"))
    return Table("predictions", _("Predictions for the test rows"), columns, _("Test rows"))


def compare(analysis: Analysis, steps: Sequence[float]) -> Stage[Table]:
    """Nested fits, each tested against the one before: by F for least squares, else by χ²."""
    from scipy.special import chdtrc, fdtrc

    assert isinstance(analysis.fit, HasInference)
    fits: list[Fit] = []
    for step in steps:
        yield Progress(len(fits), len(steps))
        try:
            fits.append(analysis.fit.inference(step).fit)
        except InputError:
            break  # higher steps have more parameters than can be fitted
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
        Column("deviance", _("RSS") if is_least_squares else _("Deviance"), deviance, 7),
        Column("df_residual", _("df"), df),
        Column("aic", _("AIC"), [fit.aic for fit in fits], 6),
        _unaligned("p_value", _("p against the one before"), ["", *p[1:]], 3),
    ]
    if not is_least_squares:
        columns.append(
            _unaligned("p_fit", _("p of its fit"), chdtrc(np.where(df, df, np.nan), deviance), 3)
        )
    return Table("compared", _("Nested fits"), columns)


def _unaligned(key: str, label: str, cells: Sequence[Cell] | Floats, digits: int = 4) -> Column:
    return Column(key, label, cells, digits, aligned=False)
