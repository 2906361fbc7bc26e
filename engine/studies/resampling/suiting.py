"""Whether the response is taken as classes or as a number, and which models can take it so."""

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model, check_suits, suits
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.studies.regression.analysis import takes_as_classes


def is_two_numbers(data: Source) -> bool:
    """Whether the response can be taken either way."""
    return data.is_binary_numeric


def as_classes(model: Model, data: Source) -> bool:
    """How the response is taken when this model is judged. Its rivals take it the same way."""
    if isinstance(data, TableSource) and is_two_numbers(data):
        return takes_as_classes(model, data.response)
    return data.has_classes


def can_join(model: Model, data: Source, other: Model | type[Model]) -> bool:
    """Whether another can be this model's rival or member. Only a table can hold counts."""
    has_counts = isinstance(data, TableSource) or not other.has(Capability.COUNTS_ONLY)
    return has_counts and suits(other, as_classes(model, data))


def how_taken(model: Model, data: Source) -> str:
    """One sentence, where the model decides how the response is taken."""
    if not (isinstance(data, TableSource) and is_two_numbers(data)):
        return ""
    text = (
        _("{model} takes the two values of “{name}” as classes.")
        if as_classes(model, data)
        else _("{model} takes the two values of “{name}” as numbers.")
    )
    return text.format(model=_(model.title), name=data.response.name)


def check_rival(rival: Model, model: Model, data: Source) -> None:
    of_classes = as_classes(model, data)
    if not suits(rival, of_classes) and (reason := how_taken(model, data)):
        message = _("{rival} cannot, so the two cannot be compared.").format(rival=_(rival.title))
        raise InputError(f"{reason} {message}", "rivals")
    check_suits(rival, of_classes, "rivals")
