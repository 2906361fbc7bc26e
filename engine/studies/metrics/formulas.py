"""Each measure with its name, its formula filled in, and the cells of the matrix that it uses."""

import math
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.confusion import ConfusionMatrix, Ratio
from learnscope.engine.evaluation.measures import MACRO, measures_for
from learnscope.engine.evaluation.residuals import ErrorSums
from learnscope.engine.results.marks import Quotient, SquareRoot, Term

_NAMES = measures_for(has_classes=True) | {"sensitivity": N_("Sensitivity (recall)")}
BASIC = {
    key: _NAMES[key]
    for key in ("accuracy", "error_rate", "sensitivity", "specificity", "precision", "f1")
}
MORE = {key: _NAMES[key] for key in ("npv", "balanced_accuracy", "kappa", "mcc")}
AVERAGES = {
    "macro_precision": N_("Macro precision"),
    "macro_sensitivity": N_("Macro recall"),
    "macro_f1": N_("Macro F₁"),
    "weighted_precision": N_("Weighted precision"),
    "weighted_sensitivity": N_("Weighted recall"),
    "weighted_f1": N_("Weighted F₁"),
}
OF_CLASSES = BASIC | MORE | AVERAGES
_MACRO = MACRO | {"sensitivity": AVERAGES["macro_sensitivity"]}
OF_NUMBERS = {
    "mean_error": (N_("Mean error"), "Σ(y − ŷ)", "n"),
    "mae": (N_("MAE"), "Σ|y − ŷ|", "n"),
    "mse": (N_("MSE"), "Σ(y − ŷ)²", "n"),
    "rmse": (N_("RMSE"), "Σ(y − ŷ)²", "n"),
    "rae": (N_("RAE"), "Σ|y − ŷ|", "Σ|y − ȳ|"),
    "rse": (N_("RSE"), "Σ(y − ŷ)²", "Σ(y − ȳ)²"),
    "rrse": (N_("RRSE"), "Σ(y − ŷ)²", "Σ(y − ȳ)²"),
    "r2": (N_("R²"), "Σ(y − ŷ)²", "Σ(y − ȳ)²"),
}

_NO_CASES = N_("there are no cases")
# Each one's numerator and denominator, and why the denominator can be 0.
_QUOTIENTS = {
    "accuracy": ("TP + TN", "TP + FN + FP + TN", _NO_CASES),
    "error_rate": ("FN + FP", "TP + FN + FP + TN", _NO_CASES),
    "sensitivity": ("TP", "TP + FN", N_("no case is actually positive")),
    "specificity": ("TN", "TN + FP", N_("no case is actually negative")),
    "precision": ("TP", "TP + FP", N_("no case is predicted positive")),
    "npv": ("TN", "TN + FN", N_("no case is predicted negative")),
    "f1": ("2·TP", "2·TP + FP + FN", N_("no case is positive, or predicted so")),
}
_OUTCOMES = ("TP", "FN", "FP", "TN")
# Their numerators take in the margins, or the true negatives of every class.
_ALL_CELLS_IN_NUMERATOR = ("kappa", "mcc", "macro_specificity", "macro_npv")


@dataclass(frozen=True, eq=False)
class WorkedMeasure:
    """A measure's value with its `working`: the formula, and then the same with numbers.

    The two masks, shaped (classes, classes), mark the cells of the confusion matrix that it uses.
    """

    key: str
    label: str
    value: float
    working: list[Term]
    why_undefined: str
    interval: tuple[float, float] = (math.nan, math.nan)
    numerator_cells: Bools | None = None
    denominator_cells: Bools | None = None

    @property
    def reason(self) -> str:
        """Why it is undefined, or nothing if it has a value."""
        template = _("Undefined: {reason}.")
        return template.format(reason=self.why_undefined) if math.isnan(self.value) else ""


WorkedMeasures = dict[str, WorkedMeasure]


def count_text(count: float) -> str:
    """A count, which is fractional at a prevalence other than the observed one."""
    return f"{count:.0f}" if abs(count - round(count)) < 1e-9 or count >= 1000 else f"{count:.1f}"


def of_classes(confusion: ConfusionMatrix, observed: ConfusionMatrix | None) -> WorkedMeasures:
    """The measures of a confusion matrix. Intervals come from any `observed` counts.

    If the matrix is re-weighted from those, only sensitivity and specificity keep theirs.
    """
    measures = [_quotient(key, confusion, observed) for key in _QUOTIENTS]
    measures += [_balanced(confusion), _kappa(confusion), _mcc(confusion)]
    measures += [_average(key, _(label), confusion) for key, label in AVERAGES.items()]
    by_key = {measure.key: measure for measure in measures}
    return {key: by_key[key] for key in OF_CLASSES}


def of_all_classes(confusion: ConfusionMatrix, observed: ConfusionMatrix | None) -> WorkedMeasures:
    """The same, with a macro average in place of each measure that needs a positive class."""
    return of_classes(confusion, observed) | {
        key: replace(_average(f"macro_{key}", _(_MACRO[key]), confusion), key=key)
        for key in _QUOTIENTS
        if key in _MACRO
    }


def of_numbers(sums: ErrorSums) -> WorkedMeasures:
    """The measures of numeric predictions."""

    def around(key: str, quotient: Quotient) -> Term:
        if key in {"rmse", "rrse"}:
            return SquareRoot(quotient)
        return ["1 − ", quotient] if key == "r2" else quotient

    measures = {}
    for key, (label, numerator, denominator) in OF_NUMBERS.items():
        numbers = Quotient(*(with_minus(format_number(part)) for part in sums.ratio(key)))
        working = [around(key, Quotient(numerator, denominator)), around(key, numbers)]
        measures[key] = WorkedMeasure(
            key, _(label), sums.value(key), working, _("all actual values are equal")
        )
    return measures


def _filled(formula: str, confusion: ConfusionMatrix) -> str:
    for name, count in zip(_OUTCOMES, confusion.outcomes, strict=True):
        formula = formula.replace(name, count_text(count))
    return formula


def _cells(formula: str, confusion: ConfusionMatrix) -> Bools:
    is_other = np.arange(len(confusion.counts)) != confusion.positive
    return np.array([name in formula for name in _OUTCOMES])[2 * is_other[:, None] + is_other]


def _quotient(
    key: str, confusion: ConfusionMatrix, observed: ConfusionMatrix | None
) -> WorkedMeasure:
    (numerator, denominator, why), ratio = _QUOTIENTS[key], confusion.ratio(key)
    numerator_cells, denominator_cells = (
        _cells(numerator, confusion),
        _cells(denominator, confusion),
    )
    working: list[Term] = [
        Quotient(numerator, denominator),
        Quotient(_filled(numerator, confusion), _filled(denominator, confusion)),
    ]
    if key in {"accuracy", "error_rate"}:
        is_accuracy = key == "accuracy"
        numerator_cells = np.eye(len(denominator_cells), dtype=bool) == is_accuracy
        working = [
            Quotient(numerator, "P + N"),
            Quotient(_filled(numerator, confusion), count_text(ratio.denominator)),
        ]
        if len(denominator_cells) > 2:
            working = [
                Quotient(_("right") if is_accuracy else _("wrong"), _("all")),
                Quotient(*map(count_text, ratio)),
            ]
    has_interval = key in {"sensitivity", "specificity"} or (key != "f1" and confusion is observed)
    interval = (
        observed.ratio(key).wilson_interval() if observed and has_interval else (math.nan, math.nan)
    )
    return WorkedMeasure(
        key,
        _(OF_CLASSES[key]),
        ratio.value,
        working,
        _(why),
        interval,
        numerator_cells,
        denominator_cells,
    )


def _whole_matrix(
    key: str,
    confusion: ConfusionMatrix,
    value: float,
    working: list[Term],
    why: str,
    label: str = "",
) -> WorkedMeasure:
    every = np.ones(confusion.counts.shape, dtype=bool)
    numerator_cells = every if key in _ALL_CELLS_IN_NUMERATOR else np.eye(len(every), dtype=bool)
    return WorkedMeasure(
        key,
        label or _(OF_CLASSES[key]),
        value,
        working,
        why,
        numerator_cells=numerator_cells,
        denominator_cells=every,
    )


def _mean_of(confusion: ConfusionMatrix, measure: str, weighted: bool) -> Quotient:
    mean, values = confusion.average(measure, weighted), confusion.per_class(measure)
    defined = np.flatnonzero(~np.isnan(values))
    weights = [f"{count_text(confusion.actual[k])}·" * weighted for k in defined]
    terms = [f"{weight}{values[k]:.3f}" for weight, k in zip(weights, defined, strict=True)]
    return Quotient(
        " + ".join(terms) if 0 < len(terms) <= 3 else format_number(mean.numerator),
        count_text(mean.denominator),
    )


def _balanced(confusion: ConfusionMatrix) -> WorkedMeasure:
    working: list[Term] = [
        Quotient(_("Σ recall"), _("classes")),
        _mean_of(confusion, "sensitivity", False),
    ]
    why = _("fewer than two classes occur")
    return _whole_matrix("balanced_accuracy", confusion, confusion.balanced_accuracy, working, why)


def _kappa(confusion: ConfusionMatrix) -> WorkedMeasure:
    accuracy, chance = (
        format_number(p) for p in (confusion.ratio("accuracy").value, confusion.chance_agreement)
    )
    working: list[Term] = [
        Quotient(_("accuracy − chance"), _("1 − chance")),
        Quotient(f"{accuracy} − {chance}", f"1 − {chance}"),
    ]
    why = _("chance alone would agree on every case")
    return _whole_matrix("kappa", confusion, confusion.kappa, working, why)


def _mcc(confusion: ConfusionMatrix) -> WorkedMeasure:
    ratio: Ratio = confusion.mcc
    working: list[Term] = [
        Quotient("cov(y, ŷ)", SquareRoot("var(y)·var(ŷ)")),
        Quotient(*(f"{part:.4g}" for part in ratio)),
    ]
    if len(confusion.counts) == 2:
        margins = "·".join(map(count_text, [*confusion.actual, *confusion.predicted]))
        numerator = "TP·TN − FP·FN"
        working = [
            Quotient(numerator, SquareRoot("P·N·P′·N′")),
            Quotient(_filled(numerator, confusion), SquareRoot(margins)),
        ]
    why = _("all cases are in one row or one column")
    return _whole_matrix("mcc", confusion, ratio.value, working, why)


def _average(key: str, label: str, confusion: ConfusionMatrix) -> WorkedMeasure:
    how, _underscore, measure = key.partition("_")
    name = {
        "precision": _("precision"),
        "sensitivity": _("recall"),
        "specificity": _("specificity"),
        "npv": _("NPV"),
        "f1": "F₁",
    }[measure]
    weighted = how == "weighted"
    formula = Quotient(f"Σ n·{name}", "Σ n") if weighted else Quotient(f"Σ {name}", _("classes"))
    value = confusion.average(measure, weighted).value
    working: list[Term] = [formula, _mean_of(confusion, measure, weighted)]
    return _whole_matrix(
        key, confusion, value, working, _("it is undefined for every class"), label
    )
