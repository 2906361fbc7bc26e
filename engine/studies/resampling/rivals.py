"""Who is on the leaderboard: the tab's model, the baseline, and the usual or the chosen rivals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.leaderboard import standard_form
from learnscope.engine.models.base import Model
from learnscope.engine.models.baseline import Baseline
from learnscope.engine.models.entries import ModelEntry, ModelList
from learnscope.engine.models.registry import MODELS
from learnscope.engine.settings import notation
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.resampling import response
from learnscope.engine.studies.resampling.setup import ResamplingSetup

_USUAL = ("linear", "logistic", "lasso", "lda", "knn", "tree", "forest", "gradient-boosting")
USUAL_TUNED = tuple(
    ModelEntry(MODELS[name](), tuning="best" if MODELS[name].path.field else "") for name in _USUAL
)
"""Six of them suit classes, and six a number. Those without a complexity have nothing to tune."""


@dataclass(frozen=True)
class RivalList(ModelList):
    """A list of models in which the bare word `tuned` stands for the usual ones, tuned."""

    def parse(self, raw: Any) -> tuple[ModelEntry, ...]:
        items = notation.split(raw) if isinstance(raw, str) else raw
        if isinstance(items, list | tuple):
            items = [
                each for item in items for each in (USUAL_TUNED if item == "tuned" else [item])
            ]
        return super().parse(items)

    def accepts(self) -> str:
        return _("tuned (the usual models, tuned), or {models}").format(models=super().accepts())


def without_other_usual(
    rivals: Sequence[ModelEntry], model: Model, data: Source
) -> tuple[ModelEntry, ...]:
    """Where the usual models are listed for both kinds of response, just those for this one."""
    if not all(each in rivals for each in USUAL_TUNED):
        return tuple(rivals)
    unsuited = [e for e in USUAL_TUNED if not response.suits_response(model, data, e.model)]
    return tuple(each for each in rivals if each not in unsuited)


def tune_and_compare(
    rivals: Sequence[ModelEntry], model: Model, data: Source
) -> dict[str, Changes]:
    """The button, until it has been pressed. Kept models stay among the rivals."""
    usual = without_other_usual(USUAL_TUNED, model, data)
    if all(each in rivals for each in usual):
        return {}
    return {_("Tune and compare"): {"rivals": (*(each for each in rivals if each.name), *usual)}}


def entries_of(
    model: Model, rivals: Sequence[ModelEntry], data: Source, setup: ResamplingSetup
) -> list[ModelEntry]:
    """Each entry once, and under its kept name if it has one."""
    size = setup.scheme.min_training_size(len(setup.data))
    # Where the tab's model is a kept tuned one, the nested score is its honest one.
    is_kept = any(each.name and each.tuning and each.model == model for each in rivals)
    entries: dict[ModelEntry, ModelEntry] = {}
    for entry in [*([] if is_kept else [ModelEntry(model)]), ModelEntry(Baseline()), *rivals]:
        response.check_rival(entry.model, model, data)
        if not entry.name and entry.model.complexity == getattr(
            type(entry.model), entry.model.path.field, None
        ):
            # Nobody chose this complexity, so it gives way to a small table.
            entry = replace(entry, model=entry.model.within(size))
        key = standard_form(setup.data, entry, setup.scheme)
        if key not in entries or (entry.name and not entries[key].name):
            entries[key] = entry
    return list(entries.values())
