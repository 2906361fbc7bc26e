"""The settings that choose a scene, for the studies that have one."""

from collections.abc import Collection
from dataclasses import replace
from itertools import zip_longest
from typing import Annotated

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.problem import training_rows
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.runtime.cache import get_or_compute
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState, Name, Number, Place, RowValues
from learnscope.engine.studies.base import HoldoutSetting, SeedSetting, Study
from learnscope.engine.studies.common.corrections import column_corrections, query_correction
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.curve import CurveScene
from learnscope.engine.studies.scenes.plane import PREDICTORS, PlaneScene
from learnscope.engine.studies.scenes.table import TableScene, choose_axes

_BY_HAND = 30


def has_classes(data: Source) -> bool:
    return (
        holds_classes(data.response) if isinstance(data, TableSource) else isinstance(data, Plane)
    )


def is_by_hand(data: Source) -> bool:
    """A small table is taken for an exercise that is worked by hand."""
    return isinstance(data, TableSource) and len(data.table) < _BY_HAND


def scene_of(data: Source, seed: int) -> Scene:
    """With every row for training, and nothing added."""
    if isinstance(data, TableSource):
        return TableScene(seed, data, 0).sliced("", "", ())
    if isinstance(data, NoisyCurve):
        return CurveScene(seed, data)
    assert isinstance(data, Plane)
    return PlaneScene(seed, data)


class SceneStudy(Study[Source]):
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
    seed: SeedSetting = 1

    def rows(self, data: Source) -> int:
        """The number of training rows, found without the work of splitting a table."""
        return (
            training_rows(data, self.holdout)
            if isinstance(data, TableSource)
            else self.scene(data).rows
        )

    def scene(self, data: Source, test_points: str = "population") -> Scene:
        scene = scene_of(data, self.seed)
        if isinstance(scene, TableScene):
            scene = replace(scene, holdout=self.holdout).sliced(self.x, self.y, self.query)
        elif isinstance(scene, PlaneScene):
            scene = replace(scene, irrelevant=self.irrelevant, test_points=test_points)
        # An equal scene from before has its rows and its picture worked out already.
        return get_or_compute(scene, lambda: scene)

    def scene_states(self, data: Source) -> dict[str, ControlState]:
        states = dict.fromkeys(("positive", "exposure"), HIDDEN)
        states["irrelevant"] = ControlState(hidden=not isinstance(data, Plane))
        if not isinstance(data, TableSource):
            names = [p.name for p in PREDICTORS] if isinstance(data, Plane) else ["x"]
            probe = ControlState(parts=tuple((name, None) for name in names), place=Place.MORE)
            return states | dict.fromkeys(("holdout", "x", "y"), HIDDEN) | {"query": probe}
        names, drawn = [each.name for each in data.predictors], 1 + has_classes(data)
        x, y = (name if name in names else "" for name in (self.x, self.y))
        for field, place in zip_longest("xy", choose_axes(data, x, y)[:drawn]):
            automatic = names[place] if place is not None and names else ""
            options = {name: name for name in names}
            states[field] = ControlState(
                options=options, automatic=automatic, hidden=len(names) <= drawn or not automatic
            )
        parts = tuple((each.name, each.levels) for each in data.predictors)
        return states | {
            "holdout": ControlState(hidden=data.test is not None),
            "query": ControlState(parts=parts),
        }

    def has_test_rows(self, data: Source) -> bool:
        if isinstance(data, TableSource):
            return data.has_labelled_test if data.test else bool(self.holdout)
        return data.has_population

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        if "data" not in changed:
            return {}
        return {"holdout": 0 if is_by_hand(data) else 1 / 3, "query": (), "x": "", "y": ""}

    def corrections(self, data: Source, before: Source) -> Changes:
        axes = column_corrections({"x": self.x, "y": self.y}, data, before, predictors_only=True)
        return axes | query_correction(self.query, data, before) | self.view_fallback(data)
