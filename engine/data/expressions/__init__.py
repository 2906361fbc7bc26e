"""The expression language, and the derived columns and conditions that are written in it."""
