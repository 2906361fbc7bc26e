"""The settings of the Resampling study, and its run."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np

from engine.cache import holds, keep
from engine.data.problem import usable_rows
from engine.data.source import Source
from engine.data.tabular import TableData
from engine.errors import InputError
from engine.evaluation import choosing, scores
from engine.evaluation.estimate import estimate, estimating
from engine.evaluation.scores import Score
from engine.evaluation.splits import METHODS, Plan
from engine.fields import HIDDEN, Choice, Names, Number, Offer, Place
from engine.i18n import N_, _
from engine.models import MODELS
from engine.models.base import Model, Steps, check_suits, suits
from engine.models.baseline import Baseline
from engine.models.knn import Knn
from engine.progress import Progress, Run, Stage, reporting, shown_by
from engine.results import Note
from engine.settings import Changes, Nested
from engine.studies.paths import path_offers
from engine.studies.resampling import choice_views, estimate_view, judging, splitting
from engine.studies.resampling.estimate_view import Setup
from engine.studies.resampling.pools import pool_of, whole_scene
from engine.studies.scenes.study import has_classes
from engine.study import Predictions, SeedSetting, Study, instead

VIEWS = {
    "estimate": N_("Estimate"),
    "choose": N_("Choose"),
    "nested": N_("Nested"),
    "learning": N_("Learning curve"),
    "compare": N_("Compare models"),
    "judge": N_("Judge the methods"),
}
_MODELS = {name: model for name, model in MODELS.items() if not model.models_cells}
_MEASURES = {"auto": N_("Automatic"), **scores.OF_CLASSES, **scores.OF_NUMBERS}
_LONGEST_CURVE = 50


def _count(label: str, least: int, most: int, slider: tuple[int, int], about: str) -> Number:
    return Number(
        label, least, most, whole=True, slider=slider, log=True, help=about, place=Place.METHOD
    )


class Resampling(Study):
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
    view: Annotated[
        str, Choice(N_("View"), VIEWS, help=N_("Which plots to show."), place=Place.VIEWS)
    ] = "estimate"

    def run(self, data: Source) -> Run:
        if self.view not in self._views(data):
            raise InputError(
                _("This view is not available for this model, method and data."), "view"
            )
        setup = self._setup(data)
        pool, plan, score, model = setup.pool, setup.plan, setup.score, self.model
        if self.view == "estimate":
            yield from self._estimate(data, setup)
        elif self.view == "compare":
            yield from self._compare(data, setup)
        elif self.view == "judge":
            yield from self._judge(data)
        elif self.view == "learning":
            curve = yield from choosing.learning(pool, model, plan, score)
            yield partial(choice_views.learn, setup, model, curve)
        else:
            steps, start = self._steps(len(pool)), model.at(model.path.least)
            found = yield from estimate(pool, start, plan, score, steps)
            if self.view == "choose":
                yield partial(choice_views.choose, setup, model, steps, found)
            else:
                honest = yield from choosing.nested(pool, start, plan, score, steps)
                yield partial(choice_views.nest, setup, model, found, honest)

    def predicts_classes(self, data: Source) -> bool:
        return has_classes(data)

    def predictions(self, data: Source) -> Stage[Predictions]:
        setup = self._setup(data)
        pool = setup.pool
        found = yield from estimate(
            pool, self.model, setup.plan, setup.score, (self.model.complexity,)
        )
        # Only the positive class's scores are kept, which is the class that Metrics asks for.
        shape = len(pool.rows.classes), len(found.rows)
        scored = None if found.guess.scores is None else np.broadcast_to(found.guess.scores, shape)
        about = _("{model}, out of fold").format(model=self.model.full_name)
        return Predictions(
            about,
            pool.y[found.rows],
            found.guess.values[0],
            pool.rows.classes,
            scored,
            pool.positive,
        )

    def can_use(self, data: Source) -> bool:
        return data.id != "blank" or self._rows(data) > 1

    def objection(self, chosen: Source, shown: Source) -> Note | None:
        reason = _("The canvas has too few points; add some on the KNN tab.")
        return None if self.can_use(chosen) else instead(reason, _(shown.title))

    def offers(self, data: Source) -> dict[str, Offer]:
        of_classes, plan, judges = has_classes(data), self._plan, self.view == "judge"
        suited = {
            name: m.title
            for name, m in _MODELS.items()
            if suits(m, of_classes) and (isinstance(data, TableData) or not m.needs_counts)
        }
        measures = scores.OF_CLASSES if of_classes else scores.OF_NUMBERS
        measures = {
            k: v for k, v in measures.items() if k in scores.BY_ROW or not plan.is_bootstrap
        }
        shown_if = {
            "method": not judges,
            "folds": plan.has_folds or judges,
            "holdout": self.method in {"holdout", "subsampling"} and not judges,
            "repeats": self.method in {"subsampling", "repeated"} and not judges,
            "samples": plan.is_bootstrap or judges,
            "experiments": judges,
            "split": self.view == "estimate",
            "positive": of_classes,
            "exposure": self.model.takes_exposure,
        }
        aside = (
            "data.spread",
            "model.metric",
            "model.weights",
            "model.min_leaf",
            "model.base.min_leaf",
        )
        return {
            **{key: Offer(hidden=not shown) for key, shown in shown_if.items()},
            **dict.fromkeys(aside, Offer(place=Place.MORE)),
            **path_offers(self.model, plan.fewest_training(self._rows(data))),
            "model": Offer(options=suited | {self.model.id: self.model.title}),
            "rivals": Offer(
                options=suited, automatic=self._rivals(data), hidden=self.view != "compare"
            ),
            "measure": Offer(options=measures, automatic=next(iter(measures)), hidden=judges),
            "view": Offer(options=self._views(data)),
            "data.test": HIDDEN,
        }

    def follow(self, data: Source, changed: Collection[str]) -> Changes:
        of_classes, changes = has_classes(data), dict[str, Any]()
        is_new_data = any(key.startswith("data") for key in changed)
        if is_new_data and not any(key.startswith("model") for key in changed):
            parts = [self.model, *self.model.options().values()]
            changes |= {} if all(suits(part, of_classes) for part in parts) else {"model": Knn()}
        if is_new_data:
            rows = self._rows(data)
            changes["rivals"] = [name for name in self.rivals if suits(_MODELS[name], of_classes)]
            changes["folds"] = min(10 if "data" in changed else self.folds, max(rows, 2))
        fits_task = self.measure in (scores.OF_CLASSES if of_classes else scores.OF_NUMBERS)
        if not fits_task or (self._plan.is_bootstrap and self.measure not in scores.BY_ROW):
            changes["measure"] = "auto"
        settled = self.settled(changes, changed)
        if {"data", "model"} & {*changed} and isinstance(settled.model, Knn):
            changes["model.standardize"] = isinstance(data, TableData)
        changes |= settled.model.fitted_to(settled._plan.fewest_training(self._rows(data)))
        return changes | ({} if self.view in settled._views(data) else {"view": "estimate"})

    def _estimate(self, data: Source, setup: Setup) -> Run:
        pool, plan, model = setup.pool, setup.plan, self.model
        chosen, asked = (
            min(self.split, plan.count(len(pool))),
            (pool, model, plan, setup.score, (model.complexity,)),
        )
        fit = yield from splitting.fit_of(whole_scene(data, self.seed), pool, model, plan, chosen)
        if holds(estimate, *asked):
            found = yield from estimate(*asked)
        else:
            streaming = estimating(*asked)
            found = yield from shown_by(
                streaming, lambda so_far: estimate_view.show(setup, so_far, chosen, fit)
            )
            keep(found, estimate, *asked)
        yield partial(estimate_view.show, setup, found, chosen, fit)

    def _compare(self, data: Source, setup: Setup) -> Run:
        fewest, found = setup.plan.fewest_training(len(setup.pool)), {}
        rivals = [_MODELS[name]() for name in self._rivals(data)]
        rivals = [model.at(min(model.complexity, model.most(fewest))) for model in rivals]
        for model in [self.model, Baseline(), *rivals]:
            if model.full_name in found:
                continue
            yield from model.prepare()
            try:
                check_suits(model, has_classes(data), "rivals")
                found[model.full_name] = yield from estimate(
                    setup.pool, model, setup.plan, setup.score, (model.complexity,)
                )
            except InputError as error:
                raise (
                    error if model is self.model else InputError(error.message, "rivals")
                ) from None
        yield partial(choice_views.compare, setup, found)

    def _judge(self, data: Source) -> Run:
        scene, outcomes = whole_scene(data, self.seed), []
        for number in range(self.experiments):
            run = judging.experiment(scene, self.model, replace(self._plan, method="kfold"), number)
            outcomes.append((yield from reporting(run, Progress(number, self.experiments))))
            yield partial(judging.show, scene, self._plan, outcomes, number + 1)

    @property
    def _plan(self) -> Plan:
        return Plan(self.method, self.seed, self.folds, self.repeats, self.holdout, self.samples)

    def _rows(self, data: Source) -> int:
        return (
            int(usable_rows(data).sum())
            if isinstance(data, TableData)
            else whole_scene(data, self.seed).rows
        )

    def _rivals(self, data: Source) -> tuple[str, ...]:
        usual = ("knn", "tree", "forest", "logistic" if has_classes(data) else "linear")
        return self.rivals or tuple(name for name in usual if name != self.model.id)

    def _steps(self, rows: int) -> Steps:
        steps = self.model.every_step(self._plan.fewest_training(rows))
        return tuple(steps[: max(_LONGEST_CURVE, steps.index(self.model.complexity) + 1)])

    def _setup(self, data: Source) -> Setup:
        check_suits(self.model, has_classes(data), "model")
        pool, plan = pool_of(data, self.seed), self._plan
        plan.check(len(pool))
        self.model.check(plan.fewest_training(len(pool)))
        known = scores.OF_CLASSES if pool.rows.classes else scores.OF_NUMBERS
        if self.measure not in {"auto", *known}:
            raise InputError(
                _("For this response the measures are: {names}.").format(names=", ".join(known)),
                "measure",
            )
        score = Score(
            self.measure if self.measure in known else next(iter(known)),
            len(pool.rows.classes),
            pool.positive,
        )
        notes = whole_scene(data, self.seed).notes() if isinstance(data, TableData) else []
        return Setup(pool, plan, score, tuple(notes))

    def _views(self, data: Source) -> dict[str, str]:
        has_path, is_plain = bool(self.model.path.field), not self._plan.is_bootstrap
        offered = {
            "choose": has_path,
            "nested": has_path and is_plain,
            "learning": is_plain and self.method != "loo",
            "judge": not isinstance(data, TableData) and data.id != "blank",
        }
        return {view: title for view, title in VIEWS.items() if offered.get(view, True)}
