"""Least squares and what stands on it: GLMs, log-linear tables, polynomials and ridge.

Plain arrays go in and out. The intercept is implicit, and first in every array of coefficients.
"""
