"""The script of one fit: for KNN, Regress and classify, and Ensembles."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.export.code.plan import Fit, Sample, Simulation
from learnscope.engine.export.code.r.expressions import function_of_x
from learnscope.engine.export.code.r.learners import Learners
from learnscope.engine.export.code.r.samples import SampleCode
from learnscope.engine.export.code.r.splits import SplitCode
from learnscope.engine.export.code.r.syntax import Draft, comment, literal, shown, text, vector
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.r_code import RLine, braced, lines_of

_FRESH_POINTS = 5_000


def learners_for(code: SampleCode, needs_scores: bool = False) -> Learners:
    sample = code.sample
    variables = {
        each.name: Variable(each.name, x, each.levels, each.is_date)
        for each, x in zip(sample.predictors, sample.rows.raw.T, strict=True)
    }
    names = {name: code.names[name] for name in code.columns}
    exposure = names.get(sample.exposure, "")
    return Learners(variables, names, code.response, code.positive, exposure, needs_scores)


@dataclass(frozen=True)
class FitCode:
    """`sections` leave `train`, any `test`, and `predict_rows(rows)`."""

    plan: Fit
    needs_scores: bool = False

    @cached_property
    def code(self) -> SampleCode:
        return SampleCode(self.plan.sample, with_test=not self.counts_cells)

    @property
    def counts_cells(self) -> bool:
        return self.plan.learner.model.has(Capability.CONTINGENCY_TABLE)

    @property
    def has_test(self) -> bool:
        data = self.plan.sample.data
        is_fresh = isinstance(data, Simulation) and data.source.has_population
        return bool(self.plan.holdout or self.code.has_test_set or is_fresh)

    @cached_property
    def learners(self) -> Learners:
        learners = learners_for(self.code, self.needs_scores)
        learners.is_tested = self.has_test
        if self.counts_cells:
            learners.response = "Freq_" if "Freq" in learners.names.values() else "Freq"
            learners.names = {**learners.names, "": learners.response}  # so there is no dot
        return learners

    @cached_property
    def line(self) -> RLine:
        learner = self.plan.learner
        if not self.counts_cells:
            return self.learners.line(learner)
        sample = self.plan.sample
        if sample.classes:  # the response is one more factor
            self.learners.extra_factor = self.code.response
        return self.learners.line(replace(learner, use=replace(learner.use, classes=0)))

    @property
    def response(self) -> str:
        return self.learners.response

    @property
    def has_classes(self) -> bool:
        return bool(self.plan.sample.classes) and not self.counts_cells

    def sections(self) -> list[str]:
        line, learner = self.line, self.plan.learner
        if self.has_classes and self.learners.gives_scores(learner):
            decide = braced("scores <- score_rows(rows)", self.learners.decision(learner))
            predicting = lines_of(
                f"score_rows <- function(rows) {line.predict}",
                f"predict_rows <- function(rows) {decide}",
            )
        else:
            predicting = f"predict_rows <- function(rows) {line.predict}"
        imputing = self.code.imputing()
        if imputing:
            filled = "test <- impute(test, train)" * self.has_test
            imputing = lines_of(imputing, filled, "train <- impute(train, train)")
        fitting = lines_of(self.learners.notes(), line.code, predicting)
        return [self.code.code(), self._split(), imputing, self._cells(), fitting]

    def draft(self) -> Draft:
        sections = [*self.sections(), lines_of(self.line.report, self._errors()), self._plot()]
        return Draft(sections, tuple(self.learners.needs), self.plan.learner.use.seed)

    def _split(self) -> str:
        if self.plan.holdout:
            return SplitCode(self.code).holdout(self.plan.holdout)
        data = self.plan.sample.data
        is_fresh = isinstance(data, Simulation) and self.has_test
        return lines_of("train <- data", _fresh_points(self.plan.sample) if is_fresh else "")

    def _cells(self) -> str:
        if not self.counts_cells:
            return ""
        code, sample = self.code, self.plan.sample
        factors = [code.names[each.name] for each in sample.predictors]
        counts, factors = (
            ("", [*factors, code.response])
            if sample.classes
            else (
                f"{code.response} ",
                factors,
            )
        )
        table = f"xtabs({counts}~ {' + '.join(factors)}, train)"
        cells = f"train <- as.data.frame({table}, responseName = {text(self.response)})"
        return lines_of(comment("One row for each cell of the table, empty ones too."), cells)

    def _errors(self) -> str:
        def error(rows: str) -> str:
            predicted, actual = f"predict_rows({rows})", f"{rows}${self.response}"
            if not self.has_classes:
                return f"{rows}_error <- mean(({actual} - {predicted})^2)"
            if rows == "test" and self.code.has_test_set:  # a class that training lacks is NA
                return f"test_error <- mean(is.na({actual}) | {predicted} != {actual})"
            return f"{rows}_error <- mean({predicted} != {actual})"

        measure = "error" if self.has_classes else "MSE"
        labels = {"train_error": f"Training {measure}"}
        labels |= {"test_error": f"Test {measure}"} if self.has_test else {}
        return lines_of(error("train"), error("test") * self.has_test, shown(**labels))

    def _plot(self) -> str:
        plan, y = self.plan, f"train${self.response}"
        if plan.view == "tree" and self.line.draw:
            return self.line.draw
        if plan.view == "diagnostics" and "summary(fit)$r.squared" in self.line.report:
            return lines_of("par(mfrow = c(2, 2))", "plot(fit)")
        is_main = plan.view in ("fit", "boundary", "members")
        about = "" if is_main else comment("This is the tab's main plot, and not that of the view.")
        numbers = {each.name for each in plan.sample.predictors if each.levels is None}
        axes = [name for name in dict.fromkeys(plan.axes) if name in numbers]
        if self.has_classes and len(axes) == 2:
            return lines_of(about, self._regions(*axes))
        if self.has_classes:
            matrix = f"table(Actual = {y}, Predicted = predict_rows(train))"
            return lines_of(about, f'mosaicplot({matrix}, main = "", color = TRUE)')
        if len(plan.sample.predictors) > 1 or not axes or self.counts_cells or plan.sample.exposure:
            points = f'plot(predict_rows(train), {y}, xlab = "Fitted", ylab = "Actual")'
            return lines_of(about, points, "abline(0, 1)")
        x = self.code.names[axes[0]]
        labels = f"xlab = {text(axes[0])}, ylab = {text(plan.sample.response)}"
        return lines_of(
            about,
            f"plot(train${x}, {y}, {labels})",
            f"grid <- train[order(train${x}), ]"
            if plan.learner.formula
            else f"grid <- data.frame({x} = {_along(x, 300)})",
            f'lines(grid${x}, predict_rows(grid), col = "firebrick", lwd = 2)',
        )

    def _regions(self, first: str, second: str) -> str:
        a, b, y = self.code.names[first], self.code.names[second], f"train${self.response}"
        labels = f"xlab = {text(first)}, ylab = {text(second)}"
        points = f"plot(train${a}, train${b}, col = colours[{y}], pch = 19, {labels})"
        palette = 'colours <- hcl.colors(length(classes), "Dark 3")'
        legend = 'legend("topright", classes, col = colours, pch = 19, bg = "white")'
        formula = self.plan.learner.formula
        if formula and any(atom.factored for atom in formula.atoms):  # it has no values in between
            return lines_of(palette, points, legend)
        typical = "if (is.numeric(x)) median(x) else x[which.max(table(x)[x])]"
        others = lines_of(
            comment("The other predictors are held at their median, or their commonest level."),
            f"typical <- function(x) {typical}",
            "others <- setdiff(names(train), names(grid))",
            "grid[others] <- lapply(train[others], typical)",
        )
        return lines_of(
            f"across <- {_along(a, 80)}",
            f"up <- {_along(b, 80)}",
            f"grid <- expand.grid({a} = across, {b} = up)",
            others * (len(self.code.columns) > 3),
            "regions <- matrix(match(predict_rows(grid), classes), length(across))",
            palette,
            f"image(across, up, regions, zlim = c(1, length(classes)), "
            f"col = adjustcolor(colours, 0.2), {labels})",
            f"points(train${a}, train${b}, col = colours[{y}], pch = 19)",
            legend,
        )


def _along(x: str, count: int) -> str:
    return f"seq(min(train${x}), max(train${x}), length.out = {count})"


def _fresh_points(sample: Sample) -> str:
    data = sample.data
    assert isinstance(data, Simulation)
    about = "Fresh points from the same population. Their error is near Learnscope's, by chance."
    lines = [comment(about), f"n <- {_FRESH_POINTS}"]
    if isinstance(source := data.source, NoisyCurve):
        return lines_of(
            *lines,
            function_of_x(source.function),
            f"test <- data.frame(x = runif(n, {source.span[0]}, {source.span[1]}))",
            f"test$y <- f(test$x) + rnorm(n, sd = {literal(source.noise)})",
        )
    assert data.population is not None
    centres, sd = data.population.centres, f"{data.population.sd:.6g}"
    lines.append(f"centre <- sample({centres[..., 0].size}, n, replace = TRUE)")
    lines.append(
        f"test <- data.frame(y = factor(rep(classes, each = {centres.shape[1]}), classes)[centre])"
    )
    for place, each in enumerate(sample.predictors):
        draw = "rnorm(n, sd = sqrt(mean(c(var(train$x1), var(train$x2)))))"
        if place < 2:
            draw = f"rnorm(n, {vector(np.round(centres[..., place].ravel(), 4))}[centre], {sd})"
        lines.append(f"test${each.name} <- {draw}")
    return lines_of(*lines)
