"""A formula on a table: the response and predictors that it asks for, and edits that follow them.

A transformed response is a derived column that is named by its own expression, as `log(Salary)`.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.core.quoting import quoted_name
from learnscope.engine.data.expressions.definitions import definition_text
from learnscope.engine.data.formulas import editing
from learnscope.engine.data.formulas.formula import Formula
from learnscope.engine.data.formulas.parsing import formula_errors, parse
from learnscope.engine.data.formulas.spelling import sides_of
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.missing import complete_rows, gaps
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.base import Changes

_MOST_SPELT = 12


class FormulaColumns(NamedTuple):
    """A formula with the names of its response and its predictors. `y ~ 1` has no predictors."""

    formula: Formula
    response: str
    predictors: tuple[str, ...]


@cached
def columns_of(text: str, data: TableSource) -> FormulaColumns:
    """A formula without a response has the table's. `.` is the automatic predictors."""
    names = list(data.typed.by_name)
    with formula_errors():
        left = sides_of(text)[0]
        atom = parse(f"{text[: left[-1].start]}~ 1", names).response if left else None
        response = atom.name if atom else data.response.name
        sources = atom.columns if atom else (response,)
        formula = parse(text, names, data.automatic_predictors(sources))
        own = data.preparation.sources(sources) - {response}
        is_given_away = response in data.formula_responses and own <= {*formula.columns}
        if response in formula.columns or is_given_away:
            message = _("“{name}” is the response, and cannot predict itself.")
            raise InputError(message.format(name=listing(sorted(own)) or response))
    return FormulaColumns(formula, response, formula.columns)


def additive_formula(data: TableSource) -> str:
    """What an empty formula comes to. Many automatic predictors are a dot."""
    names = [each.name for each in data.wanted_predictors]
    if len(names) > _MOST_SPELT and not data.features:
        return f"{_response_text(data)} ~ ."
    return f"{_response_text(data)} {editing.additive('', names)}"


def changes_for(text: str, data: TableSource) -> Changes:
    """The changes that give the table this formula's response and predictors."""
    formula, response, predictors = columns_of(text, data)
    changes: dict[str, object] = {"target": response}
    if formula.response and response not in data.typed.by_name:
        kept = data.derived_without(data.formula_responses)
        changes["derived"] = (*kept, definition_text(response, formula.response.text))
    sources = formula.response.columns if formula.response else (response,)
    if predictors:
        changes["features"] = () if predictors == data.automatic_predictors(sources) else predictors
    elif complete := _complete_predictors(data, sources):
        changes["features"] = complete
    return changes


def _complete_predictors(data: TableSource, sources: Sequence[str]) -> tuple[str, ...]:
    """For `y ~ 1`, which reads no predictor and so must lose no row to one. Empty if none has gaps.

    A table needs some predictor, so those without gaps stay, or else others take their place.
    """
    columns = data.typed.by_name
    known = complete_rows([columns[name] for name in sources], data.training_rows)
    automatic = data.automatic_predictors(sources)
    picked = [name for name in data.features if name not in sources] or automatic
    kept, others = (
        tuple(name for name in names if not gaps(columns[name], known))
        for names in (picked, automatic)
    )
    return () if len(kept) == len(picked) else kept or others


def agreeing(text: str, data: TableSource, given: Collection[str]) -> str:
    """The formula as R would print it, where the table was `given` these settings along with it.

    Predictors that are given narrow a dot. Any other disagreement is refused.
    """
    formula, response, predictors = columns_of(text, data)
    sources = formula.response.columns if formula.response else ()
    if "target" in given and data.target not in {"", response, *sources}:
        message = _("The formula predicts “{other}”, but the response is given as “{name}”.")
        raise InputError(message.format(other=response, name=data.target))
    picked = [name for name in data.features if name not in {response, *sources}]
    if "features" not in given or not (picked and predictors) or {*picked} == {*predictors}:
        return formula.text
    if not any(token.text == "." for token in sides_of(text)[1]):
        message = _("The formula reads {other}, but the predictors are given as {names}.")
        raise InputError(message.format(other=listing(predictors), names=listing(picked)))
    return editing.with_predictors(formula, picked)


def is_in_step(text: str, data: Source) -> bool:
    """Whether the data have the formula's response, and just its predictors."""
    if not isinstance(data, TableSource):
        return False
    try:
        _formula, response, predictors = columns_of(text, data)
    except InputError:
        return False
    picked = {each.name for each in data.wanted_predictors}
    return response == data.response.name and (not predictors or {*predictors} == picked)


def check_in_step(text: str, data: TableSource) -> None:
    """Raise InputError unless the table follows the formula, and its response has a value."""
    columns_of(text, data)
    if not is_in_step(text, data):
        raise InputError(_("This formula is not about the response and predictors in use."))
    response = data.response
    if response.name not in data.formula_responses:
        return
    names = [*dict.fromkeys(data.preparation.expressions[response.name].columns.values())]
    known = complete_rows([data.typed.by_name[name] for name in names], data.kept_rows)
    if count := np.count_nonzero(known & np.isnan(response.values)):
        message = _(
            "{response} has no finite value in {count:,} of the rows. "
            "Look at {names} there, or filter those rows out."
        )
        raise InputError(message.format(response=response.name, count=count, names=listing(names)))


def following(text: str, data: TableSource, before: Source) -> str:
    """The formula, edited as the table's columns and roles were. Empty if it cannot stay."""
    is_edit = isinstance(before, TableSource) and before.id == data.id and is_in_step(text, before)
    if is_in_step(text, data):
        # An intercept alone gives way as soon as other predictors are picked.
        is_picked = isinstance(before, TableSource) and is_edit and before.features != data.features
        return "" if is_picked and not columns_of(text, data).predictors else text
    if is_edit and isinstance(before, TableSource):
        with suppress(InputError):
            edited = _edited(columns_of(text, before).formula, data, before)
            if is_in_step(edited, data):
                return edited
    return ""


def _edited(formula: Formula, data: TableSource, before: TableSource) -> str:
    names = [*before.typed.by_name | data.typed.by_name]
    dot = data.automatic_predictors([data.response.name])
    terms = parse(formula.right, names, dot)
    for name in {name for atom in formula.written for name in atom.columns}:
        if (now := data.name_now(name, before)) not in {"", name}:
            terms = parse(editing.renamed(terms, name, now), names, dot)
    text = editing.with_predictors(terms, [each.name for each in data.wanted_predictors])
    return f"{_response_text(data)} {text}" if formula.response else text


def _response_text(data: TableSource) -> str:
    name = data.response.name
    return name if name in data.formula_responses else quoted_name(name)
