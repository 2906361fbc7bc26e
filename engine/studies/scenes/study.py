"""The settings that choose a scene, for the studies that have one."""

from collections.abc import Collection
from itertools import zip_longest
from typing import Annotated

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.source import Source
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import HIDDEN, ControlState, Name, Number, Place, RowValues
from learnscope.engine.studies.base import HoldoutSetting, SeedSetting, Study
from learnscope.engine.studies.common.corrections import column_corrections, query_correction
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.factory import scene_of
from learnscope.engine.studies.scenes.table import choose_axes

_BY_HAND = 30


def is_by_hand(data: Source) -> bool:
    """A small table is taken for an exercise that is worked by hand."""
    return data.is_table and data.without_test_table().shape()[0] < _BY_HAND


class SceneStudy(Study[Source]):
    """A study that fits a model to any kind of data, and plots the fit over the rows."""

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
        """The number of training rows."""
        return data.training_size(self.holdout, self.seed)

    def scene(self, data: Source, test_points: str = "population") -> Scene:
        """The data as these settings split and show it."""
        return scene_of(
            data,
            self.seed,
            holdout=self.holdout,
            x=self.x,
            y=self.y,
            query=self.query,
            irrelevant=self.irrelevant,
            test_points=test_points,
        )

    def scene_for_folds(self, data: Source) -> Scene:
        """The scene with no rows held out."""
        return scene_of(data.without_test_table(), self.seed, irrelevant=self.irrelevant)

    def scene_states(self, data: Source) -> dict[str, ControlState]:
        """The control states of the settings that are declared here."""
        states = dict.fromkeys(("positive", "exposure"), HIDDEN)
        states["irrelevant"] = ControlState(hidden=not data.has_canvas)
        parts = tuple(data.predictor_levels.items())
        if not data.is_table:
            probe = ControlState(parts=parts, place=Place.MORE)
            return states | dict.fromkeys(("holdout", "x", "y"), HIDDEN) | {"query": probe}
        names, drawn = list(data.predictor_levels), 2 if data.has_classes else 1
        for field, place in zip_longest("xy", choose_axes(data, self.x, self.y)[:drawn]):
            automatic = names[place] if place is not None and names else ""
            options = {name: name for name in names}
            states[field] = ControlState(
                options=options, automatic=automatic, hidden=len(names) <= drawn or not automatic
            )
        return states | {
            "holdout": ControlState(hidden=data.has_test_table),
            "query": ControlState(parts=parts),
        }

    def has_test_rows(self, data: Source) -> bool:
        return data.has_test_rows(self.holdout)

    def predicts_classes(self, data: Source) -> bool:
        return data.has_classes

    def defaults_for(self, data: Source, changed: Collection[str]) -> Changes:
        if "data" not in changed:
            return {}
        return {"holdout": 0 if is_by_hand(data) else 1 / 3, "query": (), "x": "", "y": ""}

    def corrections(self, data: Source, before: Source) -> Changes:
        axes = column_corrections({"x": self.x, "y": self.y}, data, before, predictors_only=True)
        return axes | query_correction(self.query, data, before)
