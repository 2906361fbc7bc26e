"""Data that is drawn from a known population or function."""
