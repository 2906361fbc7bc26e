"""Smoothers: the smoothing spline and local regression.

Each turns one predictor into a piecewise cubic curve. `additive` adds such curves up for several.
Only `models` and `protocols` may be imported at the start, since the rest load Numba and SciPy.
"""
