"""Keeping a formula and the pickers of response and predictors in step, whichever one changes."""

from collections.abc import Iterator, Mapping
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.guards import is_table
from learnscope.engine.project.sources import change_source
from learnscope.engine.project.tab import Tab
from learnscope.engine.settings.base import Changes, changes_under
from learnscope.engine.settings.fields import FormulaText
from learnscope.engine.studies.formula import FORMULA, formula_following, formula_of, needs_table
from learnscope.engine.studies.threshold import model_of


def with_full_key(changes: Changes) -> dict[str, Any]:
    """The bare key `formula` is the model's."""
    return {FORMULA if key == "formula" else key: raw for key, raw in changes.items()}


def typed_formulas(by_study: Mapping[str, Changes]) -> Iterator[tuple[str, str]]:
    """Each study that these changes give a formula, with its text."""
    for name, changes in by_study.items():
        if text := FormulaText("").parse(changes.get(FORMULA)):
            yield name, text


def data_following(tab: Tab, text: str, of_data: Changes) -> tuple[str, Changes]:
    """The formula to keep, and the changes that give the tab's table its response and predictors.

    `of_data` are the changes that came with the formula, which the table has had already.
    """
    if model_of(tab.study) is None:
        return text, {}  # the study refuses the key
    if not (tab.study.uses_data and is_table(table := tab.editable)):
        raise needs_table()
    from learnscope.engine.data import table_formula

    try:
        text = table_formula.agreeing(text, table, changes_under("data", of_data).keys())
        changes = table_formula.changes_for(text, table)
        after, _overruled = change_source(table, changes)
        assert is_table(after)
        table_formula.check_in_step(text, after)
        if warning := tab.study.data_warning(after, tab.data):
            raise InputError(warning.refusal)
    except InputError as error:
        raise error.at(FORMULA) from None
    return text, {f"data.{key}": raw for key, raw in changes.items()}


def edited_by_pickers(tab: Tab, before: Tab) -> Changes:
    """The change to the formula that the user means by picking other columns of its table."""
    if not formula_of(tab.study) or tab.data.id != before.data.id:
        return {}
    text = formula_following(tab.study, tab.data, before.data)
    return {FORMULA: text} if text not in {"", formula_of(tab.study)} else {}


def carried_over(tab: Tab, before: Tab) -> Changes:
    """A table that is opened with all the formula's columns, and no roles yet, takes it on."""
    text, table = formula_of(before.study), tab.editable
    if not (text and is_table(table)) or table.target or table.features:
        return {}
    try:
        return data_following(tab, text, {})[1]
    except InputError:
        return {}
