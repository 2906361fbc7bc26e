"""Tables as arrays: columns, their levels, and the limits on their size."""
