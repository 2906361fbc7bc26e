"""The other formulas that a model is tested against."""

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.linear.models import Linear
from learnscope.engine.settings.fields import Definitions
from learnscope.engine.studies.formula import own_predictors

MOST_FORMULAS = 10


def other_models(against: str, model: Model, data: TableSource) -> list[Model]:
    """One for each formula between semicolons, with the model's own distribution and link.

    A formula is taken as written, so a polynomial's degree does not apply to it.
    """
    formulas = [found[0] for found in Definitions.find(against)]
    if len(formulas) > MOST_FORMULAS:
        message = _("Give at most {most} formulas, not {count:,}.")
        raise InputError(message.format(most=MOST_FORMULAS, count=len(formulas)), "against")
    kind = Linear() if model.has(Capability.LINEAR_SMOOTHER) else model.without_threshold()
    models = [kind.changed({"formula": text}) for text in formulas]
    for other in models:
        try:
            own_predictors(other, data)
        except InputError as error:
            raise refusal(other, error) from None
    return models


def refusal(other: Model, error: InputError) -> InputError:
    """The error at the field, with the formula that caused it."""
    return InputError(f"{other.formula[:60]}: {error.message}", "against")


def correction(against: str, data: TableSource, before: TableSource) -> dict[str, str]:
    """Formulas of the earlier data are cleared. Those with a mistake stay, to be mended."""

    def suits(source: TableSource) -> bool:
        try:
            other_models(against, Linear(), source)
        except InputError:
            return False
        return True

    return {"against": ""} if against and not suits(data) and suits(before) else {}
