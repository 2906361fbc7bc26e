"""The registry of studies, in the order of their tabs. Each is imported when it is first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from learnscope.engine.core.i18n import N_
from learnscope.engine.studies.base import Study


class StudyEntry(NamedTuple):
    title: str
    address: str
    upstream_title: str = ""
    """What to call the study's model, if other studies may borrow its predictions."""

    def load(self) -> type[Study[Any]]:
        return resolve_name(f"learnscope.engine.studies.{self.address}")


STUDIES = {
    "bias-variance": StudyEntry(N_("Bias–variance"), "bias_variance.study:BiasVariance"),
    "knn": StudyEntry(N_("KNN"), "knn.study:KnnStudy", N_("The KNN tab’s model")),
    "regression": StudyEntry(
        N_("Regression"), "regression.study:Regression", N_("The Regression tab’s model")
    ),
    "metrics": StudyEntry(N_("Metrics"), "metrics.study:Metrics"),
    "resampling": StudyEntry(
        N_("Resampling"), "resampling.study:Resampling", N_("The Resampling tab’s predictions")
    ),
    "ensembles": StudyEntry(
        N_("Ensembles"), "ensembles.study:Ensembles", N_("The Ensembles tab’s model")
    ),
    "data": StudyEntry(N_("Data"), "data.study:DataStudy"),
}
