"""The scripts of Resampling: an estimate, a search of a grid, and a comparison."""

from dataclasses import dataclass
from functools import cached_property

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.measures import MEAN_LOSSES, Measure
from learnscope.engine.export.code.plan import Learner, Resample
from learnscope.engine.export.code.r import measures
from learnscope.engine.export.code.r.fits import learners_for
from learnscope.engine.export.code.r.learners import Learners
from learnscope.engine.export.code.r.samples import SampleCode
from learnscope.engine.export.code.r.splits import SplitCode
from learnscope.engine.export.code.r.syntax import Draft, comment, shown, text, vector
from learnscope.engine.models.r_code import braced, lines_of, no_equivalent

_BOOTSTRAPS = {
    "oob": ["out_of_bag"],
    ".632": ["0.368 * training + 0.632 * out_of_bag"],
    ".632+": [
        "gamma <- mean(sapply(seq_along(y), function(i) mean(loss(y[rep(i, length(y))], fitted))))",
        "capped <- min(out_of_bag, gamma)",
        "r <- if (capped > training) (capped - training) / (gamma - training) else 0",
        "0.368 * training + 0.632 * out_of_bag + "
        "(capped - training) * 0.368 * 0.632 * r / (1 - 0.368 * r)",
    ],
    "han-kamber": [
        "0.632 * mean(colMeans(left_out, na.rm = TRUE), na.rm = TRUE) + 0.368 * mean(losses)"
    ],
}


@dataclass(frozen=True)
class ResampleCode:
    """A learner is a function of the training rows, which returns the function that predicts."""

    plan: Resample
    needs_scores: bool = False

    @cached_property
    def code(self) -> SampleCode:
        return SampleCode(self.plan.sample)

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.plan.measure, len(self.plan.sample.classes), self.code.positive)

    @cached_property
    def learners(self) -> Learners:
        return learners_for(self.code, self.needs_scores or self.measure.needs_probabilities)

    @property
    def y(self) -> str:
        return f"data${self.code.response}"

    def sections(self) -> list[str]:
        """They leave `data`, its `splits`, and `predict_split(split, learn, data)`."""
        code, holdout = self.code, self.plan.holdout
        lines = [code.code()]
        if holdout:
            lines.append(lines_of(SplitCode(code).holdout(holdout), "data <- train"))
        train, test = "data[split$train, ]", "data[split$test, ]"
        body = braced(f"learn({train})({test})")
        if imputing := code.imputing():
            body = braced(
                f"train <- {train}", f"learn(impute(train, train))(impute({test}, train))"
            )
        predicting = f"predict_split <- function(split, learn, data) {body}"
        return [*lines, SplitCode(code).scheme(self.plan.scheme), imputing, predicting]

    def learn(self) -> str:
        function = self.learners.function(self.plan.learner)
        return lines_of(self.learners.notes(), f"learn <- {function}")

    def pooling(self) -> str:
        """Code for `predicted`: the `predictions` of all the splits, end to end."""
        if not self.learners.gives_scores(self.plan.learner) or not self.learners.needs_scores:
            return "predicted <- unlist(lapply(predictions, as.vector))"
        scores = 'do.call(rbind, lapply(predictions, attr, "scores"))'
        return f"predicted <- structure(unlist(predictions), scores = {scores})"

    def draft(self) -> Draft:
        plan = self.plan
        if plan.rivals:
            own = self._compare()
        elif plan.grid:
            own = self._nested() if plan.view == "nested" else self._search()
        else:
            own = self._estimate()
        sections = [*self.sections(), self._assessing(), *own]
        return Draft(sections, tuple(self.learners.needs), plan.scheme.seed)

    def _assessing(self) -> str:
        """Code for `assess(learn, data, splits)`, which gives the estimate and the scores."""
        plan, y, name = self.plan, self.y, self.measure.name
        if plan.scheme.is_bootstrap:
            return self._bootstrap()
        lines = [
            "predictions <- lapply(splits, predict_split, learn, data)",
            f"actuals <- lapply(splits, function(split) {y}[split$test])",
            "scores <- mapply(measure, actuals, predictions)",
        ]
        pooled = "measure(unlist(actuals), predicted" + (
            "" if name == "rmse" else ", pooled = TRUE"
        )
        pooling = [self.pooling(), f"return(list(estimate = {pooled}), scores = NA))"]
        is_single = plan.scheme.leaves_one_row_out(plan.sample.rows)
        if name not in MEAN_LOSSES or (name == "rmse" and is_single):
            lines.append(comment("Where a split cannot have the measure, all splits are pooled."))
            test = "all(lengths(actuals) == 1) || !all(is.finite(scores))"
            lines.append(f"if ({test}) {braced(*pooling)}")
        body = braced(*lines, "list(estimate = mean(scores), scores = scores)")
        measure = measures.measure_function(name, self.code.positive)
        return lines_of(measure, f"assess <- function(learn, data, splits) {body}")

    def _bootstrap(self) -> str:
        *steps, value = _BOOTSTRAPS[self.plan.scheme.method]
        on_all = "predict_split(list(train = {}, test = seq_along(y)), learn, data)"
        body = braced(
            f"y <- {self.y}",
            f"fitted <- {on_all.format('seq_along(y)')}",
            "training <- mean(loss(y, fitted))",
            f"losses <- sapply(splits, function(split) loss(y, {on_all.format('split$train')}))",
            "is_out <- sapply(splits, function(split) seq_along(y) %in% split$test)",
            "left_out <- ifelse(is_out, losses, NA)",
            "out_of_bag <- mean(rowMeans(left_out, na.rm = TRUE), na.rm = TRUE)",
            *steps,
            f"estimate <- {measures.from_loss(self.measure.name, value)}",
            "by_sample <- colMeans(left_out, na.rm = TRUE)",
            f"scores <- {measures.from_loss(self.measure.name, 'by_sample')}",
            "list(estimate = estimate, scores = scores)",
        )
        function = f"assess <- function(learn, data, splits) {body}"
        return lines_of(measures.loss_function(self.measure.name), function)

    @property
    def _label(self) -> str:
        return self.measure.label(self.plan.sample.classes)

    @property
    def _best(self) -> str:
        """The first of those that are equal but for rounding."""
        return f"which.{'min' if self.measure.sign > 0 else 'max'}(signif(estimates, 12))"

    def _estimate(self, learn: str = "") -> list[str]:
        about = comment("This is the plain estimate, and not what the view shows.")
        numbers = lines_of(
            about * (self.plan.view not in ("estimate", "nested")),
            "result <- assess(learn, data, splits)",
            "estimate <- result$estimate",
            "sd <- sd(result$scores)",
            shown(estimate=self._label, sd="SD over the splits"),
        )
        plot = braced(
            f'plot(result$scores, xlab = "Split", ylab = {text(self._label)}, pch = 19)',
            "abline(h = estimate, lty = 2)",
        )
        return [learn or self.learn(), numbers, f"if (!anyNA(result$scores)) {plot}"]

    def _each(self, learners: str) -> str:
        return (
            f"estimates <- sapply({learners}, function(learn) assess(learn, data, splits)$estimate)"
        )

    def _search(self) -> list[str]:
        cells = self.plan.grid
        candidates = self.learners.grid(cells, "candidates")
        keys = [*cells[0].cell]
        settings = {key: [each.cell[key] for each in cells] for key in keys}
        columns = ", ".join(
            f"{key} = {vector(map(_cell, values))}" for key, values in settings.items()
        )
        numbers = lines_of(
            self._each("candidates"),
            f"results <- data.frame({columns + ', ' if keys else ''}estimate = estimates)",
            f"best_estimate <- estimates[{self._best}]",
            "print(results)",
            'cat("The best cell flatters itself, since the same splits chose it.\\n")',
            f"print(results[{self._best}, ])",
        )
        label = text(self._label)
        values = settings[keys[0]] if len(keys) == 1 else [None]
        if all(isinstance(value, int | float) for value in values):
            scale = ', log = "x"' * self.plan.learner.model.path.log * (0 not in values)
            plot = f'plot(estimate ~ {keys[0]}, results, type = "b", ylab = {label}{scale})'
            if self.measure.name in ("mse", "rmse", "mae"):  # a wild fit would flatten the rest
                limits = "ylim = pmin(range(estimates), 10 * best_estimate)"
                plot = f"{plot[:-1]}, {limits})"
        else:
            names = "do.call(paste, results[-ncol(results)])" if keys else '""'
            plot = f"dotchart(estimates, {names}, xlab = {label}, pch = 19)"
        return [lines_of(self.learners.notes(), candidates), numbers, plot]

    def _tuning(self) -> str:
        """Code for `tuned(candidates)`: the learner that picks one by its own training rows."""
        if self.plan.scheme.is_bootstrap:
            raise no_equivalent(_("tuning inside a bootstrap"))
        body = braced(
            "splits <- inner_splits(data)",
            self._each("candidates"),
            f"candidates[[{self._best}]](data)",
        )
        return lines_of(
            SplitCode(self.code).inner(), f"tuned <- function(candidates) function(data) {body}"
        )

    def _nested(self) -> list[str]:
        candidates = self.learners.grid(self.plan.grid, "candidates")
        learn = lines_of(self.learners.notes(), candidates, "learn <- tuned(candidates)")
        return [self._tuning(), *self._estimate(learn)]

    def _compare(self) -> list[str]:
        rivals = self.plan.rivals
        lines = [self._rival(place, rival) for place, rival in enumerate(rivals, 1)]
        return [
            self._tuning() if any(rival.grid for rival in rivals) else "",
            lines_of(self.learners.notes(), "learners <- list()", *lines),
            lines_of(
                f"names(learners) <- {vector(rival.name for rival in rivals)}",
                self._each("learners"),
                f"estimate <- estimates[[{self._best}]]",
                f"print(cbind(sort(estimates, decreasing = {str(self.measure.sign < 0).upper()})))",
            ),
            f"dotchart(sort(estimates), xlab = {text(self._label)}, pch = 19)",
        ]

    def _rival(self, place: int, rival: Learner) -> str:
        if not rival.grid:
            return f"learners[[{place}]] <- {self.learners.function(rival)}"
        if rival.tuning != "best":
            raise no_equivalent(_("tuning for simplicity"))
        name = f"candidates{place}"
        return lines_of(
            self.learners.grid(rival.grid, name), f"learners[[{place}]] <- tuned({name})"
        )


def _cell(value: object) -> object:
    """A setting's value in a grid, as a number or a text."""
    if isinstance(value, bool) or not isinstance(value, int | float | None):
        return str(getattr(value, "id", value))
    return float("nan") if value is None else value
