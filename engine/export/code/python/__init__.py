"""Writes a plan as Python, on pandas, statsmodels, scikit-learn and matplotlib."""
