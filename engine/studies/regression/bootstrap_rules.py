"""When the Bootstrap view is on offer, and what its controls are."""

from collections.abc import Collection

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.settings.fields import HIDDEN, ControlState
from learnscope.engine.studies.common.bootstrap_settings import (
    FEWER_SAMPLES,
    MANY_ROWS,
    USUAL_SAMPLES,
)
from learnscope.engine.studies.regression.analysis import is_multinomial
from learnscope.engine.studies.regression.settings import RegressionSettings
from learnscope.engine.studies.regression.units import unit_of


def is_available(model: Model, data: TableSource) -> bool:
    """The cells of a contingency table have forgotten their groups, so those cannot be drawn."""
    has_groups = bool(data.group or data.group_copies)
    return model.has(Capability.COEFFICIENTS) and not (unit_of(model).is_complete and has_groups)


def control_states(settings: RegressionSettings) -> dict[str, ControlState]:
    if settings.view != "bootstrap":
        return dict.fromkeys(["samples", "shown"], HIDDEN)
    return {
        "shown": ControlState(span=(1, settings.samples)),
        **dict.fromkeys(["level", "seed"], ControlState()),
    }


def dependent_changes(settings: RegressionSettings, changed: Collection[str]) -> dict[str, str]:
    """Other terms may lack the coefficient that was picked."""
    has_other_terms = {"data", "data.target", "data.features", "model", "model.formula"} & {
        *changed
    }
    return {"coefficient": ""} if settings.coefficient and has_other_terms else {}


def defaults_for(model: Model, data: TableSource) -> dict[str, int]:
    """Only unpenalised fits with one set of coefficients are refitted many at a time."""
    is_batched = model.has(Capability.INFERENCE) and not is_multinomial(model, data)
    is_quick = is_batched and len(data.table) <= MANY_ROWS
    return {"samples": USUAL_SAMPLES if is_quick else FEWER_SAMPLES}
