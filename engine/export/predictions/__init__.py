"""A model's predictions for a test table, as a table to hand in."""

PREDICTION_FORMATS = ("csv", "xlsx")
