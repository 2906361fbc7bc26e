"""What the user says of a table, and which of those settings name its columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

import numpy as np

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.expressions.definitions import names_defined
from learnscope.engine.data.reading.origin import Origin
from learnscope.engine.data.source import Source
from learnscope.engine.data.tables import missing_codes
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.settings.fields import (
    Attached,
    Choice,
    Condition,
    Definitions,
    Flag,
    Name,
    Names,
    Place,
    Texts,
)

SPLIT_ROLES = ("group", "time")
"""The settings whose column decides how rows are split."""
SIDE_ROLES = ("exposure", *SPLIT_ROLES)
"""The settings that each give one column a role other than response or predictor."""
NAMES = ("target", *SIDE_ROLES)
"""The settings that name one column."""
NAME_LISTS = ("features", "ignored", "categorical", "numeric")
"""The settings that name several."""
ENTRY_LISTS = ("baseline", "missing_codes")
"""The settings whose entries are written as `column=value`."""


class TableSettings(Source):
    """An empty `target`, `features` or `positive` stands for the default."""

    is_table = True
    shares_unit = False

    id: str
    title: str
    credit: str = ""
    origin: Origin | None = None
    scores_test_rows: bool = True
    """If not, the rows of the test condition are only kept out of training."""

    table: Annotated[DataTable, Attached(N_("Table"), DataTable, place=Place.NOWHERE)]
    target: Annotated[
        str,
        Name(N_("Response"), help=N_("The column to predict."), place=Place.DATA),
    ] = ""
    features: Annotated[
        tuple[str, ...],
        Names(N_("Predictors"), help=N_("The columns to predict it from."), place=Place.DATA),
    ] = ()
    ignored: Annotated[
        tuple[str, ...],
        Names(N_("Ignored"), help=N_("Columns that the automatic predictors leave out.")),
    ] = ()
    positive: Annotated[
        str, Name(N_("Positive class"), help=N_("The class that counts as a detection."))
    ] = ""
    exposure: Annotated[
        str, Name(N_("Exposure"), help=N_("The time or size that each count was observed over."))
    ] = ""
    group: Annotated[
        str,
        Name(
            N_("Group"),
            help=N_(
                "Rows with one value here, such as a patient’s, stay on one side of any split."
            ),
        ),
    ] = ""
    time: Annotated[
        str,
        Name(
            N_("Time"), help=N_("Models then train on earlier rows, and are tested on later ones.")
        ),
    ] = ""
    group_copies: Annotated[
        bool,
        Flag(
            N_("Keep copies together"),
            help=N_("Rows with the same predictors and response stay on one side of any split."),
        ),
    ] = False
    categorical: Annotated[
        tuple[str, ...],
        Names(N_("As categories"), help=N_("Columns of numbers that are really labels.")),
    ] = ()
    numeric: Annotated[
        tuple[str, ...],
        Names(N_("As numbers"), help=N_("Columns of text to read as numbers. Words go missing.")),
    ] = ()
    missing: Annotated[
        str,
        Choice(
            N_("Missing values"),
            {"auto": N_("Automatic"), "drop": N_("Drop the row"), "impute": N_("Impute")},
            help=N_(
                "Automatic drops incomplete rows, unless that loses a class or over half of the "
                "rows. Then it fills in the training rows’ mean, or a level for missing cells. "
                "Impute always fills in the mean, or the commonest level."
            ),
        ),
    ] = "auto"
    missing_codes: Annotated[
        tuple[str, ...],
        Texts(
            N_("Missing codes"),
            help=N_("Values that stand for a missing one: 999 in all columns, or age=999 in one."),
        ),
    ] = ()
    detect_codes: Annotated[
        bool,
        Flag(
            N_("−999 is missing"),
            help=N_("Also −99 and −9999, in a column that has no other negative number."),
        ),
    ] = True
    baseline: Annotated[
        tuple[str, ...],
        Texts(
            N_("Baselines"),
            help=N_("The level that a predictor’s others are compared with, as region=West."),
        ),
    ] = ()
    derived: Annotated[
        tuple[str, ...],
        Definitions(
            N_("Derived columns"),
            help=N_("New columns from others, such as High = Sales > 8 or size = log(area)."),
        ),
    ] = ()
    where: Annotated[
        str,
        Condition(N_("Row filter"), help=N_("Keep the rows where this holds, such as age >= 30.")),
    ] = ""
    test_where: Annotated[
        str,
        Condition(
            N_("Test rows"),
            help=N_("Test where this holds, such as Year == 2005, and train on the other rows."),
        ),
    ] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        headings = headings_of(self.table, self.derived)
        for field in NAME_LISTS:
            names = (headings.column(name, field).name for name in getattr(self, field))
            object.__setattr__(self, field, tuple(dict.fromkeys(names)))
        for field in NAMES:
            if name := getattr(self, field):
                object.__setattr__(self, field, headings.column(name, field).name)
        missing_codes.check_codes(self.missing_codes, self.table)

    def named(self, name: str) -> Self:
        return replace(self, id=name, title=name)

    @property
    def side_columns(self) -> list[str]:
        """The columns that have one of the `SIDE_ROLES`."""
        return [name for role in SIDE_ROLES if (name := getattr(self, role))]


def headings_of(table: DataTable, derived: Sequence[str]) -> DataTable:
    """A table in which to look up names, before the derived columns are worked out."""
    added = (Variable(name, np.empty(0)) for name in names_defined(derived))
    return replace(table, variables=(*table.variables, *added))
