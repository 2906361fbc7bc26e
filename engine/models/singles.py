"""The registry of models that are not ensembles, and so can be members of one."""

from pkgutil import resolve_name

from engine.models.base import Model

_ADDRESSES = (
    "regression:Linear",
    "polynomial:Polynomial",
    "regression:Ridge",
    "lasso:Lasso",
    "regression:Logistic",
    "regression:Poisson",
    "loglinear:LogLinear",
    "knn:Knn",
    "tree:Tree",
    "naive_bayes:NaiveBayes",
    "adapted:Lda",
    "adapted:Qda",
    "svm:Svm",
)
SINGLES: list[type[Model]] = [resolve_name(f"engine.models.{each}") for each in _ADDRESSES]
