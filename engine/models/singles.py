"""The registry of models that are not ensembles, and so can be members of one."""

from engine.models.adapted import Lasso, Lda, NaiveBayes, Qda, Svm
from engine.models.base import Model
from engine.models.knn import Knn
from engine.models.loglinear import LogLinear
from engine.models.polynomial import Polynomial
from engine.models.regression import Linear, Logistic, Poisson, Ridge
from engine.models.tree import Tree

SINGLES: tuple[type[Model], ...] = (
    *(Linear, Polynomial, Ridge, Lasso, Logistic, Poisson, LogLinear),
    *(Knn, Tree, NaiveBayes, Lda, Qda, Svm),
)
