"""Measures of predictions, ways to split rows, estimators of test error, and tuning."""
