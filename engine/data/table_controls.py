"""What the form offers for a table's settings."""

from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_roles import TableRoles
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.settings.fields import (
    ControlState,
)

_MOST_LISTED_LEVELS = 200


def control_states(data: TableRoles) -> dict[str, ControlState]:
    def among(variables: list[Variable]) -> dict[str, str]:
        return {each.name: each.name for each in variables}

    columns, response = list(data.preparation.extended(()).variables), data.response
    columns[: len(data.table.variables)] = data.table.variables
    has_classes = roles.holds_classes(response) and response.distinct <= _MOST_LISTED_LEVELS
    classes = (response.as_categories.levels or ()) if has_classes else ()
    guessed = {*data.named_as_classes, *data.numeric}
    others = [each for each in columns if each.name != response.name]
    return {
        "target": ControlState(options=among(columns), automatic=response.name),
        "features": ControlState(
            options=among(others),
            automatic=tuple(each.name for each in data.predictors),
        ),
        "ignored": ControlState(options=among(others), hidden=bool(data.features)),
        "positive": ControlState(options={"": _("automatic")} | {name: name for name in classes}),
        "exposure": ControlState(
            options={"": _("none")}
            | among([c for c in columns if c.levels is None and c.name != response.name])
        ),
        "group": ControlState(options={"": _("none")} | among(others)),
        "time": ControlState(
            options={"": _("none")}
            | among([c for c in others if c.levels is None or c.name in {*data.numeric, data.time}])
        ),
        "categorical": ControlState(options=among([c for c in columns if c.levels is None])),
        "numeric": ControlState(
            options=among([c for c in columns if c.levels is not None or c.name in guessed])
        ),
    }
