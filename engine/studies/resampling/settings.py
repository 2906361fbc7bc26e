"""The settings of the Resampling study."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.measures import OF_CLASSES, OF_NUMBERS
from learnscope.engine.evaluation.splits import METHODS, ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.registry import MODELS
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import Choice, GridText, Number, Place
from learnscope.engine.studies.base import (
    SeedSetting,
    Study,
    view_choice,
)
from learnscope.engine.studies.common.bootstrap_settings import (
    FEWER_SAMPLES,
    LevelSetting,
    SamplesSetting,
    ShownSetting,
    StatisticText,
)
from learnscope.engine.studies.resampling import response, split_plots
from learnscope.engine.studies.resampling.rivals import RivalList, without_other_usual
from learnscope.engine.studies.threshold import entry_on

VIEWS = {
    "estimate": N_("Estimate"),
    "tune": N_("Tune"),
    "choose": N_("Choose"),
    "nested": N_("Nested"),
    "learning": N_("Learning curve"),
    "compare": N_("Compare models"),
    "judge": N_("Judge the methods"),
    "statistic": N_("Statistic"),
}
RESAMPLED_MODELS = {
    name: model for name, model in MODELS.items() if not model.has(Capability.CONTINGENCY_TABLE)
}
_MEASURES = {"auto": N_("Automatic"), **OF_CLASSES, **OF_NUMBERS}


def _count(label: str, least: int, most: int, slider: tuple[int, int], about: str) -> Number:
    return Number(
        label, least, most, whole=True, slider=slider, log=True, help=about, place=Place.METHOD
    )


class ResamplingSettings(Study[Source]):
    """The model, how the rows are split, and what is measured."""

    owned: ClassVar[Mapping[str, tuple[str, ...]]] = {"model": ("grid",)}

    model: Annotated[
        Model, Nested(N_("Model"), RESAMPLED_MODELS, help=N_("What is judged."), place=Place.MODEL)
    ] = Knn(standardize=False)
    rivals: Annotated[
        tuple[ModelEntry, ...],
        RivalList(
            N_("Against"),
            RESAMPLED_MODELS,
            help=N_("The other models: by default, the kept ones. A baseline always joins them."),
            place=Place.MODEL,
        ),
    ] = ()
    grid: Annotated[
        str,
        GridText(
            N_("Grid"),
            help=N_("The settings to search, and their values. With none, the usual ones."),
            place=Place.MODEL,
        ),
    ] = ""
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
    statistic: Annotated[
        str,
        StatisticText(
            N_("Statistic"),
            help=N_("One number from the columns, such as median(x) or cor(x, y), to bootstrap."),
            place=Place.METHOD,
        ),
    ] = ""
    samples: SamplesSetting = FEWER_SAMPLES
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
    rank_by: Annotated[
        str,
        Choice(
            N_("Rank by"),
            _MEASURES,
            help=N_("The measure that orders the leaderboard. Tuning still goes by Measure."),
        ),
    ] = "auto"
    split: Annotated[
        int,
        Number(
            N_("Split shown"),
            1,
            split_plots.MOST_SPLITS,
            whole=True,
            help=N_("The split whose fit is drawn. You can click it in the diagram."),
        ),
    ] = 1
    level: LevelSetting = 0.95
    seed: SeedSetting = 1
    shown: ShownSetting = 0
    view: Annotated[str, view_choice(VIEWS)] = "estimate"

    @property
    def scheme(self) -> ResamplingScheme:
        return ResamplingScheme(
            self.method, self.seed, self.folds, self.repeats, self.holdout, self.samples
        )

    def predicts_classes(self, data: Source) -> bool:
        return response.as_classes(self.model, data)

    def rivals_on(self, data: Source) -> tuple[ModelEntry, ...]:
        """The models to compare with: those listed, or by default a few usual ones.

        A kept one that does not suit the response is left out. The tab says so.
        """
        of_classes = self.predicts_classes(data)
        rivals = tuple(
            entry_on(each, data)
            for each in without_other_usual(self.rivals, self.model, data)
            if not each.name
            or (
                response.suits_response(self.model, data, each.model)
                and each.model.parts_suit(of_classes)
            )
        )
        usual = ("knn", "tree", "forest", "logistic" if of_classes else "linear")
        return rivals or tuple(ModelEntry(MODELS[k]()) for k in usual if k != self.model.id)
