"""The registry of models. A model listed here appears on every tab that can use it."""

from engine.models.adapted import Lasso, Lda, NaiveBayes, Qda, Svm
from engine.models.base import ClassificationModel, Model, RegressionModel
from engine.models.knn import Knn
from engine.models.loglinear import LogLinear
from engine.models.polynomial import Polynomial
from engine.models.regression import Linear, Logistic, Poisson, Ridge
from engine.models.tree import Tree

_ALL: tuple[type[Model], ...] = (
    *(Linear, Polynomial, Ridge, Lasso, Logistic, Poisson, LogLinear),
    *(Knn, Tree, NaiveBayes, Lda, Qda, Svm),
)

MODELS = {model.id: model for model in _ALL}
CLASSIFIERS = {model.id: model for model in _ALL if issubclass(model, ClassificationModel)}
REGRESSORS = {
    model.id: model
    for model in _ALL
    if issubclass(model, RegressionModel) and not model.needs_counts
}
"""The models of a response that may be any number."""
