"""Each measure with its name, its formula filled in, and the cells of the matrix that it uses."""

import math
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.formatting import format_number, with_minus
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation import scores
from learnscope.engine.evaluation.confusion import Confusion, Ratio
from learnscope.engine.evaluation.residuals import ErrorSums
from learnscope.engine.results.marks import Over, Root, Term

_NAMES = scores.OF_CLASSES | {"sensitivity": N_("Sensitivity (recall)")}
FIRST = {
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
OF_CLASSES = FIRST | MORE | AVERAGES
_MACRO = scores.MACRO | {"sensitivity": AVERAGES["macro_sensitivity"]}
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
# The sums above and below the line, and why the one below can be 0.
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
_ALL_CELLS_ABOVE = ("kappa", "mcc", "macro_specificity", "macro_npv")


@dataclass(frozen=True, eq=False)
class Measure:
    """`working` is the formula and then the same with numbers. `above` and `below` mark cells."""

    key: str
    label: str
    value: float
    working: list[Term]
    why_undefined: str
    interval: tuple[float, float] = (math.nan, math.nan)
    above: Bools | None = None
    below: Bools | None = None

    @property
    def reason(self) -> str:
        template = _("Undefined: {reason}.")
        return template.format(reason=self.why_undefined) if math.isnan(self.value) else ""


Measures = dict[str, Measure]


def count_text(count: float) -> str:
    """A count, which is fractional at a prevalence other than the observed one."""
    return f"{count:.0f}" if abs(count - round(count)) < 1e-9 or count >= 1000 else f"{count:.1f}"


def of_classes(confusion: Confusion, observed: Confusion | None) -> Measures:
    """Intervals come from any `observed` counts, where the prevalence leaves them valid."""
    measures = [_quotient(key, confusion, observed) for key in _QUOTIENTS]
    measures += [_balanced(confusion), _kappa(confusion), _mcc(confusion)]
    measures += [_average(key, _(label), confusion) for key, label in AVERAGES.items()]
    by_key = {measure.key: measure for measure in measures}
    return {key: by_key[key] for key in OF_CLASSES}


def of_all_classes(confusion: Confusion, observed: Confusion | None) -> Measures:
    """With a macro average in place of each measure that needs a positive class."""
    return of_classes(confusion, observed) | {
        key: replace(_average(f"macro_{key}", _(_MACRO[key]), confusion), key=key)
        for key in _QUOTIENTS
        if key in _MACRO
    }


def of_numbers(sums: ErrorSums) -> Measures:
    def around(key: str, quotient: Over) -> Term:
        if key in {"rmse", "rrse"}:
            return Root(quotient)
        return ["1 − ", quotient] if key == "r2" else quotient

    measures = {}
    for key, (label, top, bottom) in OF_NUMBERS.items():
        numbers = Over(*(with_minus(format_number(part)) for part in sums.ratio(key)))
        working = [around(key, Over(top, bottom)), around(key, numbers)]
        measures[key] = Measure(
            key, _(label), sums.value(key), working, _("all actual values are equal")
        )
    return measures


def _filled(formula: str, confusion: Confusion) -> str:
    for name, count in zip(_OUTCOMES, confusion.outcomes, strict=True):
        formula = formula.replace(name, count_text(count))
    return formula


def _cells(formula: str, confusion: Confusion) -> Bools:
    is_other = np.arange(len(confusion.counts)) != confusion.positive
    return np.array([name in formula for name in _OUTCOMES])[2 * is_other[:, None] + is_other]


def _quotient(key: str, confusion: Confusion, observed: Confusion | None) -> Measure:
    (top, bottom, why), ratio = _QUOTIENTS[key], confusion.ratio(key)
    above, below = _cells(top, confusion), _cells(bottom, confusion)
    working: list[Term] = [
        Over(top, bottom),
        Over(_filled(top, confusion), _filled(bottom, confusion)),
    ]
    if key in {"accuracy", "error_rate"}:
        is_accuracy = key == "accuracy"
        above = np.eye(len(below), dtype=bool) == is_accuracy
        working = [Over(top, "P + N"), Over(_filled(top, confusion), count_text(ratio.bottom))]
        if len(below) > 2:
            working = [
                Over(_("right") if is_accuracy else _("wrong"), _("all")),
                Over(*map(count_text, ratio)),
            ]
    has_interval = key in {"sensitivity", "specificity"} or (key != "f1" and confusion is observed)
    interval = observed.ratio(key).wilson() if observed and has_interval else (math.nan, math.nan)
    return Measure(key, _(OF_CLASSES[key]), ratio.value, working, _(why), interval, above, below)


def _whole_matrix(
    key: str, confusion: Confusion, value: float, working: list[Term], why: str, label: str = ""
) -> Measure:
    every = np.ones(confusion.counts.shape, dtype=bool)
    above = every if key in _ALL_CELLS_ABOVE else np.eye(len(every), dtype=bool)
    return Measure(key, label or _(OF_CLASSES[key]), value, working, why, above=above, below=every)


def _mean_of(confusion: Confusion, measure: str, weighted: bool) -> Over:
    mean, values = confusion.average(measure, weighted), confusion.per_class(measure)
    defined = np.flatnonzero(~np.isnan(values))
    weights = [f"{count_text(confusion.actual[k])}·" * weighted for k in defined]
    terms = [f"{weight}{values[k]:.3f}" for weight, k in zip(weights, defined, strict=True)]
    return Over(
        " + ".join(terms) if 0 < len(terms) <= 3 else format_number(mean.top),
        count_text(mean.bottom),
    )


def _balanced(confusion: Confusion) -> Measure:
    working: list[Term] = [
        Over(_("Σ recall"), _("classes")),
        _mean_of(confusion, "sensitivity", False),
    ]
    why = _("fewer than two classes occur")
    return _whole_matrix("balanced_accuracy", confusion, confusion.balanced_accuracy, working, why)


def _kappa(confusion: Confusion) -> Measure:
    accuracy, chance = (
        format_number(p) for p in (confusion.ratio("accuracy").value, confusion.chance_agreement)
    )
    working: list[Term] = [
        Over(_("accuracy − chance"), _("1 − chance")),
        Over(f"{accuracy} − {chance}", f"1 − {chance}"),
    ]
    why = _("chance alone would agree on every case")
    return _whole_matrix("kappa", confusion, confusion.kappa, working, why)


def _mcc(confusion: Confusion) -> Measure:
    ratio: Ratio = confusion.mcc
    working: list[Term] = [
        Over("cov(y, ŷ)", Root("var(y)·var(ŷ)")),
        Over(*(f"{part:.4g}" for part in ratio)),
    ]
    if len(confusion.counts) == 2:
        margins = "·".join(map(count_text, [*confusion.actual, *confusion.predicted]))
        top = "TP·TN − FP·FN"
        working = [Over(top, Root("P·N·P′·N′")), Over(_filled(top, confusion), Root(margins))]
    why = _("all cases are in one row or one column")
    return _whole_matrix("mcc", confusion, ratio.value, working, why)


def _average(key: str, label: str, confusion: Confusion) -> Measure:
    how, _underscore, measure = key.partition("_")
    name = {
        "precision": _("precision"),
        "sensitivity": _("recall"),
        "specificity": _("specificity"),
        "npv": _("NPV"),
        "f1": "F₁",
    }[measure]
    weighted = how == "weighted"
    formula = Over(f"Σ n·{name}", "Σ n") if weighted else Over(f"Σ {name}", _("classes"))
    value = confusion.average(measure, weighted).value
    working: list[Term] = [formula, _mean_of(confusion, measure, weighted)]
    return _whole_matrix(
        key, confusion, value, working, _("it is undefined for every class"), label
    )
