"""Default roles of a table's columns: index, class or number, and the positive class."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.tables.table import DataTable, Variable

INDEX = N_("an index")
"""Why a column that only names the rows has no role."""
_INDEX_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|index|key|no|nr|obs|row|rownames|번호|순번)$|^(id[\W_]|#$)"
    r"|^(case|number|record|serial|subject|(row|case|record|serial|id)[\W_]?(num|number))$)"
    r"|[a-z](Id|ID|No)$|^X$"
)
_CLASS_NAME = re.compile(
    r"(?i:(^|[\W_])(class|classes|label|category|species|cluster|cultivar|variety|type|group)"
    r"([\W_]?(id|code|label))?$|^target$|(클래스|레이블|범주|분류|품종|유형|군집)$)"
    r"|[a-z](Class|Label|Category|Type|Group)$"
)
_POSITIVE_WORDS = ("1", "yes", "true", "positive", "pos", "y", "t", "+", "예", "양성")
_FEW_VALUES = 10
_FEWEST_COUNTED = 30
_FEWEST_FOR_A_STRAY_CELL = 10
_BALANCED_SHARE = 0.4


def unusable_columns(table: DataTable, numeric: Collection[str] = ()) -> dict[str, str]:
    """The columns that have no role by default, and why. One called `numeric` is no counter."""
    reasons = {each.name: why for each in table.variables if (why := why_unusable(table, each))}
    if has_counter(table) and (first := table.variables[0].name) not in numeric:
        others = table.by_name.keys() - {first, *reasons}
        # Beside a response alone it is all there is to predict from, as time is for a trend.
        return {first: INDEX} | reasons if len(others) > 1 else reasons
    return reasons


def has_counter(table: DataTable) -> bool:
    """Whether the first column counts 1, 2, 3… through enough rows to rule out chance."""
    if len(table) < _FEWEST_COUNTED or not (first := table.variables[0]).is_whole or first.is_date:
        return False
    if not table.is_edited:
        return first.span == (1, len(table)) and bool((np.diff(first.values) == 1).all())
    # Deleting or adding a few rows must not turn an index into a predictor.
    return first.span[0] <= 0.2 * len(table) and bool((np.diff(first.values) == 1).mean() >= 0.8)


def default_response(table: DataTable, candidates: Sequence[Variable]) -> Variable:
    """The one that the file declares, or else the last candidate that is no date."""
    last = ([each for each in candidates if not each.is_date] or candidates)[-1]
    return table.by_name.get(table.declared_response, last)


def why_unusable(table: DataTable, variable: Variable) -> str:
    """Why a column is by default neither response nor predictor, or "" if it may be one."""
    present = len(table) - variable.missing
    if not present:
        return N_("empty")
    if variable.name in table.declared_ignored:
        return N_("as the file declares")
    if present == 1 and len(table) >= _FEWEST_FOR_A_STRAY_CELL:
        return N_("one cell only")
    if variable is table.variables[0] and (
        variable.name in table.unnamed or variable.name == "Unnamed: 0"
    ):
        return INDEX
    if variable.levels is not None:
        # In a hand-typed table of a few rows, even real categories rarely repeat.
        mostly = (0.5 if present >= 20 else 0.8) * present
        return N_("mostly distinct text") if variable.distinct > max(mostly, 3) else ""
    return INDEX if _is_numbered_index(variable, present) else ""


def _is_numbered_index(variable: Variable, present: int) -> bool:
    if variable.is_date or not (_INDEX_NAME.search(variable.name) and variable.is_whole):
        return False
    # R calls an unnamed index X, but so do people call a predictor.
    if variable.name == "X":
        return present > 30 and np.array_equal(variable.values, np.arange(1, present + 1))
    return variable.distinct == present > 1


def holds_classes(variable: Variable) -> bool:
    """Whether a response is by default one to classify: it is categorical or binary."""
    return variable.levels is not None or (variable.distinct <= 2 and not variable.is_date)


def could_be_classes(variable: Variable) -> bool:
    """Whether a numeric response has so few whole values that they may be classes."""
    return variable.is_whole and not variable.is_date and 2 < variable.distinct <= _FEW_VALUES


def is_named_as_classes(variable: Variable) -> bool:
    """Whether a few whole values, which repeat, stand under a name such as “class”."""
    if not (_CLASS_NAME.search(variable.name) and could_be_classes(variable)):
        return False
    return len(variable.values) - variable.missing > variable.distinct


def positive_class(classes: Sequence[str], response: Variable, wanted: str = "") -> int:
    """The positive class's index, chosen from the whole column so that no split changes it."""
    column = response.as_categories
    ordered = tuple(dict.fromkeys([*(k for k in column.levels or () if k in classes), *classes]))
    labels = column.in_levels(ordered).values
    place = find_positive(ordered, labels[~np.isnan(labels)].astype(int), wanted)
    return classes.index(ordered[place])


def is_averaged(classes: int, wanted: str) -> bool:
    """Whether a measure of one class against the rest is averaged over all the classes."""
    return classes > 2 and not wanted


def find_positive(classes: Sequence[str], labels: Ints, wanted: str = "") -> int:
    """The class named `wanted`, or else the one that reads as positive, or else the rarest.

    Of two that are about as common it is the second, as in R.
    """
    folded = [name.casefold() for name in classes]
    if wanted in classes:
        return classes.index(wanted)
    if wanted and wanted.casefold() not in folded:
        message = _("“{name}” is not one of the classes: {classes}.")
        raise InputError(message.format(name=wanted, classes=listing(classes)), "positive")
    for word in (wanted.casefold(), *_POSITIVE_WORDS):
        if word in folded:
            return folded.index(word)
    counts = np.bincount(labels, minlength=len(classes))
    # A class with no rows is not the rare one that is looked for. Ties go to the last.
    last_first = np.flatnonzero(counts)[::-1]
    if not len(last_first):
        return len(classes) - 1
    is_balanced = counts[last_first].min() / counts.sum() >= _BALANCED_SHARE
    return int(last_first[0 if is_balanced else counts[last_first].argmin()])
