"""The registry of studies, in the order of their tabs. Each is imported when it is first used."""

from pkgutil import resolve_name
from typing import NamedTuple

from learnscope.engine.core.i18n import N_
from learnscope.engine.studies.base import Study


class Entry(NamedTuple):
    title: str
    address: str
    lends: str = ""
    """What to call the study's model, if other studies may borrow its predictions."""

    def load(self) -> type[Study]:
        return resolve_name(f"learnscope.engine.studies.{self.address}")


STUDIES = {
    "bias-variance": Entry(N_("Bias–variance"), "bias_variance.study:BiasVariance"),
    "knn": Entry(N_("KNN"), "knn.study:KnnStudy", N_("The KNN tab’s model")),
    "regression": Entry(
        N_("Regression"), "regression.study:Regression", N_("The Regression tab’s model")
    ),
    "metrics": Entry(N_("Metrics"), "metrics.study:Metrics"),
    "resampling": Entry(
        N_("Resampling"), "resampling.study:Resampling", N_("The Resampling tab’s predictions")
    ),
    "ensembles": Entry(
        N_("Ensembles"), "ensembles.study:Ensembles", N_("The Ensembles tab’s model")
    ),
    "data": Entry(N_("Data"), "data.study:DataStudy"),
}
