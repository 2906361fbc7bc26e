"""The settings of the Metrics study, and its run."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from engine.cache import cached_stage
from engine.data.source import Source
from engine.data.tabular import TableData
from engine.errors import InputError
from engine.evaluation.confusion import Confusion
from engine.fields import HIDDEN, Choice, Name, Number, Offer, Place, Several, Texts
from engine.i18n import N_, _
from engine.progress import Run, Stage
from engine.results import Note
from engine.settings import Changes
from engine.studies import STUDIES
from engine.studies.metrics import evidence, measures, views
from engine.studies.metrics.boards import MOST_WRITTEN
from engine.studies.metrics.evidence import Columns, Labelled, Numeric
from engine.studies.metrics.plots import are_probabilities
from engine.study import Borrowed, SeedSetting, Study, instead

_LENDERS = {name: entry.lends for name, entry in STUDIES.items() if entry.lends}
_SOURCES = {
    "matrix": N_("A typed matrix"),
    "scores": N_("Simulated scores"),
    "numbers": N_("Simulated numbers"),
    "columns": N_("Columns of a table"),
    **_LENDERS,
}
_COLUMNS = ("actual", "predicted", "score")
_ANY = Number("", -1e100, 1e100)
_USUAL_PREVALENCE = 0.3


@dataclass(frozen=True)
class _Count(Number):
    def refuse(self, raw: Any) -> InputError:
        if str(raw).strip().startswith(("-", "−")):
            return InputError(_("A count cannot be negative, as {given} is.").format(given=raw))
        return super().refuse(raw)


def _cost(label: str) -> Number:
    about = N_("What one error of this kind costs. Only the ratio of the two moves the threshold.")
    return Number(label, 0, 1e9, slider=(1, 200), log=True, help=about, place=Place.MEASURES)


class Metrics(Study):
    source: Annotated[
        str,
        Choice(
            N_("Judge"), _SOURCES, help=N_("Where the predictions come from."), place=Place.MODEL
        ),
    ] = "matrix"
    matrix: Annotated[
        tuple[tuple[int, ...], ...],
        Several(
            N_("Counts"),
            Several("", _Count("", 0, 1e12, whole=True), fewest=2, most=MOST_WRITTEN),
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
        Several(
            N_("Moved predictions"),
            Several("", _ANY, fewest=2, most=2),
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
            N_("Light up"),
            measures.OF_CLASSES,
            help=N_("The measure whose cells are marked."),
            place=Place.MEASURES,
        ),
    ] = "sensitivity"
    seed: SeedSetting = 1
    view: Annotated[
        str,
        Choice(
            N_("View"),
            views.OF_SCORES | views.OF_LABELS | views.OF_NUMBERS,
            help=N_("Which plots to show."),
            place=Place.VIEWS,
        ),
    ] = "matrix"

    def run(self, data: Source) -> Run:
        found = yield from self._evidence(data)
        if isinstance(found, Numeric):
            yield partial(views.show_numbers, self, found)
        else:
            prevalence = None if self.source == "scores" else self.prevalence
            yield views.Judgement(self, found, prevalence).result

    def lender(self) -> str | None:
        return self.source if self.source in _LENDERS else None

    def objection(self, chosen: Source, shown: Source) -> Note | None:
        if self.source != "columns" or self._columns(chosen):
            return None
        reason = _("No column of “{name}” is picked as predicted or as a score.")
        actions = {_(title): {"source": name} for name, title in list(_LENDERS.items())[:2]}
        return instead(reason.format(name=_(chosen.title)), _("its typed matrix"), actions)

    def offers(self, data: Source) -> dict[str, Offer]:
        offered, columns = self._views(data), self._columns(data)
        judges_classes, simulated = "matrix" in offered, self.source in {"scores", "numbers"}
        is_typed = self.source == "matrix"
        shown_if = {
            **dict.fromkeys(data.keys(), bool(self.lender())),
            **dict.fromkeys(("cost_fn", "cost_fp"), judges_classes),
            "data": bool(self.lender()) or self.source == "columns",
            "matrix": is_typed,
            "classes": is_typed or self.source == "scores",
            "separation": self.source == "scores",
            "seed": simulated,
        }
        offers = {key: Offer(hidden=not shown) for key, shown in shown_if.items()}
        listed = views.LISTED.get(self.view if self.view in offered else next(iter(offered)), {})
        offers |= {
            "view": Offer(options=offered, automatic=next(iter(offered))),
            "measure": Offer(options=listed, automatic=next(iter(listed), None)),
            "threshold": self._threshold_offer(columns) if "scores" in offered else HIDDEN,
            "prevalence": Offer(automatic=self._usual_prevalence(), hidden=not judges_classes),
        }
        if judges_classes and (columns or self.lender()):
            offers["positive"] = Offer(
                place=Place.DATA, options=_classes_of(columns) if columns else None
            )
        names = (
            [*data.table.by_name]
            if isinstance(data, TableData) and self.source == "columns"
            else []
        )
        for field in _COLUMNS:
            found = getattr(columns, field, None)
            options = {"": _("none")} | {name: name for name in names}
            offers[field] = Offer(options=options, automatic=found and found.name)
        return offers

    def follow(self, data: Source, changed: Collection[str]) -> Changes:
        changes: dict[str, Any] = {}
        if "data" in changed and isinstance(data, TableData) and not self.lender():
            changes["source"] = "columns"
        elif "data" in changed and self.source == "columns":
            changes["source"] = "matrix"
        if isinstance(data, TableData) and ({"data", "data.table"} & {*changed}):
            changes |= {
                f: ""
                for f in _COLUMNS
                if "data" in changed or not data.table.find(getattr(self, f))
            }
        if {*_COLUMNS} & {*changed}:
            changes["source"] = "columns"
        changes |= self._resized(changed)
        changes = {key: raw for key, raw in changes.items() if key not in changed}
        offered = self.changed(changes)._views(data)
        is_other = {"source", *_COLUMNS} & {*changed, *changes} and "matrix" not in changed
        if is_other:
            changes |= {"threshold": None, "prevalence": None, "moved": ()}
        if is_other or (self.view not in offered and not self.lender()):
            changes["view"] = next(iter(offered))
        return changes

    def _resized(self, changed: Collection[str]) -> dict[str, Any]:
        """The names and the counts of a typed matrix follow one another."""
        if "matrix" in changed:
            names = self.classes if len(self.classes) == len(self.matrix) else "ABCDEFGHIJKL"
            return {
                "source": "matrix",
                "classes": tuple(names[: len(self.matrix)]),
                "prevalence": None,
            }
        size = len(self.classes)
        if "classes" not in changed or not 2 <= size <= MOST_WRITTEN or self.source != "matrix":
            return {}
        return {
            "matrix": [[*row, *[0] * size][:size] for row in [*self.matrix, *[()] * size][:size]]
        }

    def _evidence(self, data: Source) -> Stage[Labelled | Numeric]:
        if isinstance(data, Borrowed):
            return (yield from _borrowed(data))
        if isinstance(data, TableData) and (columns := self._columns(data)):
            return evidence.from_columns(data, columns)
        if self.source == "numbers":
            return evidence.simulated_numbers(self.seed)
        size = 2 if self.source == "scores" else len(self.matrix)
        if len({*self.classes} - {""}) != len(self.classes) or len(self.classes) < size:
            raise InputError(_("Give {count} different names.").format(count=size), "classes")
        if self.source == "scores":
            prevalence = self.prevalence or _USUAL_PREVALENCE
            return evidence.simulated_scores(
                self.classes[:2], prevalence, self.separation, self.seed
            )
        if any(len(row) != size for row in self.matrix):
            raise InputError(_("The matrix must have as many columns as rows."), "matrix")
        if len(self.classes) > size:
            raise InputError(_("Give {count} different names.").format(count=size), "classes")
        return Labelled(
            _("typed"),
            self.classes,
            0,
            Confusion(np.array(self.matrix, dtype=float)),
            is_typed=True,
        )

    def _columns(self, data: Source) -> Columns | None:
        if self.source != "columns" or not isinstance(data, TableData):
            return None
        return evidence.find_columns(data, self.actual, self.predicted, self.score)

    def _views(self, data: Source) -> dict[str, str]:
        columns = self._columns(data)
        if self.source == "numbers" or (columns and columns.are_numeric):
            return views.OF_NUMBERS
        if isinstance(data, Borrowed) and not data.study.predicts_classes(data.data):
            return views.OF_NUMBERS
        if self.lender():
            return views.OF_LABELS | views.OF_SCORES
        has_scores = self.source == "scores" or (columns and columns.score)
        return (views.OF_SCORES if has_scores else {}) | views.OF_LABELS

    def _usual_prevalence(self) -> float | None:
        if self.source == "scores":
            return _USUAL_PREVALENCE
        total = sum(map(sum, self.matrix))
        return sum(self.matrix[0]) / total if self.source == "matrix" and total else None

    @staticmethod
    def _threshold_offer(columns: Columns | None) -> Offer:
        if columns and columns.score and not are_probabilities(*(span := columns.score.span)):
            return Offer(span=span)
        return Offer(span=(0, 1), automatic=0.5)


@cached_stage
def _borrowed(borrowed: Borrowed) -> Stage[Labelled | Numeric]:
    predictions = yield from borrowed.study.predictions(borrowed.data)
    return evidence.from_model(predictions, getattr(borrowed.data, "positive", ""))


def _classes_of(columns: Columns) -> dict[str, str]:
    levels = columns.actual.as_categories.levels if columns.actual.distinct <= 200 else ()
    return {"": _("automatic")} | {name: name for name in levels or ()}
