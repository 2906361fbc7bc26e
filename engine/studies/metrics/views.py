"""What each view of the Metrics study shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.evaluation.confusion import Confusion, Ratio
from learnscope.engine.evaluation.ranking import Ranking
from learnscope.engine.evaluation.residuals import ErrorSums
from learnscope.engine.results.result import Layout, Note, Result, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.metrics import figures, measures, plots
from learnscope.engine.studies.metrics.evidence import Labelled, Numeric
from learnscope.engine.studies.metrics.measures import Measure, Measures

if TYPE_CHECKING:
    from learnscope.engine.studies.metrics.study import Metrics

OF_SCORES = {"scores": N_("Threshold")}
OF_CURVES = {"scores": N_("ROC curves")}
OF_LABELS = {"matrix": N_("Matrix"), "more": N_("More measures"), "averages": N_("Per class")}
OF_NUMBERS = {"errors": N_("Errors"), "formulas": N_("Formulas")}
LISTED = {"matrix": measures.FIRST, "more": measures.MORE, "averages": measures.AVERAGES}


def show_numbers(settings: "Metrics", evidence: Numeric) -> Result:
    predicted, notes = evidence.predicted.copy(), list(evidence.notes)
    for number, value in settings.moved:
        predicted[evidence.numbers == number] = value
    if settings.moved:
        notes.append(
            Note(_("You have moved some predictions."), {_("Put them back"): {"moved": ()}})
        )
    found = list(measures.of_numbers(ErrorSums.of(evidence.actual, predicted)).values())
    values = [Value(each.key, each.label, each.value, help=each.reason) for each in found]
    notes += [
        Note(f"{each.label}. {each.reason}") for each in found if each.key == "r2" and each.reason
    ]
    main = plots.predicted_against_actual(evidence, predicted, settings.moved)
    if settings.view == "formulas":
        return Result(
            values, [main, figures.formulas("formulas", found)], notes=notes, layout=Layout.HALVES
        )
    shown = [main, plots.losses(evidence.actual - predicted)]
    return Result(values, shown, [figures.measures_table(found)], notes, Layout.TABLES_BESIDE)


def listed_and_lit(settings: "Metrics", found: Measures) -> tuple[list[Measure], Measure]:
    """The measures that the view works out, and the one whose cells are marked."""
    listed = [found[key] for key in LISTED.get(settings.view, measures.FIRST)]
    return listed, next((each for each in listed if each.key == settings.measure), listed[0])


def values_of(settings: "Metrics", found: Measures) -> list[Value]:
    first = measures.MORE if settings.view == "more" else measures.FIRST
    return [
        Value(each.key, each.label, each.value, help=each.reason, headline=each.key in first)
        for each in found.values()
    ]


def skipped_class() -> Note:
    return Note(_("A class whose measure is undefined is left out of that average."))


@dataclass(frozen=True, eq=False)
class Judgement:
    """`prevalence` is None where the cases are taken as they are."""

    settings: "Metrics"
    evidence: Labelled
    prevalence: float | None

    def result(self) -> Result:
        settings, confusion = self.settings, self._confusion
        found = measures.of_classes(
            confusion, self._observed if self.evidence.are_independent else None
        )
        classes, positive = self._classes, self._classes[confusion.positive]
        caption = _("The positive class is “{name}”.").format(name=positive)
        tables = [
            figures.measures_table(list(found.values()), positive),
            figures.matrix_table(classes, confusion),
            figures.classes_table(classes, confusion),
        ]
        title = _("Confusion matrix: {about}").format(about=self.evidence.about)
        if settings.view == "scores" and (ranking := self._ranking) and ranking.has_both_classes:
            names = self._positive_and_rest
            curves = plots.ScorePlots(ranking, names, self._threshold, self._cheapest)
            matrix = figures.matrix(title, classes, confusion, caption=caption)
            shown = [curves.distributions(), curves.roc(), matrix, curves.precision_recall()]
            return Result(self._values(found), shown, tables, self._notes(), Layout.GRID)
        listed, lit = listed_and_lit(settings, found)
        typed = settings.matrix if self.evidence.is_typed else ()
        named = "" if settings.view == "averages" else positive
        shown = [
            figures.matrix(title, classes, confusion, lit, typed, caption=caption),
            figures.formulas(f"formulas-{settings.view}", listed, lit.key, named),
        ]
        tables = tables[::-1] if settings.view == "averages" else tables
        return Result(self._values(found), shown, tables, self._notes(), Layout.HALVES)

    @cached_property
    def _ranking(self) -> Ranking | None:
        ranking = self.evidence.ranking
        if ranking and self.prevalence is not None and ranking.has_both_classes:
            return _at_prevalence(ranking, self.prevalence)
        return ranking

    @cached_property
    def _cheapest(self) -> int:
        assert self._ranking is not None
        return self._ranking.cheapest(self.settings.cost_fn, self.settings.cost_fp)

    @cached_property
    def _threshold(self) -> float:
        assert self._ranking is not None
        if self.settings.threshold is not None:
            return self.settings.threshold
        scores = self._ranking.thresholds
        usual = plots.are_probabilities(scores[-1], scores[1])
        return 0.5 if usual else self._ranking.threshold_for(self._cheapest)

    @property
    def _by_threshold(self) -> bool:
        """Predicted labels stand until the threshold is moved, or is the subject of the view."""
        if self.evidence.ranking is None or self.evidence.confusion is None:
            return self.evidence.confusion is None
        two_classes = len(self.evidence.classes) == 2
        return self.settings.view == "scores" or (
            two_classes and self.settings.threshold is not None
        )

    @property
    def _positive_and_rest(self) -> tuple[str, str]:
        classes, positive = self.evidence.classes, self.evidence.classes[self.evidence.positive]
        return positive, classes[1] if len(classes) == 2 else _("not {name}").format(name=positive)

    @property
    def _classes(self) -> tuple[str, ...]:
        return self._positive_and_rest if self._by_threshold else self.evidence.classes

    @cached_property
    def _observed(self) -> Confusion:
        ranking, confusion = self.evidence.ranking, self.evidence.confusion
        if ranking and self._by_threshold:
            return ranking.confusion(ranking.step_at(self._threshold))
        assert confusion is not None
        return confusion

    @cached_property
    def _confusion(self) -> Confusion:
        if self.prevalence is None:
            return self._observed
        if not 0 < self._observed.ratio("prevalence").value < 1:
            message = _("The prevalence can be changed only where both classes occur.")
            raise InputError(message, "prevalence")
        return self._observed.at_prevalence(self.prevalence)

    def _values(self, found: Measures) -> list[Value]:
        settings, confusion = self.settings, self._confusion
        _tp, fn, fp, _tn = confusion.outcomes
        cost = Ratio(settings.cost_fn * fn + settings.cost_fp * fp, confusion.total).value
        values = [
            Value("positive", _("Positive class"), self._classes[confusion.positive]),
            *values_of(settings, found),
            Value("prevalence", _("Prevalence"), confusion.ratio("prevalence").value),
            Value(
                "cost", _("Cost per case"), cost, help=_("Of false negatives and false positives.")
            ),
        ]
        if ranking := self._ranking:
            more = {
                "auc": (_("AUC"), ranking.auc),
                "average_precision": (_("Average precision"), ranking.average_precision),
                "threshold": (_("Threshold"), self._threshold if self._by_threshold else None),
                "least_cost_threshold": (
                    _("Threshold of least cost"),
                    ranking.threshold_for(self._cheapest),
                ),
            }
            values += [
                Value(key, label, value, headline=False) for key, (label, value) in more.items()
            ]
        return values

    def _notes(self) -> list[Note]:
        notes, ranking = list(self.evidence.notes), self._ranking
        if self.prevalence is not None:
            text = _("Counts are re-weighted from a prevalence of {old:.3g} to {new:.3g}.")
            text = text.format(new=self.prevalence, old=self._observed.ratio("prevalence").value)
            notes.append(Note(text, {_("Use the observed"): {"prevalence": None}}))
        if ranking and not ranking.has_both_classes:
            text = _("All cases or none are “{name}”, so there is no ROC curve and no AUC.")
            notes.append(Note(text.format(name=self._positive_and_rest[0])))
        # A model scores whichever class is positive, so only a column can be the wrong way round.
        elif ranking and ranking.auc < 0.4 and self.settings.source == "columns":
            text = _("Scores are lower for “{name}”. Should another class be the positive one?")
            notes.append(Note(text.format(name=self._positive_and_rest[0])))
        if (
            self.settings.view == "averages"
            and np.isnan([self._confusion.per_class(m) for m in ("precision", "sensitivity")]).any()
        ):
            notes.append(skipped_class())
        return notes


@cached
def _at_prevalence(ranking: Ranking, prevalence: float) -> Ranking:
    return ranking.at_prevalence(prevalence)
