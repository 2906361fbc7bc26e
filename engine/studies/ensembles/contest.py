"""The methods that the view “Bagging or boosting” compares."""

from learnscope.engine.models.base import suits
from learnscope.engine.models.ensembles.bagging import Bagging
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.ensembles.boosting import AdaBoost, GradientBoosting


def contestants(model: Ensemble, has_classes: bool) -> list[Ensemble]:
    """Each method that suits the response, with this ensemble's base model and size."""
    base, members = model.base_model, model.member_count
    assert base is not None
    methods = [Bagging(base=base, members=members), AdaBoost(base=base, members=members)]
    if base.id in GradientBoosting().part_options()["base"]:
        methods.append(GradientBoosting().changed({"base": base, "members": members}))
    # A forest takes bagging's place, so that the headline is of a curve that is drawn.
    return [
        model if isinstance(model, type(method)) else method.succeeding(model)
        for method in methods
        if suits(method, has_classes)
    ]
