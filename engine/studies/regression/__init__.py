"""Fit one model to a table, read it, check it, and predict with it."""
