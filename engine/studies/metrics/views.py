"""What each view of the Metrics study shows."""

from dataclasses import replace

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.confusion import Ratio
from learnscope.engine.evaluation.measures import MACRO, OF_CLASSES, macro_average
from learnscope.engine.evaluation.residuals import ErrorSums
from learnscope.engine.results.result import Column, Layout, Note, Result, Value
from learnscope.engine.studies.metrics import calibration_view, figures, formulas, plots, roc_view
from learnscope.engine.studies.metrics.binary import BinaryAnalysis
from learnscope.engine.studies.metrics.cases import MulticlassCases, NumericCases
from learnscope.engine.studies.metrics.choosing import choosing_notes
from learnscope.engine.studies.metrics.formulas import WorkedMeasure, WorkedMeasures
from learnscope.engine.studies.metrics.settings import LISTED, OF_SCORES, MetricsSettings

_MOST_BUTTONS = 4


def show_numbers(settings: MetricsSettings, cases: NumericCases) -> Result:
    """Numeric predictions against the actual values, with any that the user has dragged."""
    predicted, notes = cases.predicted.copy(), list(cases.notes)
    for number, value in settings.moved:
        predicted[cases.numbers == number] = value
    if settings.moved:
        notes.append(
            Note(_("You have moved some predictions."), {_("Put them back"): {"moved": ()}})
        )
    measures = list(formulas.of_numbers(ErrorSums.of(cases.actual, predicted)).values())
    values = [Value(each.key, each.label, each.value, help=each.reason) for each in measures]
    notes += [
        Note(f"{each.label}. {each.reason}")
        for each in measures
        if each.key == "r2" and each.reason
    ]
    main = plots.predicted_against_actual(cases, predicted, settings.moved)
    if settings.view == "formulas":
        return Result(
            values,
            [main, figures.formulas("formulas", measures)],
            notes=notes,
            layout=Layout.HALVES,
        )
    shown = [main, plots.losses(cases.actual - predicted)]
    return Result(values, shown, [figures.measures_table(measures)], notes, Layout.TABLES_BESIDE)


def _listed_and_highlighted(
    settings: MetricsSettings, measures: WorkedMeasures
) -> tuple[list[WorkedMeasure], WorkedMeasure]:
    """The measures that the view works out, and the one whose cells are marked."""
    listed = [measures[key] for key in LISTED.get(settings.view, formulas.BASIC)]
    return listed, next((each for each in listed if each.key == settings.measure), listed[0])


def _values_of(settings: MetricsSettings, measures: WorkedMeasures) -> list[Value]:
    first = formulas.MORE if settings.view == "more" else formulas.BASIC
    return [
        Value(each.key, each.label, each.value, help=each.reason, headline=each.key in first)
        for each in measures.values()
    ]


def _skipped_class_note() -> Note:
    return Note(_("A class whose measure is undefined is left out of that average."))


def show_binary(analysis: BinaryAnalysis) -> Result:
    """One class against the rest: the matrix with its measures, or the threshold's plots."""
    settings, confusion = analysis.settings, analysis.confusion
    measures = formulas.of_classes(
        confusion, analysis.observed if analysis.cases.are_independent else None
    )
    classes, positive = analysis.classes, analysis.classes[confusion.positive]
    caption = _("The positive class is “{name}”.").format(name=positive)
    tables = [
        figures.measures_table(list(measures.values()), positive),
        figures.matrix_table(classes, confusion),
        figures.classes_table(classes, confusion),
    ]
    title = _("Confusion matrix: {about}").format(about=analysis.about)
    if settings.view in OF_SCORES and (ranking := analysis.ranking) and ranking.has_both_classes:
        names = analysis.positive_and_rest
        curves = plots.ScorePlots(
            ranking,
            names,
            analysis.threshold,
            analysis.suggested_step,
            analysis.score_label,
            analysis.sets_model,
        )
        values, notes = _binary_values(analysis, measures), _binary_notes(analysis)
        if settings.view == "roc":
            shown, steps = roc_view.plots_and_table(curves)
            return Result(values, shown, [steps], notes, Layout.TABLES_TALL)
        matrix = figures.matrix(title, classes, confusion, caption=caption)
        shown = [curves.distributions(), curves.roc(), matrix, curves.precision_recall()]
        return Result(values, shown, tables, notes, Layout.GRID)
    if settings.view == "calibration":
        shown, bins = calibration_view.plots_and_table(analysis)
        values, notes = _binary_values(analysis, measures), _binary_notes(analysis)
        return Result(values, shown, [bins], notes, Layout.TABLES_BESIDE)
    listed, highlighted = _listed_and_highlighted(settings, measures)
    typed = settings.matrix if analysis.cases.is_typed else ()
    view = "scores" if settings.view in OF_SCORES else settings.view
    named = "" if settings.view == "averages" else positive
    shown = [
        figures.matrix(title, classes, confusion, highlighted, typed, caption=caption),
        figures.formulas(f"formulas-{view}", listed, highlighted.key, named),
    ]
    tables = tables[::-1] if settings.view == "averages" else tables
    return Result(
        _binary_values(analysis, measures), shown, tables, _binary_notes(analysis), Layout.HALVES
    )


def _binary_values(analysis: BinaryAnalysis, measures: WorkedMeasures) -> list[Value]:
    settings, confusion = analysis.settings, analysis.confusion
    _tp, fn, fp, _tn = confusion.outcomes
    cost = Ratio(settings.cost_fn * fn + settings.cost_fp * fp, confusion.total).value
    values = [
        Value("positive", _("Positive class"), analysis.classes[confusion.positive]),
        *_values_of(settings, measures),
        Value("prevalence", _("Prevalence"), confusion.ratio("prevalence").value),
        Value("cost", _("Cost per case"), cost, help=_("Of false negatives and false positives.")),
    ]
    if ranking := analysis.ranking:
        of_model = analysis.model.threshold if analysis.model else None
        more = {
            "auc": (_("AUC"), ranking.auc),
            "average_precision": (_("Average precision"), ranking.average_precision),
            "threshold": (
                _("Threshold"),
                analysis.threshold if analysis.by_threshold else of_model,
            ),
            "least_cost_threshold": (
                _("Threshold of least cost"),
                None if (step := analysis.suggested_step) is None else ranking.threshold_for(step),
            ),
        }
        values += [Value(key, label, value, headline=False) for key, (label, value) in more.items()]
        if is_shown := settings.view == "calibration":
            values = [
                replace(v, headline=v.key in {"positive", "prevalence", "auc"}) for v in values
            ]
        values += calibration_view.probability_values(analysis, is_shown)
    return values


def _binary_notes(analysis: BinaryAnalysis) -> list[Note]:
    notes, ranking = [*choosing_notes(analysis), *analysis.cases.notes], analysis.ranking
    if analysis.prevalence is not None:
        text = _("Counts are re-weighted from a prevalence of {old:.3g} to {new:.3g}.")
        text = text.format(new=analysis.prevalence, old=analysis.observed.ratio("prevalence").value)
        notes.append(Note(text, {_("Use the observed"): {"prevalence": None}}))
    if ranking and not ranking.has_both_classes:
        text = _("All cases or none are “{name}”, so there is no ROC curve and no AUC.")
        notes.append(Note(text.format(name=analysis.positive_and_rest[0])))
    # A model scores whichever class is positive, so only a column can be the wrong way round.
    elif ranking and ranking.auc < 0.4 and analysis.settings.source == "columns":
        text = _("Scores are lower for “{name}”. Should another class be the positive one?")
        notes.append(Note(text.format(name=analysis.positive_and_rest[0])))
    if (
        analysis.settings.view == "averages"
        and np.isnan([analysis.confusion.per_class(m) for m in ("precision", "sensitivity")]).any()
    ):
        notes.append(_skipped_class_note())
    return notes


def show_multiclass(settings: MetricsSettings, cases: MulticlassCases) -> Result:
    """More than two classes with none positive, where measures are macro averages."""
    classes, confusion = cases.classes, cases.confusion
    measures = formulas.of_all_classes(confusion, confusion if cases.are_independent else None)
    areas = {
        key: np.array([ranking.area(key) for ranking in cases.rankings])
        for key in (("auc", "average_precision") if cases.rankings else ())
    }
    has_curves = settings.view == "scores" and any(r.has_both_classes for r in cases.rankings)
    values = [
        *_values_of(settings, measures),
        *(
            Value(key, _(MACRO[key]), float(macro_average(each)), headline=has_curves)
            for key, each in areas.items()
        ),
        Value("classes", _("Classes"), len(classes), headline=False),
        *_undefined_binary_values(),
    ]
    if cases.rankings:
        why = _("Undefined: these scores are not probabilities.") * (cases.log_loss is None)
        values.append(Value("log_loss", _("Log loss"), cases.log_loss, help=why, headline=False))
    by_class = [Column(key, _(OF_CLASSES[key]), each) for key, each in areas.items()]
    tables = [
        figures.measures_table([m for key, m in measures.items() if not key.startswith("macro_")]),
        figures.matrix_table(classes, confusion),
        figures.classes_table(classes, confusion, *by_class),
    ]
    notes = [*cases.notes, *_positive_class_notes(settings, cases)]
    if np.isnan([*map(confusion.per_class, ("precision", "sensitivity")), *areas.values()]).any():
        notes.append(_skipped_class_note())
    if has_curves:
        shown = plots.curves_by_class(classes, cases.rankings)
    else:
        listed, highlighted = _listed_and_highlighted(settings, measures)
        title = _("Confusion matrix: {about}").format(about=cases.about)
        caption = _("A macro average takes each class in turn as positive.")
        shown = [
            figures.matrix(title, classes, confusion, highlighted, caption=caption),
            figures.formulas(f"formulas-{settings.view}", listed, highlighted.key),
        ]
    tables = tables[::-1] if has_curves or settings.view == "averages" else tables
    return Result(values, shown, tables, notes, Layout.HALVES)


def _undefined_binary_values() -> list[Value]:
    labels = {
        "positive": _("Positive class"),
        "prevalence": _("Prevalence"),
        "cost": _("Cost per case"),
    }
    why = _("No class is positive.")
    return [Value(key, label, None, help=why, headline=False) for key, label in labels.items()]


def _positive_class_notes(settings: MetricsSettings, cases: MulticlassCases) -> list[Note]:
    is_set = settings.threshold is not None or settings.prevalence is not None
    if not (is_set or (settings.view == "scores" and cases.can_pick_class)):
        return []
    names = cases.classes if cases.can_pick_class else ()
    actions = {name: {"positive": name} for name in names if len(names) <= _MOST_BUTTONS}
    return [Note(_("A threshold or a prevalence applies only with a positive class."), actions)]
