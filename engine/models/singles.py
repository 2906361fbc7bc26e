"""The models that are not ensembles. A new one takes a line in `SINGLES`.

They are listed below `registry`, because the ensembles choose their members among them.
"""

from learnscope.engine.models.base import Model
from learnscope.engine.models.discriminant import Lda, Qda
from learnscope.engine.models.linear.lasso import Lasso
from learnscope.engine.models.linear.log_linear import LogLinear
from learnscope.engine.models.linear.models import Linear, Logistic, Poisson, Ridge
from learnscope.engine.models.linear.polynomial import Polynomial
from learnscope.engine.models.naive_bayes import NaiveBayes
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.models.reduction.models import Pcr, Pls, Subset
from learnscope.engine.models.smoothers.models import Loess, SmoothingSpline
from learnscope.engine.models.svm import Svm
from learnscope.engine.models.trees.model import Tree

SINGLES: tuple[type[Model], ...] = (
    Linear,
    Polynomial,
    SmoothingSpline,
    Loess,
    Ridge,
    Lasso,
    Subset,
    Pcr,
    Pls,
    Logistic,
    Poisson,
    LogLinear,
    Knn,
    Tree,
    NaiveBayes,
    Lda,
    Qda,
    Svm,
)
"""In the order of the menus."""
