"""The measures of predictions, as formulas in R."""

from learnscope.engine.models.r_code import braced, lines_of

OF_NUMBERS = {
    "mse": "mean((actual - predicted)^2)",
    "rmse": "sqrt(mean((actual - predicted)^2))",
    "mae": "mean(abs(actual - predicted))",
    "r2": "1 - sum((actual - predicted)^2) / sum((actual - mean(actual))^2)",
    "rae": "sum(abs(actual - predicted)) / sum(abs(actual - mean(actual)))",
    "rse": "sum((actual - predicted)^2) / sum((actual - mean(actual))^2)",
    "rrse": "sqrt(sum((actual - predicted)^2) / sum((actual - mean(actual))^2))",
}
CONFUSION = "confusion <- table(actual, predicted = factor(predicted, classes))"
COUNTS = lines_of(
    "n <- sum(confusion)",
    "tp <- diag(confusion)  # for each class against the rest",
    "fn <- rowSums(confusion) - tp",
    "fp <- colSums(confusion) - tp",
    "tn <- n - tp - fn - fp",
)
BY_CLASS = {
    "sensitivity": "tp / (tp + fn)",
    "specificity": "tn / (tn + fp)",
    "precision": "tp / (tp + fp)",
    "f1": "2 * tp / (2 * tp + fp + fn)",
    "npv": "tn / (tn + fn)",
}
_CHANCE = "sum((tp + fn) * (tp + fp))"
OF_A_MATRIX = {
    "balanced_accuracy": "mean(tp / (tp + fn), na.rm = pooled)",
    "kappa": f"(n * sum(tp) - {_CHANCE}) / (n^2 - {_CHANCE})",
    "mcc": f"(n * sum(tp) - {_CHANCE}) / sqrt((n^2 - sum((tp + fn)^2)) * (n^2 - sum((tp + fp)^2)))",
}
OF_SCORES = {
    "auc": "(mean(rank(score)[is_positive]) - (sum(is_positive) + 1) / 2) / sum(!is_positive)",
    "average_precision": (
        'mean(rank(-score[is_positive], ties.method = "max") / '
        'rank(-score, ties.method = "max")[is_positive])'
    ),
}
_SCORES = 'attr(predicted, "scores")'
_OF_ACTUAL = f"{_SCORES}[cbind(seq_along(actual), as.integer(actual))]"
_LOSSES = {
    "error_rate": "actual != predicted",
    "accuracy": "actual != predicted",
    "log_loss": f"-log(pmin(pmax({_OF_ACTUAL}, 2^-52), 1 - 2^-52))",
    "mse": "(actual - predicted)^2",
    "rmse": "(actual - predicted)^2",
    "mae": "abs(actual - predicted)",
}


def loss_function(name: str) -> str:
    return f"loss <- function(actual, predicted) {_LOSSES[name]}"


def from_loss(name: str, loss: str) -> str:
    return {"accuracy": f"1 - ({loss})", "rmse": f"sqrt({loss})"}.get(name, loss)


def measure_function(name: str, positive: int | None) -> str:
    """Code for `measure(actual, predicted)`. If it may be `pooled`, it skips undefined classes."""
    if name in _LOSSES:
        body = f"mean({_LOSSES[name]})" if name != "accuracy" else "mean(actual == predicted)"
        return f"measure <- function(actual, predicted) {OF_NUMBERS.get(name, body)}"
    if name in OF_NUMBERS:
        body = OF_NUMBERS[name]
    elif name in OF_A_MATRIX:
        body = braced(CONFUSION, COUNTS, OF_A_MATRIX[name])
    elif name in BY_CLASS:
        body = braced(CONFUSION, COUNTS, of_class(BY_CLASS[name], positive, "pooled"))
    else:
        one = braced(
            "is_positive <- actual == classes[k]", f"score <- {_SCORES}[, k]", OF_SCORES[name]
        )
        each = f"each <- sapply(seq_along(classes), function(k) {one})"
        body = braced(each, of_class("each", positive, "pooled"))
    return f"measure <- function(actual, predicted, pooled = FALSE) {body}"


def of_class(values: str, positive: int | None, skips: str = "TRUE") -> str:
    """The positive class's value, or else the macro average."""
    if positive is None:
        return f"mean({values}, na.rm = {skips})"
    return f"{values if values.isalpha() else f'({values})'}[[{positive + 1}]]"
