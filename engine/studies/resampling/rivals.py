"""Who is on the leaderboard: the tab's model, the baseline, and the usual or the chosen rivals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.leaderboard import standard_form
from learnscope.engine.evaluation.nested_votes import tuned_voters
from learnscope.engine.evaluation.splits import ResamplingScheme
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
    if not _includes(rivals, USUAL_TUNED):
        return tuple(rivals)
    unsuited = [e for e in USUAL_TUNED if not response.suits_response(model, data, e.model)]
    return tuple(each for each in rivals if each not in unsuited)


def _includes(rivals: Sequence[ModelEntry], wanted: Sequence[ModelEntry]) -> bool:
    return {each.unnamed for each in rivals} >= {*wanted}


@dataclass(frozen=True)
class RivalActions:
    """The leaderboard's buttons. `are_listed` is false where the `rivals` are the default ones."""

    rivals: tuple[ModelEntry, ...]
    are_listed: bool
    usual: tuple[ModelEntry, ...]

    def of_table(self) -> dict[str, Changes]:
        """Tune and compare, until it has been pressed. Kept models stay among the rivals."""
        if _includes(self.rivals, self.usual):
            return {}
        kept = [each for each in self.rivals if each.name]
        return {_("Tune and compare"): {"rivals": (*kept, *self.usual)}}

    def of_row(self, entry: ModelEntry) -> dict[str, Changes]:
        """The baseline is on every leaderboard and in no model picker, so it has none."""
        if isinstance(entry.model, Baseline):
            return {}
        use: dict[str, Changes] = {_("Use this model"): {"use": entry}}
        if entry.name:
            return use
        if self.are_listed:
            return use | {_("Keep"): {"keep": entry}}
        # The first kept model would replace the default rivals, and empty the table in use.
        others = [each for each in self.rivals if each != entry]
        return use | {_("Keep"): {"keep": entry, "rivals": (*others, entry.title)}}


def unnested(
    model: Model, rivals: Sequence[ModelEntry], scheme: ResamplingScheme, of_classes: bool
) -> Iterator[Model]:
    """The tab's model and the parts of any entry, where every split has the same settings."""
    own = _own(model, rivals)
    yield from (each.model for each in own)
    for entry in [*own, *(each for each in rivals if each.name)]:
        nested = [each.model for each in tuned_voters(entry, rivals, scheme)]
        yield from (part for part in entry.model.parts(of_classes) if part not in nested)


def _own(model: Model, rivals: Sequence[ModelEntry]) -> list[ModelEntry]:
    """Where the tab's model is a kept tuned one, the nested score is its honest one."""
    is_kept = any(each.name and each.tuning and each.model == model for each in rivals)
    return [] if is_kept else [ModelEntry(model)]


def entries_of(
    model: Model, rivals: Sequence[ModelEntry], data: Source, setup: ResamplingSetup
) -> list[ModelEntry]:
    """Each entry once, and under its kept name if it has one."""
    size = setup.scheme.min_training_size(len(setup.data))
    entries: dict[ModelEntry, ModelEntry] = {}
    for entry in [*_own(model, rivals), ModelEntry(Baseline()), *rivals]:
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
