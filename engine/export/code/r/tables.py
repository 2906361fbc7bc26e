"""Reading a table in R, and preparing it: missing codes, derived columns and the filter."""

from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.definitions import Expression
from learnscope.engine.data.expressions.evaluation import counts_rows
from learnscope.engine.data.expressions.operands import Operand, ValueType, operand_of
from learnscope.engine.export.code.plan import DataFile, Table
from learnscope.engine.export.code.r.expressions import Code, Translator, as_truth, labelled
from learnscope.engine.export.code.r.syntax import (
    comment,
    lines_of_text,
    names_for,
    text,
    vector,
)
from learnscope.engine.models.r_code import lines_of, no_equivalent

_ENCODINGS = {"mac-roman": "macintosh"}


def reading(file: DataFile, frame: str = "data") -> str:
    """Names and categories stay as they are written. Dates stay text."""
    missing = vector(file.missing)
    if file.format == "excel":
        sheet = f", sheet = {text(file.sheet)}" * bool(file.sheet)
        options = f'na = {missing}, trim_ws = FALSE, guess_max = 1e6, .name_repair = "minimal"'
        call = f"as.data.frame(readxl::read_excel({text(file.path)}{sheet}, {options}))"
    else:
        kinds = ", ".join(f'{text(name)} = "character"' for name in file.texts)
        options = ", ".join(
            [
                text(file.path) if file.path else f"text = {lines_of_text(file.text)}",
                *[f"sep = {text(file.separator)}"] * (file.separator != ","),
                *[f"dec = {text(file.decimal)}"] * (file.decimal != "."),
                *[f"fileEncoding = {text(_encoding(file))}"] * (file.encoding != "utf-8"),
                f"na.strings = {missing}, check.names = FALSE",
                *[f"colClasses = c({kinds})"] * bool(kinds),
            ]
        )
        call = f"read.csv({options})"
    dates = f"{frame}[{vector(file.dates)}]"
    as_text = f"{dates} <- lapply({dates}, as.character)" * bool(
        file.format == "excel" and file.dates
    )
    return lines_of(comment(file.remark), f"{frame} <- {call}", as_text)


def _encoding(file: DataFile) -> str:
    return _ENCODINGS.get(file.encoding, file.encoding.upper())


@dataclass(frozen=True)
class TableCode:
    """Code that leaves the prepared table in `data`. Any test rows are marked in its `is_test`.

    A test table is stacked below the first, so that each step is written once for both.
    """

    table: Table
    keeps_test_rows: bool = False

    @cached_property
    def names(self) -> dict[str, str]:
        """The name in R of each column."""
        return names_for([*self.table.source.typed.by_name])

    def code(self, columns: list[str]) -> str:
        """`columns` are those that the rest of the script uses."""
        table, preparation = self.table, self.table.source.preparation
        conditions = [each for each in (table.where, table.test_where) if each]
        read = {name for each in conditions for name in each.columns.values()}
        needed = preparation.sources({*columns, *read})
        first = preparation.sources(table.test_where.columns.values() if table.test_where else ())
        marks = ["is_test"] * bool(table.test_file)
        lines = [
            reading(table.file),
            self._row_check(),
            *self._stacked(),
            *self._cleaned([name for name in table.source.table.by_name if name in needed]),
            *(self._derived(each, marks) for each in table.derived if each.name in first),
        ]
        if table.test_where:
            mark = "is_aside" if table.test_file else "is_test"
            lines.append(f"data${mark} <- with(data, {self._condition(table.test_where, marks)})")
            lines.append("data$is_aside[data$is_test] <- FALSE" * bool(table.test_file))
            marks = [*marks, mark]
        lines += [self._derived(each, marks) for each in table.derived if each.name not in first]
        return lines_of(*lines, *self._filtered(marks))

    def operand(self, name: str) -> Operand:
        """A column as expressions see it."""
        preparation = self.table.source.preparation
        if name in preparation.results:
            return preparation.results[name].operand
        return operand_of(preparation.table.by_name[name])

    def column(self, name: str) -> str:
        return f"data${self.names[name]}"

    def _row_check(self) -> str:
        """Unlike other readers, R takes a quote inside a cell, as in 5", to open a text."""
        file, table = self.table.file, self.table.source.table
        has_quotes = any('"' in level for each in table.variables for level in each.levels or ())
        check = f"stopifnot(nrow(data) == {len(table)})  # a stray quote would swallow rows"
        return check * bool(file.path and file.format == "csv" and has_quotes)

    def _stacked(self) -> list[str]:
        if not (test := self.table.test_file):
            return []
        return [
            reading(test, "test"),
            comment("Stack the test table below, so that both are prepared alike."),
            "test[setdiff(names(data), names(test))] <- NA",
            "is_test <- rep(c(FALSE, TRUE), c(nrow(data), nrow(test)))",
            "data <- rbind(data, test[names(data)])",
        ]

    def _cleaned(self, columns: list[str]) -> list[str]:
        table = self.table
        lines = [
            f"names(data)[names(data) == {text(name)}] <- {text(self.names[name])}"
            for name in columns
            if name != self.names[name]
        ]
        lines.append("data$is_test <- is_test" * bool(table.test_file))
        for name in columns:
            column, variable = self.column(name), table.source.with_numbers.by_name[name]
            if variable.is_date:
                lines.append(f"{column} <- {_days(column, variable.is_whole)}  # days since 1970")
            if codes := table.codes.get(name):
                lines.append(f"{column}[{column} %in% {vector(codes)}] <- NA")
        return lines

    def _translated(self, expression: Expression, marks: list[str]) -> Code:
        preparation = self.table.source.preparation
        result = preparation.results.get(expression.name)
        columns = {n: Code(self.names[k], self.operand(k)) for n, k in expression.columns.items()}
        mask = " & ".join(f"!{mark}" for mark in marks)
        learnt = (lambda x: f"{x.within(11)}[{mask}]") if marks else None
        return Translator(columns, learnt, result.learnt if result else {}).code(expression.tree)

    def _condition(self, expression: Expression, marks: list[str]) -> str:
        return as_truth(self._translated(expression, marks)).text

    def _derived(self, expression: Expression, marks: list[str]) -> str:
        column, code = self.column(expression.name), self._translated(expression, marks)
        is_infinite = self.table.source.preparation.results[expression.name].undefined or (
            self.table.test_file and code.value.type is ValueType.NUMBER
        )
        return lines_of(
            f"{column} <- with(data, {code.text})",
            f"{column}[!is.finite({column})] <- NA" * bool(is_infinite),
        )

    def _filtered(self, marks: list[str]) -> list[str]:
        table, lines = self.table, []
        if table.where:
            condition = self._condition(table.where, marks)
            if table.test_file:
                self._check_filter(table.where)
                lines.append(f"kept <- with(data, {condition})")
                lines.append("data <- data[which(kept | (data$is_test & is.na(kept))), ]")
            else:
                lines.append(f"data <- subset(data, {condition})")
        if table.test_where:
            is_kept = self.keeps_test_rows and not table.test_file
            lines.append(f"data <- subset(data, !{'is.na(is_test)' if is_kept else marks[-1]})")
        return lines

    def _check_filter(self, where: Expression) -> None:
        source = self.table.source
        read = source.preparation.sources(where.columns.values())
        trees = [where.tree, *(each.tree for each in self.table.derived if each.name in read)]
        if any(map(counts_rows, trees)):
            raise no_equivalent(_("a filter by row number, with a test table"))

    def as_numbers(self, name: str) -> str:
        """A statement that makes a column numeric, if the script does not have it so already."""
        column, value = self.column(name), self.operand(name)
        if value.type is ValueType.CATEGORY:
            return f"{column} <- suppressWarnings(as.numeric(as.character({column})))"
        is_truth = value.type is ValueType.TRUTH
        return f"{column} <- as.numeric({column})" * is_truth

    def as_factor(self, name: str, levels: tuple[str, ...]) -> str:
        column, value = self.column(name), self.operand(name)
        is_number = value.type in (ValueType.NUMBER, ValueType.DATE)
        if is_number and (value.type is ValueType.DATE or any(len(k) > 5 for k in levels)):
            return f"{column} <- {labelled(column, value, levels)}"
        return f"{column} <- factor({column}, levels = {vector(levels)})"

    def typed(self, name: str) -> str:
        """A statement that gives a column the kind that it has in the app."""
        levels = self.table.source.typed.by_name[name].levels
        return self.as_numbers(name) if levels is None else self.as_factor(name, levels)


def _days(column: str, is_whole: bool) -> str:
    if is_whole:
        return f"as.numeric(as.Date({column}))"
    # One format must fit every cell, so those at midnight or on the minute are filled up.
    filled = f'paste0({column}, substring(" 00:00:00", nchar({column}) - 9))'
    moment = f'as.POSIXct(sub("T", " ", {filled}), "UTC", format = "%Y-%m-%d %H:%M:%OS")'
    return f"as.numeric({moment}) / 86400"
