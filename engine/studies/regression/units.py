"""What a model is fitted to: the rows of the table, or the cells of a contingency table."""

from dataclasses import dataclass

from learnscope.engine.core.i18n import N_
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability


@dataclass(frozen=True)
class ObservationUnit:
    """One kind of observation, with the words for it.

    Where a fit `is_complete`, it covers every observation that there can be. Then none is held out,
    typed in, drawn along a curve or refitted in folds.
    """

    is_complete: bool
    name: str
    numbered: str
    count_label: str
    table_name: str
    fitted_to_one: str
    fitted_to_many: str
    influence_title: str


ROWS = ObservationUnit(
    is_complete=False,
    name=N_("Row"),
    numbered=N_("Row {row}"),
    count_label=N_("Rows used"),
    table_name=N_("Training rows"),
    fitted_to_one=N_("{model}, fitted to 1 row"),
    fitted_to_many=N_("{model}, fitted to {rows:,} rows"),
    influence_title=N_("How much each row moves the fit"),
)
CELLS = ObservationUnit(
    is_complete=True,
    name=N_("Cell"),
    numbered=N_("Cell {row}"),
    count_label=N_("Cells"),
    table_name=N_("Cells"),
    fitted_to_one=N_("{model}, fitted to 1 cell"),
    fitted_to_many=N_("{model}, fitted to {rows:,} cells"),
    influence_title=N_("How much each cell moves the fit"),
)


def unit_of(model: Model) -> ObservationUnit:
    """Cells for a model of a contingency table, and rows for any other."""
    return CELLS if model.has(Capability.CONTINGENCY_TABLE) else ROWS
