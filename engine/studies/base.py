"""What a study is. Each one is a tab in the window and a name for `learnscope run`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.result import Note
from learnscope.engine.runtime.progress import Run, Task
from learnscope.engine.settings.base import Changes, Settings
from learnscope.engine.settings.fields import Choice, ControlState, Number, Place, Seed

if TYPE_CHECKING:  # the code for tables is not loaded at the start
    from learnscope.engine.data.table_source import TableSource
    from learnscope.engine.evaluation.folds import ResamplingData

Data = TypeVar("Data", bound=Source)
"""The kind of data that a study runs on."""

SeedSetting = Annotated[
    int,
    Seed(
        N_("Seed"),
        0,
        2**31 - 1,
        whole=True,
        help=N_("The same seed gives the same random draws."),
        place=Place.FOOT,
    ),
]
HoldoutSetting = Annotated[
    float,
    Number(
        N_("Holdout"),
        0,
        0.95,
        slider=(0, 0.9),
        help=N_("The share of rows kept back for testing. With 0, all rows train."),
        place=Place.DATA,
    ),
]


def view_choice(views: Mapping[str, str]) -> Choice:
    """The kind of a study's `view`, from each view's id and title."""
    return Choice(N_("View"), views, help=N_("Which plots to show."), place=Place.VIEWS)


@dataclass(frozen=True, eq=False)
class LabelledPredictions:
    """A model's predictions for some rows beside their actual responses, for Metrics to measure.

    `about` names the model and the rows. `actual` and `predictions.values` are shaped (rows,), and
    hold class numbers if there are `classes`. `row_numbers` are the rows' places in their data,
    from 1, where those are given. Under resampling a row may come more than once.
    """

    about: str
    actual: Floats
    predictions: Predictions
    classes: tuple[str, ...] = ()
    row_numbers: Ints | None = None
    notes: tuple[Note, ...] = ()

    @classmethod
    def where_known(
        cls,
        model_name: str,
        rows_name: str,
        actual: Floats,
        predictions: Predictions,
        classes: tuple[str, ...] = (),
        notes: Sequence[Note] = (),
    ) -> Self:
        """Those of one fit, without the rows whose `actual` is NaN."""
        about = _("{model}, on {rows}").format(model=model_name, rows=rows_name)
        known = ~np.isnan(actual)
        return cls(about, actual[known], predictions.take(known), classes, notes=tuple(notes))

    @classmethod
    def out_of_fold(
        cls,
        model_name: str,
        data: "ResamplingData",
        rows: Ints,
        predictions: Predictions,
        notes: Sequence[Note] = (),
    ) -> Self:
        """Those for these `rows` of the data, each by a fit that did not train on it."""
        about = _("{model}, out of fold").format(model=model_name)
        classes, numbers = data.rows.classes, data.numbers[rows]
        return cls(about, data.y[rows], predictions, classes, numbers, tuple(notes))


@dataclass(frozen=True, eq=False)
class RefitRecipe:
    """How to cross-validate a study's model: what to fit, and to folds of which rows.

    An ensemble predicts with its first `members`, or with all if that is 0. Any `training_labels`
    replace the response in fitting, while predictions are still measured against the true one.
    """

    model: Model
    data: "ResamplingData"
    seed: int
    members: int = 0
    training_labels: Ints | None = None


class Study(Settings, ABC, Generic[Data]):
    """An experiment: its settings, and a `run` that computes results from them and the data.

    Only `run` must be written. `example` names the data that it shows when it has no other.
    """

    uses_data: ClassVar[bool] = True
    example: ClassVar[str] = "mixture"
    predicts_out_of_fold: ClassVar[bool] = False
    """Whether its `predictions` come from resampling its training rows, and not from test rows."""

    owned: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Settings that each option of another has for itself, as each model has its complexities."""

    view: Annotated[str, view_choice({"plots": N_("Plots")})] = "plots"

    @abstractmethod
    def run(self, data: Data) -> Run:
        """Yield progress and ever finer lazy results. The last must not depend on timing."""

    def control_states(self, data: Data) -> Mapping[str, ControlState]:
        """How the form shows each setting, by dotted key. Keep it quick: every change asks."""
        return {}

    def dependent_changes(self, changed: Collection[str]) -> Changes:
        """What else the user means by changing these keys, such as a matrix's size by its names."""
        return {}

    def defaults_for(self, data: Data, changed: Collection[str]) -> Changes:
        """Values that suit the data. They apply only to settings that the user has not chosen.

        `changed` has "data" when the study turns to another source.
        """
        return {}

    def corrections(self, data: Data, before: Data) -> Changes:
        """Valid values for the settings that are invalid on `data`, which took `before`'s place.

        It is asked again after each answer, so a new model may come first and its settings next.
        """
        return {}

    def view_conditions(self, data: Data) -> Mapping[str, bool]:
        """For each view that needs something of the settings or the data, whether it has that."""
        return {}

    def available_views(self, data: Data) -> dict[str, str]:
        """The ids and titles of the views whose conditions are met."""
        declared, met = self.kinds()["view"], self.view_conditions(data)
        assert isinstance(declared, Choice)
        return {view: title for view, title in declared.options.items() if met.get(view, True)}

    def check_view(self, data: Data) -> None:
        """Raise InputError if the chosen view is not available. Asked before each run."""
        if self.view not in self.available_views(data):
            raise InputError(_("This view is not available for these settings and data."), "view")

    def view_fallback(self, data: Data) -> dict[str, str]:
        """The change, if any, from a view that is no longer on offer to the first that is."""
        offered = self.available_views(data)
        return {} if self.view in offered else {"view": next(iter(offered))}

    def editable_table(self, data: Data) -> "TableSource | None":
        """The table whose cells the tab shows for editing, if any."""
        return None

    def can_use(self, data: Source) -> bool:
        """Whether it runs on this data. If not, it shows its `example`."""
        return True

    def data_warning(self, chosen: Source, shown: Source) -> Note | None:
        """One line on why the study does not show the chosen data, and what it shows instead."""
        return None

    def upstream_study(self) -> str | None:
        """The study whose model this one looks at. `run` then gets it as `UpstreamStudy` data."""
        return None

    def sets_upstream_threshold(self, data: Data) -> bool:
        """Whether its `threshold` stands for that of the upstream study's model."""
        return False

    def predicts_classes(self, data: Data) -> bool:
        """Whether `predictions` are of classes, and not of numbers."""
        return True

    def has_test_rows(self, data: Data) -> bool:
        """Whether `predictions` are of rows with a known response that the model has not seen."""
        return True

    def predictions(self, data: Data) -> Task[LabelledPredictions]:
        """The current model's predictions, for a downstream study."""
        raise NotImplementedError

    def fits_as_resampled(self, model: Model, data: Source) -> bool:
        """Whether its fit of this model is the one that a leaderboard scores."""
        return True

    def unnested_models(self, data: Data) -> tuple[Model, ...]:
        """If it `predicts_out_of_fold`: the models and parts that it scores without tuning them."""
        return ()

    def refit_recipe(self, data: Data) -> RefitRecipe | None:
        """For out-of-fold predictions of the training rows alone. None keeps `predictions`."""
        return None


class UpstreamStudy(Source):
    """Another study and its data, as the data of a study that measures its predictions."""

    study: Study[Any]
    data: Source

    def keys(self) -> list[str]:
        return self.data.keys()


def fallback_note(
    reason: str, shown: str, actions: Mapping[str, str | Changes] | None = None
) -> Note:
    """A `data_warning`: why the chosen data cannot be used, and what is `shown` instead."""
    text = _("{reason} This tab shows {shown} instead.").format(reason=reason, shown=shown)
    return Note(text, actions or {}, reason)
