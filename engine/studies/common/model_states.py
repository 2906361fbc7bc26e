"""A model's settings that leave More where they decide an answer that is worked by hand."""

from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.settings.fields import ControlState, Place

_IN_SIGHT = ControlState(place=Place.MODEL)


def table_states(model: Model, data: Source) -> dict[str, ControlState]:
    """Standardising for the neighbours of a table, and smoothing where there are categories."""
    if model.has(Capability.NEIGHBOURS) and data.is_table:
        return {"model.standardize": _IN_SIGHT}
    if model.has(Capability.CONDITIONALS) and any(data.predictor_levels.values()):
        return {"model.smoothing": _IN_SIGHT}
    return {}
