"""The settings of the Resampling study, and its run."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.problem import usable_rows
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation import scores
from learnscope.engine.evaluation.splits import METHODS, ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.registry import MODELS
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes, Nested
from learnscope.engine.settings.fields import HIDDEN, Choice, ControlState, Names, Number, Place
from learnscope.engine.studies.base import (
    LabelledPredictions,
    SeedSetting,
    Study,
    fallback_note,
    view_choice,
)
from learnscope.engine.studies.common.corrections import member_corrections
from learnscope.engine.studies.common.path_plots import path_states
from learnscope.engine.studies.resampling import splitting, suiting
from learnscope.engine.studies.resampling.views import VIEWS, Views
from learnscope.engine.studies.scenes.factory import scene_of

_MODELS = {
    name: model for name, model in MODELS.items() if not model.has(Capability.CONTINGENCY_TABLE)
}
_MEASURES = {"auto": N_("Automatic"), **scores.OF_CLASSES, **scores.OF_NUMBERS}


def _count(label: str, least: int, most: int, slider: tuple[int, int], about: str) -> Number:
    return Number(
        label, least, most, whole=True, slider=slider, log=True, help=about, place=Place.METHOD
    )


class Resampling(Study[Source]):
    model: Annotated[
        Model, Nested(N_("Model"), _MODELS, help=N_("What is judged."), place=Place.MODEL)
    ] = Knn(standardize=False)
    rivals: Annotated[
        tuple[str, ...],
        Names(
            N_("Against"),
            options={name: model.title for name, model in _MODELS.items()},
            help=N_(
                "The other models, each with its usual settings. A baseline always joins them."
            ),
            place=Place.MODEL,
        ),
    ] = ()
    method: Annotated[
        str, Choice(N_("Method"), METHODS, help=N_("How the rows are split."), place=Place.METHOD)
    ] = "kfold"
    folds: Annotated[int, _count(N_("Folds"), 2, 100_000, (2, 50), N_("The k of k-fold."))] = 10
    holdout: Annotated[
        float,
        Number(
            N_("Holdout"),
            0.001,
            0.999,
            slider=(0.05, 0.9),
            help=N_("The share of rows that test."),
            place=Place.METHOD,
        ),
    ] = 1 / 3
    repeats: Annotated[
        int, _count(N_("Repeats"), 1, 10_000, (1, 100), N_("How often the rows are split afresh."))
    ] = 10
    samples: Annotated[
        int,
        _count(N_("Samples"), 1, 100_000, (10, 1_000), N_("How many bootstrap samples are drawn.")),
    ] = 200
    experiments: Annotated[
        int,
        _count(
            N_("Experiments"),
            1,
            10_000,
            (5, 500),
            N_("How many fresh samples every method is tried on."),
        ),
    ] = 20
    measure: Annotated[
        str, Choice(N_("Measure"), _MEASURES, help=N_("What is estimated."), place=Place.METHOD)
    ] = "auto"
    split: Annotated[
        int,
        Number(
            N_("Split shown"),
            1,
            splitting.MOST_SPLITS,
            whole=True,
            help=N_("The split whose fit is drawn. You can click it in the diagram."),
        ),
    ] = 1
    seed: SeedSetting = 1
    view: Annotated[str, view_choice(VIEWS)] = "estimate"

    def run(self, data: Source) -> Run:
        self.check_view(data)
        return Views(self, data).run()

    def predicts_classes(self, data: Source) -> bool:
        return suiting.as_classes(self.model, data)

    def predictions(self, data: Source) -> Task[LabelledPredictions]:
        return Views(self, data).predictions()

    def can_use(self, data: Source) -> bool:
        return isinstance(data, TableSource) or data.has_population or self._rows(data) > 1

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("The canvas has too few points; add some on the KNN tab.")
        return None if self.can_use(chosen) else fallback_note(reason, _(shown.title))

    def view_conditions(self, data: Source) -> dict[str, bool]:
        has_path, is_plain = bool(self.model.path.field), not self.scheme.is_bootstrap
        return {
            "choose": has_path,
            "nested": has_path and is_plain,
            "learning": is_plain and self.method != "loo",
            "judge": data.has_population,
        }

    def control_states(self, data: Source) -> dict[str, ControlState]:
        of_classes, scheme, judges = self.predicts_classes(data), self.scheme, self.view == "judge"
        suited = {k: m.title for k, m in _MODELS.items() if suiting.can_join(m(), data, m)}
        rivals = {k: m.title for k, m in _MODELS.items() if suiting.can_join(self.model, data, m)}
        measures = scores.measures_for(of_classes)
        measures = {
            k: v for k, v in measures.items() if k in scores.BY_ROW or not scheme.is_bootstrap
        }
        shown_if = {
            "method": not judges,
            "folds": scheme.has_folds or judges,
            "holdout": self.method in {"holdout", "subsampling"} and not judges,
            "repeats": self.method in {"subsampling", "repeated"} and not judges,
            "samples": scheme.is_bootstrap or judges,
            "experiments": judges,
            "split": self.view == "estimate",
            "positive": of_classes,
            "exposure": self.model.has(Capability.EXPOSURE),
        }
        aside = (
            "data.spread",
            "model.metric",
            "model.weights",
            "model.min_leaf",
            "model.base.min_leaf",
        )
        return {
            **{key: ControlState(hidden=not shown) for key, shown in shown_if.items()},
            **dict.fromkeys(aside, ControlState(place=Place.MORE)),
            **path_states(self.model, scheme.fewest_training(self._rows(data))),
            "model": ControlState(options=suited | {self.model.id: self.model.title}),
            "rivals": ControlState(
                options=rivals, automatic=self.rivals_on(data), hidden=self.view != "compare"
            ),
            "measure": ControlState(
                options=measures, automatic=next(iter(measures)), hidden=judges
            ),
            "view": ControlState(options=self.available_views(data)),
            "data.test": HIDDEN,
        }

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        changes: dict[str, Any] = {"folds": 10} if "data" in changed else {}
        if {"data", "model"} & {*changed}:
            of_model = self.model.defaults_for(same_units=not isinstance(data, TableSource))
            changes |= {f"model.{key}": raw for key, raw in of_model.items()}
        return changes

    def corrections(self, data: Source, before: Source) -> Changes:
        can_join = partial(suiting.can_join, self.model, data)
        if not can_join(self.model):
            return {"model": Knn.id}
        changes, rows = member_corrections(self.model, can_join), self._rows(data)
        if (rivals := tuple(r for r in self.rivals if can_join(_MODELS[r]))) != self.rivals:
            changes["rivals"] = rivals
        if self.folds > (most := max(rows, 2)):
            changes["folds"] = most
        fits_task = self.measure in scores.measures_for(self.predicts_classes(data))
        if self.measure != "auto" and (
            not fits_task or (self.scheme.is_bootstrap and self.measure not in scores.BY_ROW)
        ):
            changes["measure"] = "auto"
        scheme = replace(self.scheme, folds=min(self.folds, most))
        return (
            changes
            | self.model.clamp_complexity(scheme.fewest_training(rows))
            | self.view_fallback(data)
        )

    @property
    def scheme(self) -> ResamplingScheme:
        return ResamplingScheme(
            self.method, self.seed, self.folds, self.repeats, self.holdout, self.samples
        )

    def _rows(self, data: Source) -> int:
        return (
            int(usable_rows(data).sum())
            if isinstance(data, TableSource)
            else scene_of(data, self.seed).rows
        )

    def rivals_on(self, data: Source) -> tuple[str, ...]:
        usual = ("knn", "tree", "forest", "logistic" if self.predicts_classes(data) else "linear")
        return self.rivals or tuple(name for name in usual if name != self.model.id)
