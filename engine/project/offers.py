"""Which kept models each picker offers, and which listed ones do not suit the response."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.models.entries import ModelEntry, ModelList
from learnscope.engine.project.kept import Kept
from learnscope.engine.project.picking import PICKERS
from learnscope.engine.results.result import Note
from learnscope.engine.settings.fields import Choice, ControlState
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.common.response import takes_as_classes

States = Mapping[str, ControlState]


def with_offers(states: States, study: Study[Any], data: Source, kept: Kept) -> States:
    """The states of the pickers and lists of models, with their `kept` and `left_out`."""
    offers = {}
    for key, kind, value in study.walk():
        is_list = isinstance(kind, ModelList)
        if not is_list and key.rpartition(".")[2] not in PICKERS:
            continue
        assert isinstance(kind, ModelList | Choice)
        state = states.get(key, ControlState())
        kinds = kind.options if state.options is None else state.options

        is_suited = partial(_is_suited, study, data, key, kinds)
        offered = kind.admitted(kept) if isinstance(kind, ModelList) else kept
        left_out = (
            each for each in (value if is_list else ()) if each.name and not is_suited(each)
        )
        offers[key] = replace(state, kept=(*filter(is_suited, offered),), left_out=(*left_out,))
    return offers


def _is_suited(
    study: Study[Any], data: Source, key: str, kinds: Collection[str], entry: ModelEntry
) -> bool:
    of_classes = study.uses_data and study.predicts_classes(data)
    if key == "model" and study.uses_data and is_table(data):
        # The tab's own model decides whether a response of 0 and 1 is classes or a number.
        of_classes = takes_as_classes(entry.model, data.response)
    if entry.model.formula and not (study.uses_data and is_table(data)):
        return False
    return entry.model.id in kinds and entry.suits(of_classes)


def left_out_notes(states: States) -> list[Note]:
    names = [f"“{e.name}”" for state in states.values() if not state.hidden for e in state.left_out]
    text = _("Not suited to this response, and left out for now: {names}.")
    return [Note(text.format(names=listing(list(dict.fromkeys(names)))))] if names else []
