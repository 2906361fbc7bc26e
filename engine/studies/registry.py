"""The registry of studies, in the order of their tabs. Each is imported when it is first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from learnscope.engine.core.i18n import N_
from learnscope.engine.studies.base import Study


class StudyEntry(NamedTuple):
    """A tab's title, and its study's `address` as "module:Class" within this package."""

    title: str
    address: str
    upstream_title: str = ""
    """What Metrics calls this study, if it can measure the study's predictions."""

    def load(self) -> type[Study[Any]]:
        """Import the study's class."""
        return resolve_name(f"learnscope.engine.studies.{self.address}")


STUDIES = {
    "bias-variance": StudyEntry(N_("Bias–variance"), "bias_variance.study:BiasVariance"),
    "knn": StudyEntry(N_("KNN"), "knn.study:KnnStudy", N_("KNN tab")),
    "regression": StudyEntry(
        N_("Regress and classify"), "regression.study:Regression", N_("Regress and classify tab")
    ),
    "metrics": StudyEntry(N_("Metrics"), "metrics.study:Metrics"),
    "resampling": StudyEntry(N_("Resampling"), "resampling.study:Resampling", N_("Resampling tab")),
    "ensembles": StudyEntry(N_("Ensembles"), "ensembles.study:Ensembles", N_("Ensembles tab")),
    "data": StudyEntry(N_("Data"), "data.study:DataStudy"),
}
