"""The columns that an export of predictions offers, and the table of those that are chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.tables import roles
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.export.predictions.rows import PredictedRows
from learnscope.engine.results.dates import date_unit, in_unit
from learnscope.engine.results.result import Column, Table
from learnscope.engine.settings.fields import Texts

USUAL = ("id", "prediction", "probabilities")
TWO_COLUMNS = ("id", "prediction")
_LARGEST_INTEGER = 2.0**63


@dataclass(frozen=True, eq=False)
class OfferedColumn:
    """A column under its heading, with the words that choose it besides that heading."""

    variable: Variable
    words: tuple[str, ...] = ()
    is_estimate: bool = False
    """Whether its numbers are whole only by chance."""

    @property
    def heading(self) -> str:
        return self.variable.name

    def headed(self, heading: str) -> "OfferedColumn":
        return replace(self, variable=replace(self.variable, name=heading))

    def column(self, rows: slice) -> Column:
        variable = replace(self.variable, values=self.variable.values[rows])
        values, levels = variable.values, variable.levels
        named = partial(Column, self.heading, self.heading)
        if levels is not None:
            codes = np.nan_to_num(values, nan=-1).astype(int).tolist()
            return named([levels[code] if code >= 0 else None for code in codes])
        is_integer = not (self.is_estimate or variable.is_date) and variable.is_whole
        if is_integer and (np.abs(values) < _LARGEST_INTEGER).all():
            return named(values.astype(np.int64))
        return named(values, is_date=variable.is_date)


def offered_columns(rows: PredictedRows) -> list[OfferedColumn]:
    """What names the rows, what the model says of them, and then the table's other columns."""
    table, identifier = rows.table, _identifier(rows)
    actual = table.find(rows.data.response.name)

    def own(variable: Variable, *words: str) -> OfferedColumn:
        return OfferedColumn(replace(variable, values=variable.values[rows.numbers]), words)

    number = OfferedColumn(Variable("row", rows.numbers + 1.0), ("row",))
    if identifier is None:
        names, others = [replace(number, words=("row", "id"))], []
    elif rows.data.test:
        names, others = [own(identifier, "id")], [number]
    else:
        names, others = [number, own(identifier, "id")], []
    if actual is not None:
        others.append(own(actual, "actual").headed(_("{name} (actual)").format(name=actual.name)))
    copied = [own(each) for each in table.variables if each not in (identifier, actual)]
    # The table's own names come first, so that only a heading of ours ever gives way.
    taken = {each.heading for each in copied}
    made = [*names, _prediction(rows), *_probabilities(rows), *others]
    return [*(_with_free_heading(each, taken) for each in made), *copied]


def usual_columns(rows: PredictedRows) -> tuple[str, ...]:
    """Held-out rows are found again in their table by their numbers."""
    return USUAL if rows.data.test else ("row", *USUAL)


def chosen_columns(offered: Sequence[OfferedColumn], wanted: Sequence[str]) -> list[OfferedColumn]:
    """Each of `wanted` is a heading or a word, or NEW=either for a column under a new heading."""
    chosen = []
    for text in wanted:
        heading, equals, source = text.partition("=")
        if found := _named(offered, text):
            chosen += found
        elif equals and heading.strip() and len(found := _named(offered, source)) == 1:
            chosen.append(found[0].headed(heading.strip()))
        elif text != "probabilities":  # a numeric response has none
            words = [word for each in offered for word in each.words]
            names = list(dict.fromkeys([*words, *(each.heading for each in offered)]))
            message = _("There is no column “{name}”. There are: {names}.")
            raise InputError(message.format(name=text, names=listing(names, 40)), "columns")
    return list(dict.fromkeys(chosen))


def prediction_table(columns: Sequence[OfferedColumn], rows: slice = slice(None)) -> Table:
    """These rows of the columns, whose headings must tell them apart."""
    if not columns:
        raise InputError(_("Choose at least one column."), "columns")
    heading, count = Counter(each.heading for each in columns).most_common(1)[0]
    if count > 1:
        raise InputError(_("Two columns are called “{name}”.").format(name=heading), "columns")
    return Table("predictions", _("Predictions"), [each.column(rows) for each in columns])


def export_table(rows: PredictedRows, wanted: str | Sequence[str] = ()) -> Table:
    """The `wanted` columns, as a list or with commas between them, or else the usual ones."""
    offered = offered_columns(rows)
    with errors_within("columns"):
        names = Texts("").parse(wanted)
    if names:
        return prediction_table(chosen_columns(offered, names))
    return prediction_table(with_words(offered, usual_columns(rows)))


def with_words(offered: Sequence[OfferedColumn], words: Sequence[str]) -> list[OfferedColumn]:
    """The columns that these words choose, whatever the table's own columns are called."""
    return [each for each in offered if not {*words}.isdisjoint(each.words)]


def _named(offered: Sequence[OfferedColumn], name: str) -> list[OfferedColumn]:
    name = name.strip()
    return (
        [each for each in offered if each.heading == name]
        or with_words(offered, [name])
        or [each for each in offered if each.heading.casefold() == name.casefold()]
    )


def _with_free_heading(column: OfferedColumn, taken: set[str]) -> OfferedColumn:
    heading = column.heading
    while heading in taken:
        heading += "_"
    taken.add(heading)
    return column.headed(heading)


def _identifier(rows: PredictedRows) -> Variable | None:
    """The column that names the rows: an index, or else the first whose cells all differ."""
    data, table = rows.data, rows.table
    actual = table.find(data.response.name)
    used = {table.find(each.name) for each in data.predictors}
    candidates = [each for each in table.variables if each is not actual]
    for each in candidates:
        own = data.table.find(each.name)
        if roles.INDEX in (roles.why_unusable(table, each), own and data.unusable.get(own.name)):
            return each
    # A measurement may differ in every row by chance, which a date or a text hardly does.
    return next((v for v in candidates if _could_name_rows(v, table, v in used)), None)


def _could_name_rows(variable: Variable, table: DataTable, is_predictor: bool) -> bool:
    is_first = variable is table.variables[0]
    if variable.is_date:
        suits = is_first
    else:
        suits = not is_predictor and (
            variable.levels is not None or (is_first and variable.is_whole)
        )
    return suits and not variable.missing and variable.distinct == len(table)


def _prediction(rows: PredictedRows) -> OfferedColumn:
    """Under the response's name, and of the kind that the training table's column is."""
    response, problem = rows.data.response, rows.fit.problem
    values = rows.predictions.values.astype(float)
    if not problem.classes:
        if response.is_date:
            values = in_unit(values, date_unit(problem.train.y))
        variable = Variable(response.name, values, is_date=response.is_date)
        return OfferedColumn(variable, ("prediction",), is_estimate=True)
    variable, read = Variable(response.name, values, problem.classes), rows.data.table
    is_numeric = (read.find(response.name) or response).levels is None
    # One class against the rest is “3” or “not 3”, which stay text.
    if is_numeric and not variable.as_numbers.missing:
        variable = variable.as_numbers
    return OfferedColumn(variable, ("prediction",))


def _probabilities(rows: PredictedRows) -> Iterator[OfferedColumn]:
    """One for each class that the model was fitted to, in the order of the response's levels."""
    data, problem, scores = rows.data, rows.fit.problem, rows.predictions.probabilities
    if scores is None:
        return
    classes, levels = problem.classes, [*(data.response.as_categories.levels or ())]
    trained = np.unique(problem.train.y).astype(int).tolist()
    for code in sorted(trained, key=lambda k: [*levels, classes[k]].index(classes[k])):
        heading = rows.fit.model.score_name.format(f"{problem.response} = {classes[code]}")
        words = ("probabilities", *["probability"] * (code == rows.fit.positive))
        yield OfferedColumn(Variable(heading, scores[code]), words, is_estimate=True)
