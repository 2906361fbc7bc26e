"""The settings of the Ensembles study."""

from typing import Annotated

from learnscope.engine.core.i18n import N_
from learnscope.engine.models.ensembles.bagging import Bagging
from learnscope.engine.models.ensembles.base import MEMBERS_PATH, Ensemble
from learnscope.engine.models.registry import ENSEMBLES
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import Number, Place, Playhead
from learnscope.engine.studies.base import (
    view_choice,
)
from learnscope.engine.studies.scenes.study import SceneStudy

_VIEWS = {
    "members": N_("Members"),
    "weights": N_("Row weights"),
    "contest": N_("Bagging or boosting"),
    "importance": N_("Importance"),
}


class EnsemblesSettings(SceneStudy):
    """The ensemble, the noise in its training labels, and how many of its members are used."""

    model: Annotated[
        Ensemble,
        Nested(N_("Model"), ENSEMBLES, help=N_("How the members are made."), place=Place.MODEL),
    ] = Bagging()
    label_noise: Annotated[
        float,
        Number(
            N_("Label noise"),
            0,
            1,
            slider=(0, 0.45),
            help=N_("The share of training labels that are changed to another class."),
            place=Place.DATA,
        ),
    ] = 0.0
    shown: Annotated[
        int,
        Playhead(
            N_("Members shown"),
            0,
            MEMBERS_PATH.maximum,
            whole=True,
            next_label=N_("Next member"),
            help=N_("Use only the first so many members. 0 uses them all."),
            place=Place.TOOLBAR,
        ),
    ] = 0
    view: Annotated[str, view_choice(_VIEWS)] = "members"

    def members_used(self, fitted: int) -> int:
        """How many of the members that were fitted take part in what is shown."""
        return min(self.shown or fitted, fitted)
