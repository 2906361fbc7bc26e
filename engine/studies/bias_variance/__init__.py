"""Fit one model to many training sets from a known function, and split its error in three."""

from engine.studies.bias_variance.study import BiasVariance

__all__ = ["BiasVariance"]
