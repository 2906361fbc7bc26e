"""Gradient boosting on a large table: bin it once, then find each split from sums by bin.

This package imports Numba, so import it only when a tree is needed.
"""
