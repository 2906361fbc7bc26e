"""Least squares on fewer columns: a subset of them, or a few components made of them all.

`models` declares the models. The solvers work on a `Triangle`, so only its making takes a time that
grows with the rows. They load SciPy, and are imported when a model is fitted.
"""
