"""The settings of the Metrics study."""

from dataclasses import dataclass
from typing import Annotated, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.source import Source
from learnscope.engine.settings.fields import Choice, ListOf, Name, Number, Place, Texts
from learnscope.engine.studies.base import SeedSetting, Study, view_choice
from learnscope.engine.studies.metrics import formulas
from learnscope.engine.studies.metrics.figures import MOST_WRITTEN
from learnscope.engine.studies.registry import STUDIES

UPSTREAM_STUDIES = {
    name: entry.upstream_title for name, entry in STUDIES.items() if entry.upstream_title
}
_SOURCES = {
    "matrix": N_("A typed matrix"),
    "scores": N_("Simulated scores"),
    "numbers": N_("Simulated numbers"),
    "columns": N_("Columns of a table"),
    **UPSTREAM_STUDIES,
}
OF_SCORES = {"scores": N_("Threshold"), "roc": N_("ROC table")}
OF_PROBABILITIES = {"calibration": N_("Calibration")}
OF_CURVES = {"scores": N_("ROC curves")}
OF_LABELS = {"matrix": N_("Matrix"), "more": N_("More measures"), "averages": N_("Per class")}
OF_NUMBERS = {"errors": N_("Errors"), "formulas": N_("Formulas")}
LISTED = {"matrix": formulas.BASIC, "more": formulas.MORE, "averages": formulas.AVERAGES}
_VIEWS = OF_SCORES | OF_LABELS | OF_PROBABILITIES | OF_NUMBERS
_ANY = Number("", -1e100, 1e100)


@dataclass(frozen=True)
class _Count(Number):
    def refuse(self, raw: Any) -> InputError:
        if str(raw).strip().startswith(("-", "−")):
            return InputError(_("A count cannot be negative, as {given} is.").format(given=raw))
        return super().refuse(raw)


def _cost(label: str) -> Number:
    about = N_("What one error of this kind costs. Only the ratio of the two moves the threshold.")
    return Number(label, 0, 1e9, slider=(1, 200), log=True, help=about, place=Place.MEASURES)


class MetricsSettings(Study[Source]):
    """Where the predictions come from, and the threshold, prevalence and costs."""

    source: Annotated[
        str,
        Choice(
            N_("Judge"), _SOURCES, help=N_("Where the predictions come from."), place=Place.MODEL
        ),
    ] = "matrix"
    rows: Annotated[
        str,
        Choice(
            N_("Rows"),
            {"test": N_("Test rows"), "training": N_("Training rows")},
            help=N_(
                "Choose the model’s threshold on training rows, each predicted out of fold. "
                "Then judge it on test rows."
            ),
            place=Place.MODEL,
        ),
    ] = "test"
    matrix: Annotated[
        tuple[tuple[int, ...], ...],
        ListOf(
            N_("Counts"),
            ListOf("", _Count("", 0, 1e12, whole=True), fewest=2, most=MOST_WRITTEN),
            fewest=2,
            most=MOST_WRITTEN,
            help=N_("One row for each actual class, the positive one first: TP, FN; FP, TN."),
            place=Place.DATA,
        ),
    ] = ((6954, 46), (412, 2588))
    classes: Annotated[
        tuple[str, ...],
        Texts(
            N_("Classes"),
            help=N_("Their names, the positive one first. Add a name for a larger matrix."),
            place=Place.DATA,
        ),
    ] = ("yes", "no")
    actual: Annotated[
        str, Name(N_("Actual"), help=N_("The column of true values."), place=Place.DATA)
    ] = ""
    predicted: Annotated[
        str,
        Name(
            N_("Predicted"), help=N_("The column of predicted labels or numbers."), place=Place.DATA
        ),
    ] = ""
    score: Annotated[
        str,
        Name(
            N_("Score"),
            help=N_("A column that is higher for the positive class."),
            place=Place.DATA,
        ),
    ] = ""
    separation: Annotated[
        float,
        Number(
            N_("Separation"),
            0,
            10,
            slider=(0, 5),
            help=N_("How many standard deviations lie between the two classes’ scores."),
            place=Place.DATA,
        ),
    ] = 2.0
    moved: Annotated[
        tuple[tuple[float, ...], ...],
        ListOf(
            N_("Moved predictions"),
            ListOf("", _ANY, fewest=2, most=2),
            most=1_000,
            help=N_("Predictions that were dragged, each as row,value."),
            place=Place.NOWHERE,
        ),
    ] = ()
    threshold: Annotated[
        float | None,
        Number(
            N_("Threshold"),
            _ANY.low,
            _ANY.high,
            slider=(_ANY.low, _ANY.high),
            optional=N_("auto"),
            help=N_(
                "The least score called positive: by default ½, or the cheapest on another scale."
            ),
            place=Place.MEASURES,
        ),
    ] = None
    prevalence: Annotated[
        float | None,
        Number(
            N_("Prevalence"),
            0.0001,
            0.9999,
            slider=(0.001, 0.99),
            log=True,
            optional=N_("auto"),
            help=N_("The share of cases that are positive. Leave it empty for the observed one."),
            place=Place.MEASURES,
        ),
    ] = None
    cost_fn: Annotated[float, _cost(N_("Cost of a miss (FN)"))] = 1.0
    cost_fp: Annotated[float, _cost(N_("Cost of a false alarm (FP)"))] = 1.0
    measure: Annotated[
        str,
        Choice(
            N_("Highlight"),
            formulas.OF_CLASSES,
            help=N_("The measure whose cells are marked."),
            place=Place.MEASURES,
        ),
    ] = "sensitivity"
    bins: Annotated[
        int,
        Number(
            N_("Bins"),
            2,
            100,
            whole=True,
            slider=(2, 30),
            help=N_("How many bins of equal width the scores fall into."),
            place=Place.MEASURES,
        ),
    ] = 10
    seed: SeedSetting = 1
    view: Annotated[str, view_choice(_VIEWS)] = "matrix"
