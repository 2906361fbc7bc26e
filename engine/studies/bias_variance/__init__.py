"""Fit one model to many training sets from a known function, and split its error in three."""
