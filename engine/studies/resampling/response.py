"""Whether the response is taken as classes or as a number, and which models can take it so."""

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model, check_suits, suits
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.studies.common.response import takes_as_classes


def as_classes(model: Model, data: Source) -> bool:
    """Whether this model takes the response as classes. Its rivals take it the same way."""
    if isinstance(data, TableSource) and data.is_binary_numeric:
        return takes_as_classes(model, data.response)
    return data.has_classes


def suits_response(model: Model, data: Source, other: Model | type[Model]) -> bool:
    """Whether `other` can take the response as `model` does. Only a table can hold counts."""
    has_counts = data.is_table or not other.has(Capability.COUNTS_ONLY)
    return has_counts and suits(other, as_classes(model, data))


def response_note(model: Model, data: Source) -> str:
    """A sentence on how the model takes a response of two numbers, or else nothing."""
    if not data.is_binary_numeric:
        return ""
    text = (
        _("{model} takes the two values of “{name}” as classes.")
        if as_classes(model, data)
        else _("{model} takes the two values of “{name}” as numbers.")
    )
    return text.format(model=_(model.title), name=data.response_name)


def check_rival(rival: Model, model: Model, data: Source) -> None:
    """Refuse a rival that cannot take the response as the model does."""
    of_classes = as_classes(model, data)
    if not suits(rival, of_classes) and (reason := response_note(model, data)):
        message = _("{rival} cannot, so the two cannot be compared.").format(rival=_(rival.title))
        raise InputError(f"{reason} {message}", "rivals")
    check_suits(rival, of_classes, "rivals")
