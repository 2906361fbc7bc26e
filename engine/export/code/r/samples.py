"""The rows that a model learns from, in R: their columns, levels and gaps."""

from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.data.rows import Predictor
from learnscope.engine.export.code.plan import Sample, Table
from learnscope.engine.export.code.r.syntax import comment, names_for, text, vector
from learnscope.engine.export.code.r.tables import TableCode, reading
from learnscope.engine.models.r_code import braced, lines_of


@dataclass(frozen=True)
class SampleCode:
    """Code that leaves the usable rows in `data`, and any rows of a test set in `test`."""

    sample: Sample
    with_test: bool = False

    @cached_property
    def table(self) -> TableCode | None:
        data = self.sample.data
        return TableCode(data, self.has_test_set) if isinstance(data, Table) else None

    @property
    def has_test_set(self) -> bool:
        data = self.sample.data
        return self.with_test and isinstance(data, Table) and data.source.has_labelled_test

    @cached_property
    def columns(self) -> list[str]:
        sample = self.sample
        sides = filter(None, (sample.exposure, sample.group, sample.time))
        return [*dict.fromkeys([sample.response, *(p.name for p in sample.predictors), *sides])]

    @cached_property
    def names(self) -> dict[str, str]:
        return self.table.names if self.table else names_for(self.columns)

    @property
    def response(self) -> str:
        return self.names[self.sample.response]

    @property
    def positive(self) -> int | None:
        """The positive class's place among `classes`, from 0."""
        sample = self.sample
        if sample.is_one_against_rest:
            return 1
        return None if sample.positive is None else sample.classes.index(sample.positive)

    def code(self) -> str:
        sample, y = self.sample, f"data${self.response}"
        if self.table:
            lines = [self.table.code(self.columns), *self._of_table(self.table)]
        else:
            labels = f"0:{len(sample.classes) - 1}, {vector(sample.classes)}"
            lines = [
                comment("The points that Learnscope drew."),
                reading(sample.data.file),
                f"{y} <- factor({y}, {labels})" * bool(sample.classes),
            ]
        return lines_of(
            *lines,
            f"classes <- levels({y})" * bool(sample.classes),
            "test <- subset(data, is_test, -is_test)" * self.has_test_set,
            "data <- subset(data, !is_test, -is_test)" * self.has_test_set,
        )

    def _of_table(self, table: TableCode) -> list[str]:
        sample, y = self.sample, f"data${self.response}"
        kept = [*map(self.names.get, self.columns), *["is_test"] * self.has_test_set]
        numbers = [p.name for p in sample.predictors if p.levels is None]
        lines = [
            f"data <- data[{vector(kept)}]",
            *map(table.as_numbers, [*numbers, *[sample.response] * (not sample.classes)]),
            self._complete(),
            *(self._factor(table, each) for each in sample.predictors if each.levels is not None),
        ]
        if sample.classes:
            lines.append(table.as_factor(sample.response, sample.classes))
        if sample.is_one_against_rest:
            labels = vector([f"not {sample.positive}", sample.positive])
            lines.append(f"{y} <- factor({y} %in% {labels}[2], c(FALSE, TRUE), {labels})")
        return lines

    def _complete(self) -> str:
        def complete(columns: tuple[str, ...]) -> str:
            if {*columns} == {*self.columns}:
                return "complete.cases(data)"
            return f"complete.cases(data[{vector(map(self.names.get, columns))}])"

        sample = self.sample
        if not self.has_test_set:
            if sample.required and not sample.imputed:
                return "data <- na.omit(data)"
            return f"data <- data[{complete(sample.required)}, ]" * bool(sample.required)
        if not sample.required:
            return f"data <- data[!data$is_test | {complete(sample.test_required)}, ]"
        tests = f"{complete(sample.test_required)}, {complete(sample.required)}"
        return f"data <- data[ifelse(data$is_test, {tests}), ]"

    @staticmethod
    def _factor(table: TableCode, predictor: Predictor) -> str:
        levels, column = predictor.levels or (), table.column(predictor.name)
        if not predictor.has_gap_level:
            return table.as_factor(predictor.name, levels)
        return lines_of(
            table.as_factor(predictor.name, levels[:-1]),
            f"levels({column}) <- c(levels({column}), {text(levels[-1])})",
            f"{column}[is.na({column})] <- {text(levels[-1])}",
        )

    def imputing(self) -> str:
        """Code for `impute(rows, train)`, if anything is to be imputed."""
        imputed = [each for each in self.sample.predictors if each.name in self.sample.imputed]
        loops = [
            f"for (name in {vector(names)}) " + braced(f"rows[{gaps}, name] <- {value}")
            for is_factor, gaps, value in (
                (False, "is.na(rows[[name]])", "mean(train[[name]], na.rm = TRUE)"),
                (
                    True,
                    "!rows[[name]] %in% na.omit(train[[name]])",
                    "names(which.max(table(train[[name]])))",
                ),
            )
            if (names := [self.names[p.name] for p in imputed if bool(p.levels) == is_factor])
        ]
        about = comment("Gaps and unseen levels are filled from the training rows alone.")
        function = f"impute <- function(rows, train) {braced(*loops, 'rows')}"
        return lines_of(about, function) if loops else ""
