"""The settings of the KNN study."""

from collections.abc import Collection
from itertools import zip_longest
from typing import Annotated

import numpy as np

from engine.cache import remember
from engine.data.plane import Plane
from engine.data.problem import training_rows
from engine.data.roles import could_be_classes, holds_classes
from engine.data.source import Source
from engine.data.tabular import TableData
from engine.errors import InputError
from engine.fields import HIDDEN, Choice, Flag, Name, Number, Offer, Place, RowValues, Several
from engine.i18n import N_, _
from engine.models import CLASSIFIERS
from engine.models.base import ClassificationModel
from engine.models.knn import Knn
from engine.progress import Run, Stage
from engine.results import Note
from engine.settings import Changes, Nested
from engine.studies.knn.editing import TOOLS, tools_for
from engine.studies.knn.lattice import TEST_POINTS
from engine.studies.knn.plane_scene import PREDICTORS, PlaneScene
from engine.studies.knn.scene import Scene, predicted
from engine.studies.knn.table_scene import TableScene, choose_axes
from engine.studies.knn.views import VIEWS, Views
from engine.studies.paths import path_offers
from engine.study import HoldoutSetting, Predictions, SeedSetting, Study, instead

# A table with fewer rows is taken for an exercise that is worked by hand.
_BY_HAND = 30


class KnnStudy(Study):
    model: Annotated[
        ClassificationModel,
        Nested(N_("Model"), CLASSIFIERS, help=N_("What is fitted."), place=Place.MODEL),
    ] = Knn(k=15, standardize=False)
    compare: Annotated[
        tuple[float, ...],
        Several(
            N_("Compare"),
            Number("", 0, 1e12),
            most=9,
            placeholder=N_("automatic"),
            help=N_("The complexities shown side by side."),
            place=Place.MODEL,
        ),
    ] = ()
    shading: Annotated[
        str,
        Choice(
            N_("Shading"),
            {"regions": N_("Decision regions"), "share": N_("Vote share")},
            help=N_("Shade by the winning class alone, or by its share of the vote."),
            place=Place.MODEL,
        ),
    ] = "regions"
    irrelevant: Annotated[
        int,
        Number(
            N_("Irrelevant attributes"),
            0,
            100,
            whole=True,
            slider=(0, 30),
            help=N_("Further attributes of pure noise, as spread out as the real ones."),
        ),
    ] = 0
    test_points: Annotated[
        str,
        Choice(
            N_("Test on"),
            TEST_POINTS,
            help=N_("Where test points come from. The Bayes error depends on it."),
        ),
    ] = "population"
    axis: Annotated[
        str,
        Choice(
            N_("Error against"),
            {"k": N_("K"), "1/k": N_("1/K")},
            help=N_("With 1/K, flexibility grows to the right."),
        ),
    ] = "k"
    sets: Annotated[
        int,
        Number(
            N_("Training sets"),
            1,
            1_000,
            whole=True,
            slider=(1, 200),
            log=True,
            help=N_("How many fresh training sets are drawn to measure bias and variance."),
            place=Place.DATA,
        ),
    ] = 41
    holdout: HoldoutSetting = 1 / 3
    x: Annotated[
        str, Name(N_("Across"), help=N_("The predictor along the plot’s x axis."), place=Place.DATA)
    ] = ""
    y: Annotated[
        str, Name(N_("Up"), help=N_("The predictor along the plot’s y axis."), place=Place.DATA)
    ] = ""
    query: Annotated[
        tuple[str, ...],
        RowValues(
            N_("Probe"),
            help=N_("One value for each predictor. You can also drag the probe on the plot."),
            place=Place.QUERY,
        ),
    ] = ()
    show_probe: Annotated[
        bool, Flag(N_("Draw the probe"), help=N_("Turn it off for a plain figure."))
    ] = True
    seed: SeedSetting = 1
    tool: Annotated[
        str,
        Choice(
            N_("Pointer"), TOOLS, help=N_("What a press on the canvas does."), place=Place.TOOLBAR
        ),
    ] = "probe"
    view: Annotated[
        str, Choice(N_("View"), VIEWS, help=N_("Which plots to show."), place=Place.VIEWS)
    ] = "boundary"

    def run(self, data: Source) -> Run:
        if self.view not in self._views(data):
            raise InputError(_("This view is not available for this data."), "view")
        return Views(self, self._scene(data)).run()

    def predictions(self, data: Source) -> Stage[Predictions]:
        scene, step = self._scene(data), self.model.complexity
        if not scene.rows:
            raise InputError(_("There are no points to learn from yet."))
        rows, votes = yield from predicted(scene, step)
        known = ~np.isnan(rows.labels)
        about = _("{model}, on {rows}").format(model=self.model.full_name, rows=rows.about)
        scores = votes.shares[:, 0, known]
        return Predictions(about, rows.labels[known], votes.winner[0, known], scene.classes, scores)

    def can_use(self, data: Source) -> bool:
        return not isinstance(data, TableData) or holds_classes(data.response)

    def objection(self, chosen: Source, shown: Source) -> Note | None:
        if self.can_use(chosen) or not isinstance(chosen, TableData):
            return None
        name = chosen.response.name
        reason = _("The response “{name}” is a number, and this tab needs classes.").format(
            name=name
        )
        cure = {_("Treat as classes"): {"data.categorical": (*chosen.categorical, name)}}
        return instead(reason, _(shown.title), cure if could_be_classes(chosen.response) else None)

    def offers(self, data: Source) -> dict[str, Offer]:
        on_canvas = self.view == "boundary"
        shown_if = {
            "show_probe": on_canvas,
            "compare": self.view == "compare",
            "sets": self.view == "stability",
            "shading": self.view in {"boundary", "compare"},
            "axis": self.view != "stability" and self.model.is_lazy,
        }
        offers = {key: Offer(hidden=not shown) for key, shown in shown_if.items()} | {
            **path_offers(self.model, self._rows(data)),
            "exposure": HIDDEN,
            "view": Offer(options=self._views(data)),
            "positive": HIDDEN,
        }
        if isinstance(data, TableData):
            return offers | self._table_offers(data)
        assert isinstance(data, Plane)
        sample = data.sample(self.seed)
        return (
            offers
            | dict.fromkeys(("holdout", "x", "y"), HIDDEN)
            | {
                "tool": Offer(options=tools_for(len(sample.classes)), hidden=not on_canvas),
                "test_points": Offer(hidden=sample.population is None),
                "query": Offer(parts=tuple((p.name, None) for p in PREDICTORS), place=Place.MORE),
            }
        )

    def follow(self, data: Source, changed: Collection[str]) -> Changes:
        if not any(
            key.startswith("data") or key in {"seed", "holdout", "model"} for key in changed
        ):
            return {}
        is_table, changes = isinstance(data, TableData), dict[str, object]()
        if "data" in changed:
            by_hand = isinstance(data, TableData) and len(data.table) < _BY_HAND
            changes |= {"holdout": 0 if by_hand else 1 / 3}
            changes |= {"tool": "probe" if is_table or self._rows(data) else "add-0"}
            if by_hand and isinstance(self.model, Knn):
                changes |= {"model.k": min(self.model.k, 3)}
        if {"data", "model"} & {*changed} and isinstance(self.model, Knn):
            changes |= {"model.standardize": is_table}
        if "model" in changed:
            changes |= {"compare": ()}
        if "data" in changed or (
            isinstance(data, TableData) and not self._fits_predictors(data, changed)
        ):
            changes |= {"query": (), "x": "", "y": ""}
        settled = self.changed({key: raw for key, raw in changes.items() if key not in changed})
        changes |= settled.model.fitted_to(settled._rows(data))
        return changes | ({} if self.view in settled._views(data) else {"view": "boundary"})

    def _fits_predictors(self, data: TableData, changed: Collection[str]) -> bool:
        names = [each.name for each in data.predictors]
        recast = {"data.target", "data.features", "data.categorical", "data.numeric"} & {*changed}
        return (
            not recast and len(self.query) in (0, len(names)) and {self.x, self.y} <= {"", *names}
        )

    def _table_offers(self, data: TableData) -> dict[str, Offer]:
        names = [each.name for each in data.predictors]
        offers = dict.fromkeys(("tool", "irrelevant", "test_points"), HIDDEN)
        x, y = (name if name in names else "" for name in (self.x, self.y))
        for field, place in zip_longest("xy", choose_axes(data, x, y)):
            automatic = names[place] if place is not None and names else ""
            options = {name: name for name in names}
            offers[field] = Offer(options=options, automatic=automatic, hidden=len(names) < 3)
        parts = tuple((each.name, each.levels) for each in data.predictors)
        return offers | {
            "holdout": Offer(hidden=data.test is not None),
            "query": Offer(parts=parts, hidden=self.view != "boundary"),
            "shading": Offer(place=Place.MORE),
            "model.metric": Offer(place=Place.MORE),
        }

    def _rows(self, data: Source) -> int:
        if isinstance(data, TableData):
            return training_rows(data, self.holdout)
        assert isinstance(data, Plane)
        return len(data.sample(self.seed).x)

    def _scene(self, data: Source) -> Scene:
        path, rows = self.model.path, self._rows(data)
        if rows:
            self.model.check(rows)
        scene: Scene
        if isinstance(data, TableData):
            whole = TableScene(self.model.at(path.least), self.seed, data, self.holdout)
            scene = whole.sliced(self.x, self.y, self.query)
        else:
            assert isinstance(data, Plane)
            scene = PlaneScene(
                self.model.at(path.least), self.seed, data, self.irrelevant, self.test_points
            )
        # An equal scene from before has its rows and its picture worked out already.
        return remember(scene, lambda: scene)

    def _views(self, data: Source) -> dict[str, str]:
        known = isinstance(data, Plane) and data.population(self.seed) is not None
        offered = {
            "boundary": True,
            "compare": self._rows(data) > 0 and bool(self.model.path.field),
            "stability": known and self._rows(data) > 0,
            "predictions": isinstance(data, TableData),
        }
        return {view: title for view, title in VIEWS.items() if offered[view]}
