"""Plots, tables and whole tabs as files."""
