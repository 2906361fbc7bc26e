"""The run of the Metrics study, and how its controls follow one another."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables import roles
from learnscope.engine.evaluation.confusion import Confusion
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState, Place
from learnscope.engine.studies.base import UpstreamStudy, fallback_note
from learnscope.engine.studies.common.corrections import column_corrections
from learnscope.engine.studies.metrics import evidence, multiclass, views
from learnscope.engine.studies.metrics.evidence import (
    Columns,
    Evidence,
    Labelled,
    Multiclass,
    Numeric,
)
from learnscope.engine.studies.metrics.figures import MOST_WRITTEN
from learnscope.engine.studies.metrics.plots import are_probabilities
from learnscope.engine.studies.metrics.settings import UPSTREAM_STUDIES, MetricsSettings

_COLUMNS = ("actual", "predicted", "score")
_USUAL_PREVALENCE = 0.3


class Metrics(MetricsSettings):
    owned: ClassVar = {"source": ("prevalence", "moved")}

    def run(self, data: Source) -> Run:
        found = yield from self._evidence(data)
        if self._overlooks(data):
            text = _("“{name}” has predictions too.").format(name=_(data.title))
            note = Note(text, {_("Judge those"): {"source": "columns"}})
            found = replace(found, notes=(*found.notes, note))
        if isinstance(found, Numeric):
            yield partial(views.show_numbers, self, found)
        elif isinstance(found, Multiclass):
            yield partial(multiclass.show, self, found)
        else:
            prevalence = None if self.source == "scores" else self.prevalence
            yield views.Judgement(self, found, prevalence).result

    def upstream_study(self) -> str | None:
        return self.source if self.source in UPSTREAM_STUDIES else None

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        if self.source != "columns" or self._columns(chosen):
            return None
        reason = _("No column of “{name}” is picked as predicted or as a score.")
        actions = {_(title): {"source": name} for name, title in list(UPSTREAM_STUDIES.items())[:2]}
        return fallback_note(reason.format(name=_(chosen.title)), _("its typed matrix"), actions)

    def available_views(self, data: Source) -> dict[str, str]:
        columns = self._columns(data)
        if self.source == "numbers" or (columns and columns.are_numeric):
            return views.OF_NUMBERS
        if isinstance(data, UpstreamStudy) and not data.study.predicts_classes(data.data):
            return views.OF_NUMBERS
        if self.upstream_study():
            return views.OF_LABELS | (views.OF_CURVES if self._averages(data) else views.OF_SCORES)
        has_scores = self.source == "scores" or (columns and columns.score)
        return (views.OF_SCORES if has_scores else {}) | views.OF_LABELS

    def control_states(self, data: Source) -> dict[str, ControlState]:
        offered, columns = self.available_views(data), self._columns(data)
        judges_classes, simulated = "matrix" in offered, self.source in {"scores", "numbers"}
        is_typed, has_positive = (
            self.source == "matrix",
            judges_classes and not self._averages(data),
        )
        has_threshold = has_positive and "scores" in offered
        shown_if = {
            **dict.fromkeys(data.keys(), bool(self.upstream_study())),
            **dict.fromkeys(("cost_fn", "cost_fp"), has_positive),
            "data": bool(self.upstream_study()) or self.source == "columns",
            "matrix": is_typed,
            "classes": is_typed or self.source == "scores",
            "separation": self.source == "scores",
            "seed": simulated,
        }
        states = {key: ControlState(hidden=not shown) for key, shown in shown_if.items()}
        listed = views.LISTED.get(self.view if self.view in offered else next(iter(offered)), {})
        states |= {
            "view": ControlState(options=offered, automatic=next(iter(offered))),
            "measure": ControlState(options=listed, automatic=next(iter(listed), None)),
            "threshold": self._threshold_state(columns) if has_threshold else HIDDEN,
            "prevalence": ControlState(automatic=self._usual_prevalence(), hidden=not has_positive),
        }
        if judges_classes and (columns or self.upstream_study()):
            states["positive"] = ControlState(
                place=Place.DATA, options=_classes_of(columns) if columns else None
            )
        names = (
            [*data.table.by_name]
            if isinstance(data, TableSource) and self.source == "columns"
            else []
        )
        for field in _COLUMNS:
            found = getattr(columns, field, None)
            options = {"": _("none")} | {name: name for name in names}
            states[field] = ControlState(options=options, automatic=found and found.name)
        return states

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        picked = {"source": "columns"} if {*_COLUMNS} & {*changed} else {}
        return picked | self._resized(changed)

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        changes: dict[str, Any] = {}
        if "data" in changed and isinstance(data, TableSource) and not self.upstream_study():
            changes["source"] = "columns"
        is_other = {"source", *_COLUMNS} & {*changed} or changes
        if is_other and "matrix" not in changed:
            with suppress(InputError):  # a column that is gone, which `corrections` mends
                changes["view"] = next(iter(self.available_views(data)))
        return changes

    def corrections(self, data: Source, before: Source) -> Changes:
        if self.source == "columns" and not isinstance(data, TableSource):
            return {"source": "matrix"} if data.id != before.id else {}
        if changes := column_corrections({f: getattr(self, f) for f in _COLUMNS}, data, before):
            return changes
        if self.moved and data != before and self.source != "numbers":
            changes["moved"] = ()
        offered = self.available_views(data)
        if self.view not in offered and not self.upstream_study():
            changes["view"] = next(iter(offered))
        low, high = self._threshold_state(self._columns(data)).span or (0, 1)
        if "scores" in offered and self.threshold is not None and not low <= self.threshold <= high:
            changes["threshold"] = None
        return changes

    def _resized(self, changed: Collection[str]) -> dict[str, Any]:
        """The names and the counts of a typed matrix follow one another."""
        if "matrix" in changed:
            names = self.classes if len(self.classes) == len(self.matrix) else "ABCDEFGHIJKL"
            return {
                "source": "matrix",
                "classes": tuple(names[: len(self.matrix)]),
            }
        size = len(self.classes)
        if "classes" not in changed or not 2 <= size <= MOST_WRITTEN or self.source != "matrix":
            return {}
        return {
            "matrix": [[*row, *[0] * size][:size] for row in [*self.matrix, *[()] * size][:size]]
        }

    def _evidence(self, data: Source) -> Task[Evidence]:
        if isinstance(data, UpstreamStudy):
            try:
                return (yield from _borrowed(data))
            except InputError as error:
                is_lenders = error.field.partition(".")[0] in data.study.kinds()
                raise (error.within(self.source) if is_lenders else error) from None
        if isinstance(data, TableSource) and (columns := self._columns(data)):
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
        if self.source != "columns" or not isinstance(data, TableSource):
            return None
        return evidence.find_columns(data, self.actual, self.predicted, self.score)

    def _averages(self, data: Source) -> bool:
        """Whether no class is positive, as far as can be told without a run."""
        if isinstance(data, UpstreamStudy):
            data = data.data
            if not isinstance(data, TableSource):
                return data.has_population and isinstance(data, Plane) and data.classes > 2
            return roles.is_averaged(data.response.distinct, data.positive)
        if isinstance(data, TableSource) and (columns := self._columns(data)) and not columns.score:
            return roles.is_averaged(columns.actual.distinct, data.positive)
        return False

    def _overlooks(self, data: Source) -> bool:
        """Whether the user's own matrix or simulation is shown, though a table could be judged."""
        if self.source == "columns" or not isinstance(data, TableSource):
            return False
        return evidence.find_columns(data, "", "", "") is not None

    def _usual_prevalence(self) -> float | None:
        if self.source == "scores":
            return _USUAL_PREVALENCE
        total = sum(map(sum, self.matrix))
        return sum(self.matrix[0]) / total if self.source == "matrix" and total else None

    @staticmethod
    def _threshold_state(columns: Columns | None) -> ControlState:
        if columns and columns.score and not are_probabilities(*(span := columns.score.span)):
            return ControlState(span=span)
        return ControlState(span=(0, 1), automatic=0.5)


@cached_task
def _borrowed(borrowed: UpstreamStudy) -> Task[Evidence]:
    # It loads every tab that lends a model, which a typed matrix should not wait for.
    from learnscope.engine.studies.metrics.upstream import predictions_of

    predictions = yield from predictions_of(borrowed.study, borrowed.data)
    return evidence.from_model(predictions, borrowed.data)


def _classes_of(columns: Columns) -> dict[str, str]:
    levels = columns.actual.as_categories.levels if columns.actual.distinct <= 200 else ()
    return {"": _("automatic")} | {name: name for name in levels or ()}
