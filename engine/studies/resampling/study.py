"""The Resampling study, and how its controls follow one another."""

from collections.abc import Collection
from functools import partial
from typing import Any

from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import WITHOUT_PREFIX, Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.leaderboard import measure_names
from learnscope.engine.evaluation.measures import MEAN_LOSSES, measures_for
from learnscope.engine.evaluation.statistic import usual_statistic
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.grid import tunable_settings
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState, Place
from learnscope.engine.studies.base import (
    LabelledPredictions,
    fallback_note,
)
from learnscope.engine.studies.common.bootstrap_settings import (
    FEWER_SAMPLES,
    MANY_ROWS,
    USUAL_SAMPLES,
)
from learnscope.engine.studies.common.path_plots import path_states
from learnscope.engine.studies.common.table_fit import TableFit
from learnscope.engine.studies.resampling import response, sizes, statistic_view
from learnscope.engine.studies.resampling.grid_state import grid_state
from learnscope.engine.studies.resampling.rivals import unnested
from learnscope.engine.studies.resampling.runs import ResamplingRuns
from learnscope.engine.studies.resampling.settings import RESAMPLED_MODELS, ResamplingSettings
from learnscope.engine.studies.scenes.fits import fit_to_all_rows

_OF_STATISTIC = ("statistic", "level", "shown")
_OF_FITTING = ("data.test", "data.ignored", "data.missing", "data.baseline")


class Resampling(ResamplingSettings):
    """Estimates a model's test error, tunes it, compares models, and tests the estimators."""

    predicts_out_of_fold = True

    def run(self, data: Source) -> Run:
        if self.view == "statistic" and is_table(data):
            return statistic_view.run(self, data)
        return ResamplingRuns(self, data).run()

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        return ResamplingRuns(self, data).predictions()

    def table_fit(self, data: TableSource) -> Task[TableFit]:
        return fit_to_all_rows(data, self.model, self.predicts_classes(data), self.seed)

    def unnested_models(self, data: Source) -> tuple[Model, ...]:
        of_classes = self.predicts_classes(data)
        if self.view == "compare":
            return tuple(unnested(self.model, self.rivals_on(data), self.scheme, of_classes))
        if self.view in {"judge", "statistic"}:  # on fresh samples, or with no model
            return ()
        is_searched = self.view in {"tune", "choose", "nested"}
        return (*([] if is_searched else [self.model]), *self.model.parts(of_classes))

    def can_use(self, data: Source) -> bool:
        return data.is_table or data.has_population or sizes.row_count(data) > 1

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("The canvas has too few points; add some on the KNN tab.")
        return None if self.can_use(chosen) else fallback_note(reason, _(shown.title))

    def view_conditions(self, data: Source) -> dict[str, bool]:
        has_path, has_test_sets = bool(self.model.path.field), not self.scheme.is_bootstrap
        return {
            "tune": has_path or bool(tunable_settings(self.model)),
            "choose": has_path,
            "nested": (has_path or bool(self.grid)) and has_test_sets,
            "learning": has_test_sets and self.method != "loo",
            "judge": data.has_population,
            "statistic": data.is_table,
        }

    def control_states(self, data: Source) -> dict[str, ControlState]:
        if self.view == "statistic" and is_table(data):
            return self._statistic_states(data)
        of_classes, scheme, simulates = (
            self.predicts_classes(data),
            self.scheme,
            self.view == "judge",
        )
        suited = {
            k: m.title for k, m in RESAMPLED_MODELS.items() if response.suits_response(m(), data, m)
        }
        rivals = {
            k: m.title
            for k, m in RESAMPLED_MODELS.items()
            if response.suits_response(self.model, data, m)
        }
        measures = measures_for(of_classes)
        measures = {
            k: v for k, v in measures.items() if k in MEAN_LOSSES or not scheme.is_bootstrap
        }
        shown_if = {
            "method": not simulates,
            "folds": scheme.has_folds or simulates,
            "holdout": self.method in {"holdout", "subsampling"} and not simulates,
            "repeats": self.method in {"subsampling", "repeated"} and not simulates,
            "samples": scheme.is_bootstrap or simulates,
            "experiments": simulates,
            "split": self.view == "estimate",
            "positive": of_classes,
            "exposure": self.model.has(Capability.EXPOSURE),
        }
        secondary = (
            "data.spread",
            "model.metric",
            "model.weights",
            "model.min_leaf",
            "model.base.min_leaf",
        )
        return {
            **{key: ControlState(hidden=not shown) for key, shown in shown_if.items()},
            **dict.fromkeys(secondary, ControlState(place=Place.MORE)),
            **path_states(
                self.model, sizes.min_training_size(scheme, data), data.predictor_levels.values()
            ),
            "model": ControlState(options=suited | {self.model.id: self.model.title}),
            "rivals": ControlState(
                options=rivals, automatic=self.rivals_on(data), hidden=self.view != "compare"
            ),
            "measure": ControlState(
                options=measures, automatic=next(iter(measures)), hidden=simulates
            ),
            "rank_by": ControlState(
                options={name: measures[name] for name in self._rankable(data) if name in measures},
                automatic=next(iter(measures)) if self.measure == "auto" else self.measure,
                hidden=self.view != "compare",
            ),
            "grid": self._grid_state(data),
            "view": self._view_state(data),
            **dict.fromkeys(["data.test", *_OF_STATISTIC], HIDDEN),
        }

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        return {"rank_by": "auto"} if "measure" in changed else {}

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        changes: dict[str, Any] = {}
        if {"data", "data.time", "data.group"} & {*changed}:
            # Each further forward fold makes the first training set smaller.
            changes["folds"] = 5 if self.method == "forward" else 10
        if {"data", "data.target", "data.time", "view"} & {*changed}:
            stratifies = self.view == "compare" and data.is_table and self.predicts_classes(data)
            shuffled = "stratified" if stratifies else "kfold"
            changes["method"] = "forward" if data.has_times else shuffled
        if {"data", "view"} & {*changed}:
            is_quick = self.view == "statistic" and data.is_table and data.shape()[0] <= MANY_ROWS
            changes["samples"] = USUAL_SAMPLES if is_quick else FEWER_SAMPLES
        if {"data", "model"} & {*changed}:
            of_model = self.model.defaults_for(same_units=data.shares_unit)
            changes |= {f"model.{key}": raw for key, raw in of_model.items()}
        return changes

    def corrections(self, data: Source, before: Source) -> Changes:
        suits_response = partial(response.suits_response, self.model, data)
        if not suits_response(self.model):
            return {"model": ResamplingSettings.model.id}
        changes = self.model.part_corrections(suits_response)
        if (
            rivals := tuple(r for r in self.rivals if r.name or suits_response(r.model))
        ) != self.rivals:
            changes["rivals"] = rivals
        most = sizes.most_folds(self.scheme, data)
        if self.folds > most and (self.scheme.has_folds or self.view == "judge"):
            changes["folds"] = most
        fits_task = self.measure in measures_for(self.predicts_classes(data))
        if self.measure != "auto" and (
            not fits_task or (self.scheme.is_bootstrap and self.measure not in MEAN_LOSSES)
        ):
            changes["measure"] = "auto"
        if self.rank_by != "auto" and self.rank_by not in self._rankable(data):
            changes["rank_by"] = "auto"
        if self.statistic and data is not before and is_table(data):
            changes |= statistic_view.statistic_correction(self.statistic, data, before)
        rows = sizes.min_training_size(self.scheme, data)
        return changes | self.model.clamp_complexity(rows, data.predictor_levels.values())

    def _statistic_states(self, data: TableSource) -> dict[str, ControlState]:
        """A statistic has no model, no response and no splits."""
        used = {"samples", "seed", *_OF_STATISTIC}
        unused = [*(key for key in self.flat() if key not in used), *WITHOUT_PREFIX, *_OF_FITTING]
        return {
            **dict.fromkeys(unused, HIDDEN),
            "statistic": ControlState(automatic=usual_statistic(data)),
            "shown": ControlState(span=(1, self.samples)),
            "view": self._view_state(data),
        }

    def _rankable(self, data: Source) -> tuple[str, ...]:
        of_classes = self.predicts_classes(data)
        name = next(iter(measures_for(of_classes))) if self.measure == "auto" else self.measure
        return measure_names(self.scheme, name, of_classes)

    def _grid_state(self, data: Source) -> ControlState:
        if self.view not in {"tune", "nested"}:
            return HIDDEN
        rows = sizes.min_training_size(self.scheme, data)
        levels = data.predictor_levels.values()
        columns = int(min(sum(len(each or [0]) for each in levels), self.model.last_step(levels)))
        return grid_state(self.model, self.view, max(rows, 1), columns or data.shape()[1])

    def _view_state(self, data: Source) -> ControlState:
        """Choose is Tune along the model's path alone, so the two share a button."""
        views = {k: title for k, title in self.available_views(data).items() if k != "choose"}
        return ControlState(options=views, automatic="tune")
