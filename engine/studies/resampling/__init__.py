"""Estimate how well a model will do, choose among models, and judge the estimators."""
