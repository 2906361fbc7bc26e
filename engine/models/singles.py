"""The registry of models that are not ensembles, and so can be members of one."""

from pkgutil import resolve_name

from learnscope.engine.models.base import Model

_ADDRESSES = (
    "linear.models:Linear",
    "linear.polynomial:Polynomial",
    "linear.models:Ridge",
    "linear.lasso:Lasso",
    "linear.models:Logistic",
    "linear.models:Poisson",
    "linear.log_linear:LogLinear",
    "neighbours.model:Knn",
    "trees.model:Tree",
    "naive_bayes:NaiveBayes",
    "adapter:Lda",
    "adapter:Qda",
    "svm:Svm",
)
SINGLES: list[type[Model]] = [
    resolve_name(f"learnscope.engine.models.{each}") for each in _ADDRESSES
]
