"""A model's formula on a study's data: where it applies, and which columns each model reads.

A table's response and predictors are kept in step with the formula of the study's own model. Only
other models, such as rivals and voters, can ask for other columns.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.source import Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.settings.fields import HIDDEN, ControlState
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.threshold import model_of

if TYPE_CHECKING:  # the code for tables is not loaded at the start
    from learnscope.engine.data.table_source import TableSource

FORMULA = "model.formula"


def formula_of(study: Study[Any]) -> str:
    """The formula of the study's model, or nothing."""
    return model.formula if (model := model_of(study)) else ""


def needs_table() -> InputError:
    return InputError(_("A formula needs a table. Open or pick one first."), FORMULA)


def formula_states(study: Study[Any], data: Source) -> dict[str, ControlState]:
    """On a table, an empty formula comes to the one that the pickers spell."""
    if model_of(study) is None:
        return {}
    if not (study.uses_data and is_table(data)):
        return {FORMULA: HIDDEN}
    from learnscope.engine.data.table_formula import additive_formula

    names = {name: name for name in data.typed.by_name}
    return {FORMULA: ControlState(options=names, automatic=additive_formula(data))}


def formula_following(study: Study[Any], data: Source, before: Source) -> str:
    """The study's formula once `data` has taken the place of `before`. Empty if it cannot stay."""
    if not ((text := formula_of(study)) and study.uses_data and is_table(data)):
        return ""
    from learnscope.engine.data.table_formula import following

    return following(text, data, before)


def check_formula(study: Study[Any], data: Source) -> None:
    """Refuse a formula that the data do not follow, so that none is ever ignored."""
    if (model := model_of(study)) is None:
        return
    if model.formula:
        if not (study.uses_data and is_table(data)):
            raise needs_table()
        from learnscope.engine.data.table_formula import check_in_step

        try:
            check_in_step(model.formula, data)
        except InputError as error:
            raise error.at(FORMULA) from None
    for voter in model.parts(data.has_classes):
        if reason := why_not_a_voter(voter, data if study.uses_data else Source()):
            message = _("The voter with the formula “{formula}” cannot take part. {reason}")
            raise InputError(message.format(formula=voter.formula, reason=reason), "model.voters")


def formula_warnings(study: Study[Any], data: Source) -> list[str]:
    """On knots, test rows and the typed row. It refuses rows in which a term has no value."""
    model, query = model_of(study), getattr(study, "query", ())
    if not (model and model.formula and is_table(data)) or model.has(Capability.CONTINGENCY_TABLE):
        return []
    from learnscope.engine.studies.common.formula_rows import knot_warnings, new_row_warnings

    return [*knot_warnings(model.formula, data), *new_row_warnings(model.formula, data, query)]


def why_not_a_voter(model: Model, data: Source) -> str:
    """A voter sees only the rows of its vote, so its formula must keep to their columns."""
    try:
        names = own_predictors(model, data) if model.formula else ()
    except InputError as error:
        return error.message
    lacking = [name for name in names if name not in data.predictor_levels]
    text = _("These are not among the predictors: {names}.")
    return text.format(names=listing(lacking)) if lacking else ""


def own_predictors(model: Model, data: Source) -> tuple[str, ...]:
    """The predictors that a model reads. One that is for another response is refused."""
    for voter in model.parts(data.has_classes):
        own_predictors(voter, data)
    if not model.formula:
        return tuple(data.predictor_levels)
    if not is_table(data):
        raise needs_table()
    from learnscope.engine.data.table_formula import columns_of

    columns = columns_of(model.formula, data)
    if columns.response != data.response.name:
        message = _("It predicts “{other}”, whose errors do not compare with those of “{name}”.")
        raise InputError(message.format(other=columns.response, name=data.response.name), FORMULA)
    return columns.predictors or tuple(data.predictor_levels)


def shared_rows(data: "TableSource", models: Iterable[Model]) -> "TableSource":
    """The table with the predictors of all these models, whose usable rows then serve each.

    A model that `own_predictors` refuses adds none.
    """
    names = dict.fromkeys(each.name for each in data.wanted_predictors)
    count = len(names)
    for model in models:
        with suppress(InputError):
            names |= dict.fromkeys(own_predictors(model, data))
    if len(names) == count:
        return data
    return data.changed({"target": data.response.name, "features": tuple(names)})
