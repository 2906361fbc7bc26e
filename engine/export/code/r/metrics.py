"""The script of Metrics: where the predictions come from, and their measures."""

from dataclasses import dataclass

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.code.plan import Columns, Fit, Judge, Resample
from learnscope.engine.export.code.r import measures
from learnscope.engine.export.code.r.fits import FitCode
from learnscope.engine.export.code.r.resampling import ResampleCode
from learnscope.engine.export.code.r.syntax import Draft, comment, literal, shown, vector
from learnscope.engine.export.code.r.tables import TableCode
from learnscope.engine.models.r_code import RANDOM, lines_of
from learnscope.engine.studies.metrics.settings import OF_SCORES, MetricsSettings
from learnscope.engine.studies.metrics.simulated import simulated_numbers

_ROC = lines_of(
    "cuts <- c(Inf, sort(unique(score), decreasing = TRUE))",
    "above <- function(x) 1 - findInterval(cuts, sort(x), left.open = TRUE) / length(x)",
    "tpr <- above(score[is_positive])",
    "fpr <- above(score[!is_positive])",
)


@dataclass
class _Cases:
    """The `sections` leave `actual` with `predicted`, a `score` or both, or a `confusion`."""

    sections: list[str]
    classes: int = 0
    positive: int | None = None
    has_labels: bool = True
    has_scores: bool = False
    is_typed: bool = False
    threshold: float | None = None
    needs: tuple[str, ...] = ()
    seed: int = 1


def judge(plan: Judge) -> Draft:
    match plan.cases:
        case Fit():
            cases = _of_fit(plan.cases)
        case Resample():
            cases = _of_folds(plan.cases)
        case Columns():
            cases = _of_columns(plan.cases)
        case _:
            cases = _without_data(plan.settings)
    if plan.settings.moved and plan.cases and not cases.classes:
        raise InputError(_("A script has the predictions as they were. Put them back."), "moved")
    own = _of_classes(cases, plan.settings) if cases.classes else _of_numbers()
    return Draft([*cases.sections, *own], cases.needs, cases.seed)


def _of_fit(plan: Fit) -> _Cases:
    positive = FitCode(plan).code.positive
    fit = FitCode(plan, needs_scores=positive is not None)
    sections, rows = fit.sections(), "test" if fit.has_test else "train"
    has_scores = fit.has_classes and positive is not None
    cases = lines_of(
        f"actual <- {rows}${fit.response}",
        f"predicted <- predict_rows({rows})",
        f"score <- score_rows({rows})[, {(positive or 0) + 1}]" * has_scores,
    )
    return _Cases(
        [*sections, cases],
        plan.learner.use.classes * fit.has_classes,
        positive,
        has_scores=has_scores,
        threshold=plan.learner.model.threshold,
        needs=tuple(fit.learners.needs),
        seed=plan.learner.use.seed,
    )


def _of_folds(plan: Resample) -> _Cases:
    positive = ResampleCode(plan).code.positive
    folds = ResampleCode(plan, needs_scores=positive is not None)
    cases = lines_of(
        "predictions <- lapply(splits, predict_split, learn, data)",
        f'actual <- {folds.y}[unlist(lapply(splits, `[[`, "test"))]',
        folds.pooling(),
        "" if positive is None else f'score <- attr(predicted, "scores")[, {positive + 1}]',
    )
    return _Cases(
        [*folds.sections(), folds.learn(), cases],
        plan.learner.use.classes,
        positive,
        has_scores=positive is not None,
        threshold=plan.learner.model.threshold,
        needs=tuple(folds.learners.needs),
        seed=plan.scheme.seed,
    )


def _of_columns(plan: Columns) -> _Cases:
    table = TableCode(plan.table, keeps_test_rows=True)
    roles = {"actual": plan.actual, "predicted": plan.predicted, "score": plan.score}
    roles = {role: name for role, name in roles.items() if name}
    lines = [table.code([*roles.values()])]
    lines += [
        table.as_numbers(n) for role, n in roles.items() if role == "score" or not plan.classes
    ]
    lines.append(f"data <- na.omit(data[{vector({table.names[n]: 0 for n in roles.values()})}])")
    if plan.classes:
        lines.append(f"classes <- {vector(plan.classes)}")
        lines += [_in_classes(table, n, plan.classes) for n in (plan.actual, plan.predicted) if n]
    lines += [f"{role} <- {table.column(name)}" for role, name in roles.items()]
    positive = None if plan.positive is None else plan.classes.index(plan.positive)
    return _Cases(
        [lines_of(*lines)],
        len(plan.classes),
        positive,
        bool(plan.predicted),
        bool(plan.score) and positive is not None,
        threshold=plan.threshold,
    )


def _in_classes(table: TableCode, name: str, classes: tuple[str, ...]) -> str:
    """A predicted label may differ from its class in letter case."""
    if {*table.operand(name).levels} <= {*classes} or len({*map(str.lower, classes)}) < len(
        classes
    ):
        return table.as_factor(name, classes)
    column = table.column(name)
    return f"{column} <- factor(tolower({column}), tolower(classes), classes)"


def _without_data(settings: MetricsSettings) -> _Cases:
    if settings.source == "numbers":
        numbers = simulated_numbers(settings.seed)
        moved = {int(place): value for place, value in settings.moved}
        predicted = (moved.get(place, value) for place, value in enumerate(numbers.predicted, 1))
        return _Cases([f"actual <- {vector(numbers.actual)}\npredicted <- {vector(predicted)}"])
    if settings.source == "scores":
        count = round((settings.prevalence or 0.3) * 10_000)
        latent = f"rnorm(10000) + {literal(settings.separation)} * ((actual == classes[1]) - 0.5)"
        code = lines_of(
            comment(RANDOM),
            f"classes <- {vector(settings.classes[:2])}",
            f"actual <- factor(rep(classes, c({count}, {10_000 - count})), classes)",
            f"score <- plogis({latent})",
        )
        return _Cases([code], 2, 0, has_labels=False, has_scores=True, seed=settings.seed)
    size = len(settings.matrix)
    code = lines_of(
        f"classes <- {vector(settings.classes)}",
        f"confusion <- rbind({', '.join(map(vector, settings.matrix))})",
        "dimnames(confusion) <- list(actual = classes, predicted = classes)",
    )
    return _Cases([code], size, 0, is_typed=True)


def _of_numbers() -> list[str]:
    formulas = {"mean_error": "mean(actual - predicted)", **measures.OF_NUMBERS}
    plot = 'plot(predicted, actual, xlab = "Predicted", ylab = "Actual")\nabline(0, 1)'
    return [_listed(formulas), plot]


def _listed(formulas: dict[str, str]) -> str:
    lines = (f"{name} <- {formula}" for name, formula in formulas.items())
    return lines_of(*lines, f"print(rbind({', '.join(formulas)}))")


def _of_classes(cases: _Cases, settings: MetricsSettings) -> list[str]:
    positive, scores = cases.positive, ""
    counting = "" if cases.is_typed else measures.CONFUSION
    if cases.has_scores and positive is not None:
        scores = lines_of(f"is_positive <- actual == classes[{positive + 1}]", _ROC)
        threshold = cases.threshold if settings.threshold is None else settings.threshold
        is_chosen = cases.classes == 2 and threshold is not None
        if not cases.has_labels or settings.view in OF_SCORES or is_chosen:
            counting, positive = _by_threshold(threshold), 0
    formulas = {"accuracy": "sum(tp) / n", "error_rate": "1 - accuracy"}
    prefix = "macro_" * (positive is None)
    formulas |= {prefix + k: measures.of_class(v, positive) for k, v in measures.BY_CLASS.items()}
    formulas |= {k: v.replace("pooled", "TRUE") for k, v in measures.OF_A_MATRIX.items()}
    if positive is not None:
        costs = f"({literal(settings.cost_fn)} * fn + {literal(settings.cost_fp)} * fp) / n"
        formulas["cost"] = measures.of_class(costs, positive)
        counting = lines_of(counting, _at_prevalence(settings, positive))
    plot = 'mosaicplot(confusion, main = "", color = TRUE)'
    if cases.has_scores:
        formulas["auc"] = measures.OF_SCORES["auc"]
        plot = 'plot(fpr, tpr, type = "l", xlab = "1 - specificity", ylab = "Sensitivity")'
        plot = lines_of(plot, "abline(0, 1, lty = 2)")
    counting = lines_of(counting, "print(confusion)", measures.COUNTS)
    return [scores, counting, _listed(formulas), plot]


def _by_threshold(threshold: float | None) -> str:
    chosen = literal(0.5 if threshold is None else threshold)
    order = "c(TRUE, FALSE)"
    return lines_of(
        f"threshold <- {chosen}",
        shown(threshold="Threshold"),
        f"confusion <- table(actual = factor(is_positive, {order}), "
        f"predicted = factor(score >= threshold, {order}))",
    )


def _at_prevalence(settings: MetricsSettings, positive: int) -> str:
    if settings.prevalence is None or settings.source == "scores":
        return ""
    share = literal(settings.prevalence)
    return lines_of(
        comment("Weigh the rows of the matrix to another prevalence."),
        f"share <- sum(confusion[{positive + 1}, ]) / sum(confusion)",
        f"confusion <- confusion * ifelse(1:nrow(confusion) == {positive + 1}, "
        f"{share} / share, (1 - {share}) / (1 - share))",
    )
