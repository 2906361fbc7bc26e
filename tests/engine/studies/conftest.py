import pytest

from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.registry import CLASSIFIERS, MODELS, REGRESSORS
from learnscope.engine.studies.registry import STUDIES


@pytest.fixture
def register(monkeypatch):
    """Offers a model wherever a line in the registry would."""

    def add(model):
        studies = [entry.load() for entry in STUDIES.values()]
        kinds = [study.kinds()["model"] for study in studies if "model" in study.kinds()]
        # It goes wherever a registered model of the same responses is.
        peers = {Capability.REGRESSION: "linear", Capability.CLASSIFICATION: "lda"}
        peers = {name for capability, name in peers.items() if model.has(capability)}
        for titles in [kind.choice.options for kind in kinds]:
            if peers & titles.keys():
                monkeypatch.setitem(titles, model.id, model.title)
        for models in (MODELS, REGRESSORS, CLASSIFIERS, *(kind.options for kind in kinds)):
            if peers & models.keys():
                monkeypatch.setitem(models, model.id, model)

    return add
