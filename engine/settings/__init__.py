"""Immutable groups of settings, and the kinds of value that a setting can hold."""
