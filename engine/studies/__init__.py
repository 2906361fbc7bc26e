"""The registry of studies, in the order of their tabs."""

from engine.studies.bias_variance import BiasVariance
from engine.studies.knn import KnnStudy
from engine.study import Study

STUDIES: dict[str, type[Study]] = {study.id: study for study in (BiasVariance, KnnStudy)}
