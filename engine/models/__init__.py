"""The registry of models. A model listed here appears on every tab that can use it."""

from engine.models.base import ClassificationModel, Model, RegressionModel
from engine.models.knn import Knn
from engine.models.polynomial import Polynomial

MODELS: tuple[type[Model], ...] = (Polynomial, Knn)

REGRESSORS = {model.id: model for model in MODELS if issubclass(model, RegressionModel)}
CLASSIFIERS = {model.id: model for model in MODELS if issubclass(model, ClassificationModel)}
