"""Least squares and what stands on it: GLMs, log-linear tables, polynomials, ridge and the lasso.

A model builds a `DesignMatrix` and hands its columns to a solver: `least_squares`, `glm` or
`ridge`. Solvers take plain arrays and add the intercept themselves. In their shapes, p counts the
coefficients, and the intercept is the first. With `intercept=False` it is held at 0.

Solvers load SciPy, so the models import them only when they fit. A fit to a hundred rows spends
its time in starting NumPy calls, so the solvers use `dot`, ufuncs and LAPACK without NumPy's
wrappers. With the usual spellings, a small fit is under twice as fast as statsmodels'.
"""
