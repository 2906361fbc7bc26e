"""The settings of the KNN study."""

from collections.abc import Collection
from typing import Annotated

from engine.cache import remember
from engine.data.plane import COORDINATE, Plane, Source
from engine.errors import InputError
from engine.fields import Choice, Flag, Number, Place, Several
from engine.i18n import N_, _
from engine.models import CLASSIFIERS
from engine.models.base import ClassificationModel
from engine.models.knn import Knn
from engine.progress import Run
from engine.settings import Changes, Nested
from engine.studies.knn.editing import TOOLS, tools_for
from engine.studies.knn.errors import TEST_POINTS
from engine.studies.knn.scene import Scene
from engine.studies.knn.views import VIEWS, Views
from engine.study import HIDDEN, Offer, SeedSetting, Study


class KnnStudy(Study):
    model: Annotated[
        ClassificationModel,
        Nested(N_("Model"), CLASSIFIERS, help=N_("What is fitted."), place=Place.MODEL),
    ] = Knn(k=15, standardize=False)
    compare: Annotated[
        tuple[int, ...],
        Several(
            N_("Compare"),
            Number("", 0, 1_000_000, whole=True),
            most=9,
            placeholder=N_("automatic"),
            help=N_("The values of K shown side by side."),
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
    query: Annotated[
        tuple[float, ...],
        Several(
            N_("Probe at"),
            COORDINATE,
            most=2,
            placeholder=N_("the centre"),
            help=N_("The point x₁, x₂ whose vote is shown. You can drag it on the plot."),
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
        scene = self._scene(data)
        if self.view not in self._views(scene):
            raise InputError(_("This view needs points from a known population."), "view")
        if len(self.query) == 1:
            raise InputError(_("Give two numbers, x₁ and x₂."), "query")
        if scene.rows:
            self.model.check([self.model.complexity], scene.rows, f"model.{self.model.path.field}")
        return Views(self, scene).run()

    def offers(self, data: Source) -> dict[str, Offer]:
        scene, path = self._scene(data), self.model.path
        on_canvas = self.view == "boundary"
        return {
            f"model.{path.field}": Offer(span=(path.least, self.model.most(scene.rows))),
            "view": Offer(options=self._views(scene)),
            "tool": Offer(options=tools_for(scene.classes), hidden=not on_canvas),
            "show_probe": Offer(hidden=not on_canvas),
            "compare": Offer(hidden=self.view != "compare"),
            "sets": Offer(hidden=self.view != "stability"),
            **({"shading": HIDDEN, "axis": HIDDEN} if self.view == "stability" else {}),
            **({} if scene.sample.population else {"test_points": HIDDEN}),
        }

    def follow(self, data: Source, changed: Collection[str]) -> Changes:
        if not any(key.startswith("data") or key == "seed" for key in changed):
            return {}
        scene = self._scene(data)
        consequences: dict[str, object] = {**self.model.fitted_to(scene.rows)}
        if "data" in changed:
            consequences |= {"query": (), "tool": "probe" if scene.rows else "add-0"}
        if self.view not in self._views(scene):
            consequences["view"] = "boundary"
        return consequences

    def _scene(self, data: Source) -> Scene:
        assert isinstance(data, Plane)
        scene = Scene(data, self.seed, self.irrelevant, self.model.at(self.model.path.least))
        # An equal scene from before has its rows and its frame worked out already.
        return remember(scene, lambda: scene)

    @staticmethod
    def _views(scene: Scene) -> dict[str, str]:
        if not scene.rows:
            return {"boundary": VIEWS["boundary"]}
        known = scene.sample.population is not None
        return {view: title for view, title in VIEWS.items() if known or view != "stability"}
