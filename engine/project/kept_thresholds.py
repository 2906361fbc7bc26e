"""How kept models follow a threshold that is chosen after they were kept."""

from collections.abc import Iterator
from dataclasses import replace

from learnscope.engine.core.i18n import _
from learnscope.engine.models.base import Model
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.project.kept import Kept, Successors, find_kept, freely_named, model_lists
from learnscope.engine.project.tab import Tab
from learnscope.engine.results.result import Note
from learnscope.engine.studies.threshold import is_for_other_data, model_of


def threshold_notes(kept: Kept, tab: Tab) -> Iterator[Note]:
    """An offer to update the kept model in use, and any rival's threshold that does not hold."""
    if entry := _outdated(kept, model_of(tab.with_upstream[-1].study)):
        text = _("The kept model “{name}” does not have this threshold.").format(name=entry.name)
        yield Note(text, {_("Update it"): {"update": entry.name}}, screen_only=True)
    for key, _kind, entries in model_lists(tab.study):
        for each in entries:
            if is_for_other_data(each.model, tab.data) and not tab.control_states()[key].hidden:
                text = _("“{name}” runs without its threshold, which is for “{owner}”.")
                yield Note(text.format(name=each.title, owner=each.model.threshold_for))


def with_threshold_of(kept: Kept, name: str, tab: Tab) -> Successors:
    """The kept model of this name, given the threshold of the model in use."""
    entry, model = find_kept(kept, name), model_of(tab.with_upstream[-1].study)
    if model is None or model.without_threshold() != entry.model.without_threshold():
        return {}
    updated = replace(entry, model=model)
    # A name that the user did not choose describes the model, so it follows.
    is_described = entry.name == entry.unnamed.title
    return {name: freely_named(kept, updated.unnamed) if is_described else updated}


def _outdated(kept: Kept, model: Model | None) -> ModelEntry | None:
    if not kept or model is None or model.threshold is None:
        return None
    plain = model.without_threshold()
    alike = [each for each in kept if each.model.without_threshold() == plain]
    return alike[0] if alike and all(each.model != model for each in alike) else None
