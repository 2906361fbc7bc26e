"""Classify points in the plane, and see how the boundary and the errors change with K."""

from engine.studies.knn.study import KnnStudy

__all__ = ["KnnStudy"]
