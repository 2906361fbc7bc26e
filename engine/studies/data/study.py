"""The settings of the Data study, and its run."""

from collections.abc import Collection
from functools import partial
from typing import Annotated

from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.table_source import TableSource, treat_as_classes
from learnscope.engine.data.tables.roles import could_be_classes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.results.result import Layout, Note, Result, Value
from learnscope.engine.runtime.progress import Progress, Run
from learnscope.engine.settings.base import Changes
from learnscope.engine.settings.fields import Choice, ControlState, Name, Place
from learnscope.engine.studies.common.corrections import column_corrections
from learnscope.engine.studies.common.table_study import TableStudy
from learnscope.engine.studies.data import plots, summary


class DataStudy(TableStudy):
    """Show a table's cells, a summary of each column, and plots of one or two."""

    example = "penguins"

    x: Annotated[
        str,
        Name(N_("Column"), help=N_("The column whose distribution is shown."), place=Place.PLOTS),
    ] = ""
    y: Annotated[
        str,
        Name(N_("Against"), help=N_("The other column of the scatter plot."), place=Place.PLOTS),
    ] = ""
    view: Annotated[
        str,
        Choice(
            N_("View"),
            {"table": N_("Table"), "plots": N_("Plots")},
            help=N_("What takes the room."),
            place=Place.VIEWS,
        ),
    ] = "table"

    def run(self, data: TableSource) -> Run:
        for done, variable in enumerate(data.typed.variables):
            yield Progress(done, len(data.typed.variables))
            summary.summarise(variable)  # cached, so that the result is quick to build
        yield partial(self._result, data)

    def grid(self, data: TableSource) -> TableSource | None:
        return data if self.view == "table" else None

    def control_states(self, data: TableSource) -> dict[str, ControlState]:
        names = {name: name for name in data.table.by_name}
        x, y = self._plotted(data)
        return {
            "x": ControlState(options=names, automatic=x.name),
            "y": ControlState(options=names, automatic=y.name, hidden=self.view != "plots"),
            **{
                key: ControlState(place=Place.DATA)
                for key in ("data.categorical", "data.numeric", "data.missing", "data.test")
            },
        }

    def defaults_for(self, data: TableSource, changed: Collection[str]) -> Changes:
        return {"x": "", "y": ""} if "data" in changed else {}

    def corrections(self, data: TableSource, before: TableSource) -> Changes:
        return column_corrections({"x": self.x, "y": self.y}, data, before)

    def _plotted(self, data: TableSource) -> tuple[Variable, Variable]:
        table = data.typed
        numbers_first = sorted(data.predictors, key=lambda each: each.levels is not None)
        x = table.column(self.x, "x") if self.x else [*numbers_first, data.response][0]
        is_class = data.response.levels is not None
        others = [*numbers_first, data.response] if is_class else [data.response, *numbers_first]
        usual_y = next((other for other in others if other is not x), x)
        return x, table.column(self.y, "y") if self.y else usual_y

    def _result(self, data: TableSource) -> Result:
        table, (x, y) = data.typed, self._plotted(data)
        numeric = sum(each.levels is None for each in table.variables)
        values = [
            Value("rows", _("Rows"), len(table)),
            Value("columns", _("Columns"), len(table.variables)),
            Value("missing", _("Missing cells"), sum(each.missing for each in table.variables)),
            Value("predictors", _("Predictors"), len(data.predictors)),
            Value("response", _("Response"), data.response.name),
            Value("numeric_columns", _("Numeric columns"), numeric, headline=False),
        ]
        shown, layout = [plots.distribution(x, data.response)], Layout.CELLS
        if self.view == "plots":
            shown, layout = [plots.scatter(x, y, data.response), *shown], Layout.TABLES_ACROSS
        return Result(values, shown, [summary.table(data)], _notes(data), layout)


def _notes(data: TableSource) -> list[Note]:
    notes = [Note(text) for text in data.table.notes]
    if data.unusable and not data.features and len(data.table):
        left_out = listing([f"{name} ({_(why)})" for name, why in data.unusable.items()])
        notes.append(Note(_("Not used by default: {names}.").format(names=left_out)))
    if could_be_classes(data.response):
        text = _("The response “{name}” has a few whole values, and is taken as a number.")
        name = data.response.name
        notes.append(Note(text.format(name=name), treat_as_classes(data, name)))
    if data.origin and data.origin.applicable:
        notes.append(Note(data.origin.description(), {_("Preview and change…"): "reread"}))
    if data.credit:
        notes.append(Note(_("Source: {credit}").format(credit=_(data.credit))))
    return notes
