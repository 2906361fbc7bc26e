"""Whether a model takes a table's response as classes or as a number."""

from learnscope.engine.data.tables.roles import holds_classes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability


def takes_as_classes(model: Model, response: Variable) -> bool:
    """A response of just two numbers is classes only if the model and all its parts classify."""
    if model.has(Capability.CONTINGENCY_TABLE):
        return response.levels is not None
    is_number = response.levels is None and model.has(Capability.REGRESSION)
    if is_number and not model.parts_suit(has_classes=True):
        return False
    return model.has(Capability.CLASSIFICATION) and holds_classes(response)
