"""Naive Bayes, worked out for the typed row."""
