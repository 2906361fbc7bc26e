"""All models by id. Each appears on every tab that can use it. Add one in `singles`."""

from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.ensembles.bagging import Bagging, Forest
from learnscope.engine.models.ensembles.boosting import AdaBoost, GradientBoosting
from learnscope.engine.models.ensembles.voting import Vote
from learnscope.engine.models.singles import SINGLES

ENSEMBLES = {model.id: model for model in (Bagging, Forest, AdaBoost, GradientBoosting, Vote)}
_ALL = (*SINGLES, *ENSEMBLES.values())

MODELS = {model.id: model for model in _ALL}
CLASSIFIERS = {model.id: model for model in _ALL if model.has(Capability.CLASSIFICATION)}
REGRESSORS = {
    model.id: model
    for model in _ALL
    if model.has(Capability.REGRESSION) and not model.has(Capability.COUNTS_ONLY)
}
"""The models of a response that may be any number."""
