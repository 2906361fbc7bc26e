"""Least squares and what stands on it: GLMs, log-linear tables, polynomials and ridge.

Plain arrays go in and out. The intercept is implicit, and first in every array of coefficients.

A small fit spends its time starting NumPy calls, not in them. Hence `a.dot(b)` for `a @ b`, LAPACK
without NumPy's wrappers, and named tuples or plain dataclasses, which are made faster than frozen
ones. Nothing is changed once it is made.
"""
